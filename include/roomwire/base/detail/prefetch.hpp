#pragma once

namespace roomwire::detail {

/// Hints that `address` will soon be used. It need not be valid.
inline void prefetch([[maybe_unused]] const void* address) noexcept {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

}  // namespace roomwire::detail

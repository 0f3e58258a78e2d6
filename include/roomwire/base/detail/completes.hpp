#pragma once

namespace roomwire::detail {

/// Runs `work`, and says whether it ended without throwing. What it threw is discarded.
template <class Work>
bool completes(Work&& work) noexcept {
#ifdef __cpp_exceptions
  try {
    work();
  } catch (...) {
    return false;
  }
#else
  work();
#endif
  return true;
}

}  // namespace roomwire::detail

#pragma once

#include <cstddef>
#include <cstdlib>
#include <optional>

#if defined(__SANITIZE_ADDRESS__)
#define ROOMWIRE_HEAP_IS_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ROOMWIRE_HEAP_IS_ASAN
#endif
#endif

#ifdef ROOMWIRE_HEAP_IS_ASAN
// GCC has the function but not its header.
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();  // NOLINT
#elif defined(__GLIBC__)
#include <malloc.h>
#endif

namespace support {

/// The bytes that are allocated now, where the allocator can tell. glibc includes its overhead.
inline std::optional<std::size_t> heap_in_use() {
#ifdef ROOMWIRE_HEAP_IS_ASAN
  return __sanitizer_get_current_allocated_bytes();
#elif defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
#else
  return std::nullopt;
#endif
}

}  // namespace support

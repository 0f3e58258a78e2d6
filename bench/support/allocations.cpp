#include "support/allocations.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {

// For each thread, because an atomic counter would slow the peers that allocate.
thread_local std::size_t total_count = 0;
thread_local std::size_t total_bytes = 0;

void* counted(void* memory, std::size_t size) {
  if (memory == nullptr) throw std::bad_alloc();
  ++total_count;
  total_bytes += size;
  return memory;
}

}  // namespace

namespace bench {

allocation_counter::allocation_counter() : count_before_(total_count), bytes_before_(total_bytes) {}

std::size_t allocation_counter::count() const { return total_count - count_before_; }

std::size_t allocation_counter::bytes() const { return total_bytes - bytes_before_; }

}  // namespace bench

// The standard defines the array and nothrow forms in terms of these.
void* operator new(std::size_t size) {
  return counted(std::malloc(std::max<std::size_t>(size, 1)), size);
}

void* operator new(std::size_t size, std::align_val_t alignment) {
  const auto unit = static_cast<std::size_t>(alignment);
  return counted(std::aligned_alloc(unit, (size / unit + 1) * unit), size);
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace roomwire::detail {

/// Sorts by `number_of(item)` in linear time, and keeps equal items in their order.
template <class T, class NumberOf>
void radix_sort(std::vector<T>& items, std::vector<T>& scratch, NumberOf number_of) {
  std::uint64_t varying = 0;
  for (const T& item : items) varying |= number_of(item) ^ number_of(items[0]);
  scratch.resize(items.size());

  for (unsigned shift = 0; shift < 64; shift += 8) {
    if ((varying >> shift & 0xFFU) == 0) continue;
    const auto digit = [&](const T& item) {
      return static_cast<std::uint8_t>(std::uint64_t{number_of(item)} >> shift);
    };
    std::array<std::size_t, 256> places{};
    for (const T& item : items) ++places[digit(item)];
    std::size_t start = 0;
    for (std::size_t& place : places) place = std::exchange(start, start + place);
    for (const T& item : items) scratch[places[digit(item)]++] = item;
    items.swap(scratch);
  }
}

}  // namespace roomwire::detail

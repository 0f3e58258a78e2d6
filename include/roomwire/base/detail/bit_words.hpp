#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

// Sets of small numbers as arrays of 64-bit words, one bit for each.
namespace roomwire::detail {

inline constexpr std::size_t word_bits = 64;

constexpr std::uint64_t bit_of(std::size_t number) noexcept {
  return std::uint64_t{1} << (number % word_bits);
}

/// In the word whose lowest bit stands for `base`, the bits of the numbers below `end`.
constexpr std::uint64_t bits_below(std::size_t end, std::size_t base) noexcept {
  // Masks, because which case holds is hard to predict.
  const std::uint64_t is_later = 0 - std::uint64_t{end >= base + word_bits};
  const std::uint64_t is_reached = 0 - std::uint64_t{end >= base};
  return is_later | (is_reached & (bit_of(end) - 1));
}

/// Calls `visit` with the place of each bit that is set, lowest first.
template <class Visit>
constexpr void for_each_bit(std::uint64_t word, Visit visit) {
  for (; word != 0; word &= word - 1) visit(static_cast<unsigned>(std::countr_zero(word)));
}

}  // namespace roomwire::detail

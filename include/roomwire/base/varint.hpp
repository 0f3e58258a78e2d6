#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace roomwire {

/// The largest integer on the wire, 2^53 - 1: the last that JavaScript counts exactly.
inline constexpr std::uint64_t max_wire_integer = (std::uint64_t{1} << 53U) - 1;

/// The longest varint that is read. Legal values need eight bytes; the rest can only be padding.
inline constexpr std::size_t max_varint_size = 10;

/// How many bytes `value` takes with no padding.
constexpr std::size_t varint_size(std::uint64_t value) noexcept {
  return (static_cast<std::size_t>(std::bit_width(value | 1U)) + 6) / 7;
}

namespace detail {

/// Writes unsigned LEB128 at `out`, which has space for it, and returns the end.
constexpr char* put_varint(char* out, std::uint64_t value) noexcept {
  for (; value >= 0x80; value >>= 7U) *out++ = static_cast<char>(value | 0x80U);
  *out++ = static_cast<char>(value);
  return out;
}

}  // namespace detail
}  // namespace roomwire

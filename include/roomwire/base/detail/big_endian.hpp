#pragma once

#include <roomwire/base/detail/copy_bytes.hpp>

#include <bit>
#include <cstdint>

// Unchecked fixed-width loads and stores, for code that has checked its bounds once for many.
namespace roomwire::detail {

/// Compilers turn this into one byte swap.
constexpr std::uint32_t to_big_endian(std::uint32_t v) noexcept {
  if constexpr (std::endian::native == std::endian::big) return v;
  return v << 24U | (v & 0xFF00U) << 8U | (v >> 8U & 0xFF00U) | v >> 24U;
}

inline std::uint32_t get_u32(const char* in) noexcept {
  std::uint32_t bits = 0;
  copy_bytes(&bits, in, sizeof bits);
  return to_big_endian(bits);
}

inline char* put_u32(char* out, std::uint32_t value) noexcept {
  value = to_big_endian(value);
  copy_bytes(out, &value, sizeof value);
  return out + sizeof value;
}

constexpr std::uint64_t to_big_endian(std::uint64_t v) noexcept {
  if constexpr (std::endian::native == std::endian::big) return v;
#ifdef __GNUC__
  // g++ misses the pattern below when `v` has just been rotated.
  return __builtin_bswap64(v);
#else
  return std::uint64_t{to_big_endian(static_cast<std::uint32_t>(v))} << 32U |
         to_big_endian(static_cast<std::uint32_t>(v >> 32U));
#endif
}

inline std::uint64_t get_u64(const char* in) noexcept {
  std::uint64_t bits = 0;
  copy_bytes(&bits, in, sizeof bits);
  return to_big_endian(bits);
}

inline char* put_u64(char* out, std::uint64_t value) noexcept {
  value = to_big_endian(value);
  copy_bytes(out, &value, sizeof value);
  return out + sizeof value;
}

inline float get_f32(const char* in) noexcept { return std::bit_cast<float>(get_u32(in)); }

}  // namespace roomwire::detail

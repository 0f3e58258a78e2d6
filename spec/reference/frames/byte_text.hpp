#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/base/utf8.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Bytes as hex and as base64.
namespace roomwire::tool {

inline std::string to_hex(std::string_view bytes, std::string_view separator = {}) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const char byte : bytes) {
    if (!hex.empty()) hex += separator;
    hex += digits[detail::to_byte(byte) / 16U];
    hex += digits[detail::to_byte(byte) % 16U];
  }
  return hex;
}

/// -1 for any other character.
constexpr int hex_digit(char c) noexcept {
  if (c >= '0' && c <= '9') return c - '0';
  const int lower = c | 0x20;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/// Takes either case, `0x` before a byte, and spaces, commas, colons or dashes between bytes.
inline result<std::string> from_hex(std::string_view hex) {
  constexpr std::string_view separators = " \t,:-";
  std::string bytes;
  for (std::size_t at = 0; at < hex.size();) {
    if (hex_digit(hex[at]) < 0) {
      if (separators.find(hex[at]) == std::string_view::npos) {
        return error{errc::wrong_shape, "not a hex digit", at};
      }
      ++at;
      continue;
    }
    const char next = at + 1 < hex.size() ? hex[at + 1] : ' ';
    if (hex_digit(next) >= 0) {
      bytes += static_cast<char>((hex_digit(hex[at]) * 16) + hex_digit(next));
    } else if (separators.find(next) != std::string_view::npos) {
      return error{errc::truncated, "a byte needs two hex digits", at};
    } else if (hex[at] != '0' || (next != 'x' && next != 'X')) {
      return error{errc::wrong_shape, "not a hex digit", at + 1};
    }
    at += 2;
  }
  return bytes;
}

inline constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

inline std::string to_base64(std::string_view bytes) {
  std::string text;
  std::uint32_t bits = 0;
  unsigned count = 0;
  for (const char byte : bytes) {
    bits = bits << 8U | detail::to_byte(byte);
    for (count += 8; count >= 6; count -= 6) text += base64_digits[bits >> (count - 6) & 63U];
  }
  if (count > 0) text += base64_digits[bits << (6 - count) & 63U];
  while (text.size() % 4 != 0) text += '=';
  return text;
}

/// Takes the standard and the URL alphabet, padded or not.
inline result<std::string> from_base64(std::string_view text) {
  while (text.ends_with('=')) text.remove_suffix(1);
  std::string bytes;
  std::uint32_t bits = 0;
  unsigned count = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char digit = text[at] == '-' ? '+' : (text[at] == '_' ? '/' : text[at]);
    const std::size_t value = base64_digits.find(digit);
    if (value == std::string_view::npos) return error{errc::wrong_shape, "not a base64 digit", at};
    bits = bits << 6U | static_cast<std::uint32_t>(value);
    if ((count += 6) >= 8) bytes += static_cast<char>(bits >> (count -= 8) & 0xFFU);
  }
  if (count == 6) return error{errc::truncated, "base64 ends inside a byte", text.size() - 1};
  return bytes;
}

}  // namespace roomwire::tool

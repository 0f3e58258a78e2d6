#pragma once

#include <roomwire/base/utf8.hpp>
#include <roomwire/json/view.hpp>

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

// `json::write` appends one value to a buffer, spelled as `JSON.stringify` does, in any locale.
namespace roomwire::json {

namespace detail {

inline void write_escape(std::string& out, char c) {
  constexpr std::string_view named = "\"\\\b\f\n\r\t";
  constexpr std::string_view names = R"("\bfnrt)";
  constexpr std::string_view hex = "0123456789abcdef";
  out += '\\';
  if (const std::size_t at = named.find(c); at != std::string_view::npos) {
    out += names[at];
  } else {
    out.append("u00").append({hex[to_byte(c) / 16U], hex[to_byte(c) % 16U]});
  }
}

/// Lays out the shortest digits by ECMAScript's Number::toString. The value is 0.`digits` times
/// ten to the `point`.
inline void write_digits(std::string& out, std::string_view digits, int point) {
  if (point > 21 || point < -5) {
    out += digits[0];
    if (digits.size() > 1) out.append(".").append(digits.substr(1));
    out.append(point > 0 ? "e+" : "e").append(std::to_string(point - 1));
  } else if (point <= 0) {
    out.append("0.").append(static_cast<std::size_t>(-point), '0').append(digits);
  } else if (const auto whole = static_cast<std::size_t>(point); whole < digits.size()) {
    out.append(digits.substr(0, whole)).append(".").append(digits.substr(whole));
  } else {
    out.append(digits).append(whole - digits.size(), '0');
  }
}

}  // namespace detail

inline void write(std::string& out, view value) { out += value.str(); }

inline void write(std::string& out, std::nullptr_t) { out += "null"; }

/// A string. Each byte that is not well-formed UTF-8 becomes U+FFFD.
inline void write(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    std::size_t size = 0;
    while (size < text.size() && detail::is_plain[detail::to_byte(text[size])]) ++size;
    if (size == 0 && detail::to_byte(text[0]) >= 0x80) {
      size = roomwire::detail::first_character(text).size;
    }
    if (size > 0) {
      out += text.substr(0, size);
    } else if (detail::to_byte(text[0]) < 0x80) {
      detail::write_escape(out, text[0]);
    } else {
      roomwire::detail::append_utf8(out, roomwire::detail::replacement_character);
    }
    text.remove_prefix(size > 0 ? size : 1);
  }
  out += '"';
}

inline void write(std::string& out, const char* text) { write(out, std::string_view{text}); }

/// A boolean, or an integer with every digit.
template <std::integral Integer>
void write(std::string& out, Integer value) {
  static_assert(!std::is_same_v<Integer, char>, "write a char as a string or as an int");
  if constexpr (std::is_same_v<Integer, bool>) {
    out += value ? "true" : "false";
  } else {
    std::array<char, 24> field{};
    out.append(field.data(), std::to_chars(field.data(), field.data() + field.size(), value).ptr);
  }
}

/// The shortest spelling that reads back the same. NaN and the infinities are `null`; -0 is `0`.
inline void write(std::string& out, double value) {
  const double size = value < 0 ? -value : value;
  if (!(size <= (std::numeric_limits<double>::max)())) return write(out, nullptr);
  if (!(size > 0)) return write(out, 0);
  if (value < 0) out += '-';

  // Scientific form, "d.ddde+xx", is the one in which to_chars gives the shortest digits.
  std::array<char, 32> field{};
  char* first = field.data();
  char* const end =
      std::to_chars(first, first + field.size(), size, std::chars_format::scientific).ptr;
  char* mark = end;
  while (*--mark != 'e') continue;
  int exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  if (first[1] == '.') {
    first[1] = first[0];
    ++first;
  }
  detail::write_digits(out, {first, static_cast<std::size_t>(mark - first)}, exponent + 1);
}

/// What `json::write` takes.
template <class T>
concept writable = requires(std::string& out, const T& value) { json::write(out, value); };

}  // namespace roomwire::json

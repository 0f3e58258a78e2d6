#pragma once

#include <roomwire/base/utf8.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

// `{"x":A,"y":B}` as the characters of `A,B`, two to a byte. Unlike a pair of floats that loses no
// digit, so a JSON client sees the same text on every node, and whole pixels take half the room.
namespace roomwire::cluster::detail {

inline constexpr std::string_view packed_alphabet = "0123456789.-+eE,";
inline constexpr std::string_view point_opener = R"({"x":)";
inline constexpr std::string_view point_divider = R"(,"y":)";
inline constexpr std::uint8_t packed_comma = 15;

/// The longest that two doubles and a comma need.
inline constexpr std::size_t max_packed_symbols = 64;

inline constexpr auto packed_symbols = [] {
  std::array<std::uint8_t, 256> table{};
  for (std::uint8_t& each : table) each = packed_comma;
  for (std::uint8_t symbol = 0; symbol < packed_comma; ++symbol) {
    table[roomwire::detail::to_byte(packed_alphabet[symbol])] = symbol;
  }
  return table;
}();

class packed_point {
 public:
  /// `text` is valid JSON.
  explicit packed_point(std::string_view text) noexcept {
    bool fits = take(text, point_opener) && take_number(text) && take(text, point_divider);
    if (fits) put(packed_comma);
    fits = fits && take_number(text) && text == "}";
    if (!fits) size_ = 0;
  }

  /// In symbols; 0 if the text has another form.
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::string_view bytes() const noexcept { return {bytes_.data(), (size_ + 1) / 2}; }

 private:
  static bool take(std::string_view& text, std::string_view expected) noexcept {
    if (!text.starts_with(expected)) return false;
    text.remove_prefix(expected.size());
    return true;
  }

  bool take_number(std::string_view& text) noexcept {
    for (; !text.empty() && size_ + 1 < max_packed_symbols; text.remove_prefix(1)) {
      const std::uint8_t symbol = packed_symbols[roomwire::detail::to_byte(text.front())];
      if (symbol == packed_comma) return true;
      put(symbol);
    }
    return false;
  }

  void put(std::uint8_t symbol) noexcept {
    char& pair = bytes_[size_ / 2];
    pair =
        static_cast<char>(size_ % 2 == 0 ? symbol * 16 : roomwire::detail::to_byte(pair) + symbol);
    ++size_;
  }

  std::array<char, max_packed_symbols / 2> bytes_{};
  std::size_t size_ = 0;
};

/// The most text that `unpack_point` gives for each byte of an entry.
inline constexpr std::size_t unpacked_per_byte = 8;

/// Appends the text of `count` symbols, which still has to be checked as JSON. False if they
/// have no comma.
inline bool unpack_point(std::string& out, std::string_view bytes, std::size_t count) {
  out += point_opener;
  bool is_divided = false;
  for (std::size_t at = 0; at < count; ++at) {
    const std::size_t pair = roomwire::detail::to_byte(bytes[at / 2]);
    const std::size_t symbol = at % 2 == 0 ? pair / 16 : pair % 16;
    if (symbol == packed_comma && !std::exchange(is_divided, true)) {
      out += point_divider;
    } else {
      out += packed_alphabet[symbol];
    }
  }
  out += '}';
  return is_divided;
}

}  // namespace roomwire::cluster::detail

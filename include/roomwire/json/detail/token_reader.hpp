#pragma once

#include <roomwire/base/detail/inlining.hpp>
#include <roomwire/base/error.hpp>
#include <roomwire/base/utf8.hpp>
#include <roomwire/json/detail/characters.hpp>

#include <cstddef>
#include <string_view>

namespace roomwire::json::detail {

/// Passes over the tokens of unchecked text, and checks each against RFC 8259. After a call that
/// checks has returned false, `fault` says why.
class token_reader {
 public:
  constexpr explicit token_reader(std::string_view text, std::size_t at = 0) noexcept
      : text_{text}, at_{at} {}

  [[nodiscard]] constexpr std::string_view text() const noexcept { return text_; }
  [[nodiscard]] constexpr std::size_t offset() const noexcept { return at_; }
  [[nodiscard]] constexpr bool at_end() const noexcept { return at_ == text_.size(); }
  [[nodiscard]] constexpr error fault() const noexcept { return {code_, message_, at_}; }

  [[nodiscard]] constexpr std::string_view since(std::size_t start) const noexcept {
    return {text_.data() + start, at_ - start};
  }
  [[nodiscard]] constexpr std::string_view rest() const noexcept {
    return {text_.data() + at_, text_.size() - at_};
  }

  /// Passes bytes that the caller has checked.
  constexpr void skip(std::size_t size) noexcept { at_ += size; }

  /// NUL at the end: it is legal nowhere, so no rule needs a bounds check of its own.
  [[nodiscard]] ROOMWIRE_ALWAYS_INLINE constexpr char peek() const noexcept {
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  /// Passes any space, and then peeks.
  ROOMWIRE_ALWAYS_INLINE constexpr char next() noexcept {
    for (; at_ < text_.size(); ++at_) {
      if (!is_space(text_[at_])) return text_[at_];
    }
    return '\0';
  }

  ROOMWIRE_ALWAYS_INLINE constexpr bool take(char c) noexcept {
    if (peek() != c) return false;
    ++at_;
    return true;
  }

  /// Takes an array, so that the comparison has a fixed size and becomes a word or two.
  template <std::size_t Size>
  ROOMWIRE_ALWAYS_INLINE constexpr bool take(
      const char (&bytes)[Size]) noexcept {  // NOLINT(*-c-arrays)
    if (text_.size() - at_ < Size - 1) return false;
    if (std::char_traits<char>::compare(text_.data() + at_, bytes, Size - 1) != 0) return false;
    at_ += Size - 1;
    return true;
  }

  /// Passes any space, and then takes `c`. Most text has no space, so `c` is tried first.
  ROOMWIRE_ALWAYS_INLINE constexpr bool take_next(char c) noexcept {
    if (take(c)) [[likely]]
      return true;
    if (next() != c) return false;
    ++at_;
    return true;
  }

  /// From an opening quote, passes the string's plain bytes. True if that was all of it.
  ROOMWIRE_ALWAYS_INLINE constexpr bool plain_string() noexcept {
    at_ = find_stop<stop::not_plain>(text_, at_ + 1);
    return take('"');
  }

  /// Checks the remainder of a string of which `plain_string` has passed the start.
  ROOMWIRE_ALWAYS_INLINE constexpr bool finish_string() noexcept {
    return on_copy(&token_reader::escapes_and_utf8);
  }

  /// Checks a string, from its opening quote.
  ROOMWIRE_ALWAYS_INLINE constexpr bool string() noexcept {
    return plain_string() || finish_string();
  }

  /// The same for a member's name. Names are short and come again, so the processor predicts where
  /// a loop over their bytes ends, and goes on without waiting as it must for a block's result.
  ROOMWIRE_ALWAYS_INLINE constexpr bool name() noexcept {
    at_ = find_by_byte<stop::not_plain>(text_, at_ + 1);
    return take('"') || finish_string();
  }

  /// Checks a value that is no array or object, and starts with `first`.
  ROOMWIRE_ALWAYS_INLINE constexpr bool scalar(char first) noexcept {
    if (first == '"') return string();
    if (first <= '9') return number();
    return take("true") || take("false") || take("null") || on_copy(&token_reader::no_keyword);
  }

  /// Checks a number.
  ROOMWIRE_ALWAYS_INLINE constexpr bool number() noexcept {
    const bool negative = take('-');
    if (!negative && !is_digit(peek())) return expected("expected a JSON value");
    if (!take('0') && !digits()) return false;
    if (take('.') && !digits()) return false;
    return exponent();
  }

  /// Checks a number's exponent, if it has one.
  ROOMWIRE_ALWAYS_INLINE constexpr bool exponent() noexcept {
    if (!take('e') && !take('E')) return true;
    if (!take('+')) take('-');
    return digits();
  }

  ROOMWIRE_ALWAYS_INLINE constexpr bool expected(const char* message) noexcept {
    if (at_end()) return fail(errc::truncated, "JSON ends too early");
    return fail(errc::invalid_json, message);
  }

  constexpr bool fail(errc code, const char* message) noexcept {
    code_ = code;
    message_ = message;
    return false;
  }

 private:
  /// Runs a step that is too large to inline. Were it given this reader's address, the reader could
  /// not stay in registers.
  ROOMWIRE_ALWAYS_INLINE constexpr bool on_copy(bool (token_reader::*step)() noexcept) noexcept {
    token_reader copy{text_, at_};
    const bool passed = (copy.*step)();
    at_ = copy.at_;
    return passed || fail(copy.code_, copy.message_);
  }

  constexpr bool escapes_and_utf8() noexcept {
    while (!take('"')) {
      if (take('\\')) {
        if (!escape()) return false;
      } else if (to_byte(peek()) < ' ') {
        return expected("control character in a string");
      }
      while (to_byte(peek()) >= 0x80) {
        const std::size_t size = roomwire::detail::first_character(rest()).size;
        if (size == 0) return fail(errc::invalid_utf8, "string is not UTF-8");
        at_ += size;
      }
      at_ = find_stop<stop::not_plain>(text_, at_);
    }
    return true;
  }

  ROOMWIRE_ALWAYS_INLINE constexpr bool escape() noexcept {
    if (take('u')) {
      for (const std::size_t end = at_ + 4; at_ < end; ++at_) {
        if (hex_value(peek()) < 0) return expected("expected four hex digits after \\u");
      }
      return true;
    }
    for (const char c : std::string_view{R"("\/bfnrt)"}) {
      if (take(c)) return true;
    }
    return expected("unknown escape in a string");
  }

  ROOMWIRE_ALWAYS_INLINE constexpr bool digits() noexcept {
    if (!is_digit(peek())) return expected("expected a digit");
    do ++at_;
    while (is_digit(peek()));
    return true;
  }

  /// Fails at the first byte that no keyword has.
  constexpr bool no_keyword() noexcept {
    for (std::string_view keyword : {"true", "false", "null"}) {
      if (peek() != keyword[0]) continue;
      while (take(keyword[0])) keyword.remove_prefix(1);
      return expected("expected true, false or null");
    }
    return expected("expected a JSON value");
  }

  std::string_view text_;
  std::size_t at_;
  errc code_{};
  const char* message_ = "";
};

}  // namespace roomwire::json::detail

#pragma once

#include <roomwire/base/byte_reader.hpp>
#include <roomwire/json/build.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frames/explainer.hpp"
#include "frames/members.hpp"

namespace roomwire::tool {

inline std::string spell(double number) {
  return std::bit_cast<std::uint64_t>(number) == std::bit_cast<std::uint64_t>(-0.0)
             ? "-0"
             : std::string{json::to_text(number).str()};
}

/// Reads primitives, and notes a field for each.
class labeller {
 public:
  explicit labeller(std::string_view bytes) noexcept : bytes_{bytes}, in_{bytes} {}

  /// Adds to the value of the field just read.
  void remark(const std::string& words) { fields_.back().value += " (" + words + ")"; }

  /// Puts a value before that of the field just read, which becomes its remark.
  void lead_with(std::string value) {
    remark(std::exchange(fields_.back().value, std::move(value)));
  }

  result<std::uint8_t> u8(std::string name) {
    ROOMWIRE_TRY(value, in_.u8());
    note(std::move(name), std::to_string(value));
    return value;
  }

  result<std::uint64_t> varint(std::string name) {
    const std::size_t start = in_.offset();
    ROOMWIRE_TRY(value, in_.varint());
    note(std::move(name), std::to_string(value));
    if (in_.offset() - start > varint_size(value)) {
      remark("padded");
      fields_.back().is_waste = true;
    }
    return value;
  }

  /// The time since `clock`.
  result<void> stamp(std::uint64_t clock) {
    ROOMWIRE_TRY(elapsed, varint("stamp"));
    remark("t = " + std::to_string(clock + elapsed));
    return {};
  }

  result<void> f32(std::string name) { return number(std::move(name), in_.f32()); }
  result<void> f64(std::string name) { return number(std::move(name), in_.f64()); }

  /// Bytes whose value `describe(bytes)` gives.
  template <class Describe>
  result<void> bytes(std::string name, std::size_t count, Describe describe) {
    ROOMWIRE_TRY(taken, in_.bytes(count));
    note(std::move(name), describe(taken));
    return {};
  }

  result<std::string_view> str(const std::string& name, bool holds_json = false) {
    ROOMWIRE_TRY(size, varint(name + " length"));
    ROOMWIRE_TRY(text, in_.bytes(size));
    const bool printable =
        holds_json && json::parse(text) && text.find_first_of("\r\n") == std::string_view::npos;
    if (size > 0) note(name, printable ? std::string{text} : json_string(text));
    return text;
  }

  /// The next `width` bits as digits, which join the field that `end_bits` ends.
  result<std::string> bits(std::size_t width) {
    if (width > (bytes_.size() * 8) - bit_) return error{errc::truncated};
    std::string digits;
    for (; digits.size() < width; ++bit_) {
      digits += (detail::to_byte(bytes_[bit_ / 8]) >> (7 - (bit_ % 8)) & 1) != 0 ? '1' : '0';
    }
    return digits;
  }

  void end_bits(std::string name, std::string value, bool is_waste = false) {
    fields_.push_back({labelled(), bit_, std::move(name), std::move(value), is_waste});
  }

  void pad() {
    if (bit_ % 8 == 0) return;
    const std::string digits = *bits(8 - (bit_ % 8));
    end_bits("padding", digits, digits.find('1') != std::string::npos);
  }

  /// Gives whatever is left one label.
  std::vector<field> finish(std::string name, bool is_waste) {
    bit_ = bytes_.size() * 8;
    if (labelled() < bit_) end_bits(std::move(name), "", is_waste);
    return std::move(fields_);
  }

 private:
  [[nodiscard]] std::size_t labelled() const noexcept {
    return fields_.empty() ? 0 : fields_.back().end_bit;
  }

  template <class Float>
  result<void> number(std::string name, const result<Float>& read) {
    ROOMWIRE_TRY(value, read);
    const std::string text = spell(value);
    note(std::move(name), text == "null" ? "not finite" : text);
    return {};
  }

  void note(std::string name, std::string value) {
    bit_ = in_.offset() * 8;
    end_bits(std::move(name), std::move(value));
  }

  std::string_view bytes_;
  byte_reader in_;
  std::size_t bit_ = 0;
  std::vector<field> fields_;
};

}  // namespace roomwire::tool

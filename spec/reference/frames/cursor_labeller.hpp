#pragma once

#include <roomwire/cursor/detail/codec/payload_reader.hpp>

#include <cstddef>
#include <string>
#include <string_view>

#include "frames/labeller.hpp"

namespace roomwire::tool {

/// Labels the fields of a cursor payload as the library's reader comes to them.
class cursor_labeller {
 public:
  using field_kind = cursor::detail::field_kind;
  using track_code = cursor::detail::track_code;

  cursor_labeller(labeller& in, const cursor::detail::decoder_state& state) noexcept
      : in_{in}, state_{state} {}

  void on_field(field_kind next) {
    if (next == field_kind::full_key || next == field_kind::key_tag) ++keys_;
    // The reader refuses a field that is cut short, and says why.
    static_cast<void>(label_field(next));
  }

  void on_code(const track_code& code) {
    std::string digits;
    for (const unsigned width : code.widths) {
      if (width == 0) continue;
      const auto part = in_.bits(width);
      if (!part) return;
      digits += (digits.empty() ? "" : " ") + *part;
    }
    const std::size_t index = coordinates_++;
    in_.end_bits(name_in(index / 2, index % 2 == 0 ? "x" : "y"), describe(code, digits));
  }

  void on_coordinate(float value) { in_.lead_with(spell(value)); }

 private:
  result<void> label_field(field_kind next) {
    switch (next) {
      case field_kind::op: return label_op();
      case field_kind::stamp: return in_.stamp(state_.clock);
      case field_kind::count:
        is_list_ = true;
        ROOMWIRE_CHECK(in_.varint("count"));
        break;
      case field_kind::key_tag: return label_tag();
      case field_kind::key_id: ROOMWIRE_CHECK(in_.varint(name("key id"))); break;
      case field_kind::full_key:
      case field_kind::key_text: ROOMWIRE_CHECK(in_.str(name("key"))); break;
      case field_kind::position: ROOMWIRE_CHECK(in_.f32(name("x"))); return in_.f32(name("y"));
      case field_kind::user: ROOMWIRE_CHECK(in_.str(name("user"), true)); break;
      default: break;
    }
    return {};
  }

  result<void> label_op() {
    using cursor::event_kind;
    ROOMWIRE_TRY(op, in_.u8("op"));
    const event_kind kind{op};
    if (kind >= event_kind::update && kind <= event_kind::catalog) {
      in_.remark(std::string{event_name(kind)});
    }
    return {};
  }

  result<void> label_tag() {
    ROOMWIRE_TRY(tag, in_.varint(name("key tag")));
    if (tag < cursor::detail::first_id_tag) {
      in_.remark(tag == cursor::detail::bind_tag ? "bind" : "inline");
    } else {
      const std::string_view key = state_.keys.find(tag);
      in_.remark("id " + std::to_string(tag - cursor::detail::first_id_tag) + ", " +
                 (key.data() == nullptr ? "unbound" : json_string(key)));
    }
    return {};
  }

  static std::string describe(const track_code& code, const std::string& digits) {
    const std::string number = std::to_string(code.number);
    switch (code.kind) {
      case track_code::form::first_value: return "first value, binary64";
      case track_code::form::step_change:
        return digits + (code.widths[1] == 0 ? ": same step" : ": step changes by " + number);
      case track_code::form::same_value: return digits + ": same value";
      case track_code::form::same_window: return digits + ": XOR in the same window";
      case track_code::form::new_window: break;
    }
    return digits + ": XOR in a new window, skip " + number + ", width " +
           std::to_string(code.widths.back());
  }

  [[nodiscard]] std::string name_in(std::size_t entry, const std::string& part) const {
    return is_list_ ? "entry " + std::to_string(entry) + " " + part : part;
  }

  /// The name of a part of the latest key's entry.
  [[nodiscard]] std::string name(const std::string& part) const { return name_in(keys_ - 1, part); }

  labeller& in_;
  const cursor::detail::decoder_state& state_;
  bool is_list_ = false;
  std::size_t keys_ = 0;
  std::size_t coordinates_ = 0;
};

}  // namespace roomwire::tool

#pragma once

#include <roomwire/cursor/detail/codec/extended_reader.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "frames/labeller.hpp"

namespace roomwire::tool {

/// As `cursor_labeller`, for the extended wire.
class extended_labeller {
 public:
  using field_kind = cursor::detail::field_kind;

  extended_labeller(labeller& in, const cursor::detail::extended_state& state) noexcept
      : in_{in}, state_{state} {}

  // The reader refuses a field that is cut short, and says why.
  void on_field(field_kind next) { static_cast<void>(label_field(next)); }

 private:
  using entry_code = cursor::detail::entry_code;

  result<void> label_field(field_kind next) {
    switch (next) {
      case field_kind::extended_op: {
        ROOMWIRE_TRY(op, in_.u8("op"));
        if (op == 1 || op == 2) in_.remark(op == 1 ? "changes" : "snapshot");
        break;
      }
      case field_kind::stamp: return in_.stamp(state_.clock);
      case field_kind::entry_id: return label_id();
      case field_kind::entry_code: return label_code();
      case field_kind::step: return label_step();
      case field_kind::exact_position:
        ROOMWIRE_CHECK(in_.f64(name("x")));
        return in_.f64(name("y"));
      case field_kind::key_text: ROOMWIRE_CHECK(in_.str(name("key"))); break;
      case field_kind::user: ROOMWIRE_CHECK(in_.str(name("user"), true)); break;
      case field_kind::state: ROOMWIRE_CHECK(in_.str(name("state"), true)); break;
      default: break;
    }
    return {};
  }

  result<void> label_id() {
    ++entries_;
    ROOMWIRE_TRY(id, in_.varint(name("id")));
    if (const auto* const known = state_.find(id)) in_.remark(json_string(known->key));
    return {};
  }

  result<void> label_code() {
    ROOMWIRE_TRY(byte, in_.u8(name("code")));
    code_ = byte;
    if (entry_code{byte} < entry_code::position) {
      in_.remark("move, in units of 2^" + std::to_string(byte - 128));
    } else if (entry_code{byte} <= entry_code::remove) {
      const entry_code code{byte};
      in_.remark(std::string{code == entry_code::state ? "state" : name_of(kind_of(code))});
    }
    return {};
  }

  result<void> label_step() {
    return in_.bytes(name("step"), 3, [this](std::string_view fields) {
      const std::string word = static_cast<char>(code_) + std::string{fields};
      const cursor::point by = cursor::detail::step{detail::get_u32(word.data())}.from({});
      return spell(by.x) + ", " + spell(by.y);
    });
  }

  [[nodiscard]] std::string name(const std::string& part) const {
    return "entry " + std::to_string(entries_ - 1) + " " + part;
  }

  labeller& in_;
  const cursor::detail::extended_state& state_;
  std::size_t entries_ = 0;
  std::uint8_t code_ = 0;
};

}  // namespace roomwire::tool

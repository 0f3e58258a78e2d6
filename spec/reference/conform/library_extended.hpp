#pragma once

#include <roomwire/cursor/codec.hpp>
#include <roomwire/json/build.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "conform/float_bits.hpp"
#include "conform/library_codecs.hpp"
#include "frames/extended_lines.hpp"

namespace roomwire::tool {

/// An event as `extended.decode` answers with it.
inline json::object as_answer(const cursor::extended_event& message) {
  const json::array entries = changes_as_json(
      message, [](double number) { return bits_of(number); },
      [](json::view value) { return value.str(); });
  return json::object{}
      .add("event", name_of(message))
      .add("t", message.time_ms)
      .add("entries", entries);
}

/// As `library_codecs`, for the extended wire.
class library_extended {
 public:
  std::optional<json::object> answer(std::string_view op, json::view asked) {
    if (op == "extended.decode") return decode(hex_member(asked, "hex"));
    if (op == "extended.encode") return encode(asked);
    if (op == "extended.newDecoder") {
      decoder_ = {};
    } else if (op == "extended.newLimitedDecoder") {
      decoder_ = cursor::extended_decoder{limits_of(asked)};
    } else if (op == "extended.newEncoder") {
      encoder_ = {};
    } else {
      return std::nullopt;
    }
    return json::object{};
  }

 private:
  json::object decode(const std::string& payload) {
    const cursor::extended_event message = decoder_.decode(payload).value();
    return decoder_.has_snapshot() ? as_answer(message) : json::object{}.add("event", "none");
  }

  json::object encode(json::view asked) {
    std::string payload;
    encoder_.start(payload, asked["event"].is("snapshot"),
                   static_cast<std::int64_t>(whole_member(asked, "nowMs")));
    for (const json::view entry : array_member(asked, "entries").elements()) {
      const std::string key = string_member(entry, "key");
      cursor::change made{change_kind_member(entry), key};
      if (has_position(made.kind))
        made.at = {binary64_member(entry, "x"), binary64_member(entry, "y")};
      const std::string value = has_state(made.kind) ? json_text_member(entry, "state")
                                : made.kind == cursor::change_kind::join
                                    ? json_text_member(entry, "user")
                                    : "null";
      made.value = json::view::unchecked(value);
      encoder_.add(payload, made).value();
    }
    return json::object{}.add("hex", to_hex(payload));
  }

  cursor::extended_decoder decoder_;
  cursor::extended_encoder encoder_;
};

}  // namespace roomwire::tool

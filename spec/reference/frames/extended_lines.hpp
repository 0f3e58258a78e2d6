#pragma once

#include <roomwire/cursor/codec.hpp>
#include <roomwire/json/build.hpp>

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "frames/members.hpp"

// Payloads of the extended wire, as `decode` prints them and `encode` reads them.
namespace roomwire::tool {

inline constexpr auto extended_schema = static_cast<std::uint8_t>(cursor::schema::extended);

/// Unlike the wire's JSON, this keeps the sign of zero, so that `encode` gives the bytes back.
inline json::text coordinate(double value) {
  if (value == 0 && std::signbit(value)) return json::literal("-0.0");
  return json::to_text(value);
}

constexpr std::string_view name_of(const cursor::extended_event& message) noexcept {
  return message.is_snapshot ? "snapshot" : "changes";
}

inline cursor::change_kind change_kind_member(json::view entry) {
  using cursor::change_kind;
  const std::string name = string_member(entry, "kind");
  for (std::uint8_t number = 0; change_kind{number} <= change_kind::remove; ++number) {
    if (name == name_of(change_kind{number})) return change_kind{number};
  }
  misshapen("kind", "move, position, rest, no-position, hidden, out-of-view, join or remove");
}

/// The two functions give the JSON for a coordinate, and for a state or a user.
template <class Number, class Value>
json::array changes_as_json(const cursor::extended_event& message, Number number, Value value) {
  json::array all;
  for (const cursor::change& each : message.changes) {
    json::object entry;
    entry.add("kind", name_of(each.kind)).add("key", each.key);
    if (has_position(each.kind)) entry.add("x", number(each.at.x)).add("y", number(each.at.y));
    if (has_state(each.kind)) entry.add("state", value(each.value));
    if (each.kind == cursor::change_kind::join) entry.add("user", value(each.value));
    all.add(entry);
  }
  return all;
}

/// Encodes the lines of one topic. After one that it refuses, it needs a snapshot again.
class extended_line_writer {
 public:
  /// Takes `snapshot` and `changes`, and the five events that have the same effect.
  std::string write(std::string_view event, json::view data, std::int64_t now_ms) {
    const bool is_snapshot = event == "snapshot" || event == "catalog";
    if (!std::exchange(has_snapshot_, false) && !is_snapshot) {
      throw bad_input{"in schema 128 a topic starts with a snapshot or a catalog"};
    }
    payload_.clear();
    encoder_.start(payload_, is_snapshot, now_ms);
    if (event == "snapshot" || event == "changes") {
      if (!data.is_array()) misshapen("data", "an array");
      for (const json::view entry : data.elements()) add_entry(entry);
    } else {
      add_event(event, data);
    }
    has_snapshot_ = true;
    return payload_;
  }

 private:
  static double number_member(json::view entry, std::string_view name) {
    const auto value = any_member(entry, name).as_number();
    if (!value) misshapen(name, "a number");
    return *value;
  }

  void add(const cursor::change& made) {
    const auto added = encoder_.add(payload_, made);
    if (!added) throw bad_input{json_string(made.key) + ": " + added.error().message};
  }

  void add_entry(json::view entry) {
    const std::string key = string_member(entry, "key");
    cursor::change made{change_kind_member(entry), key, {}, entry["user"]};
    if (has_position(made.kind)) made.at = {number_member(entry, "x"), number_member(entry, "y")};
    if (has_state(made.kind)) made.value = entry.find("state").value_or(cursor::empty_state);
    add(made);
  }

  void add_event(std::string_view name, json::view data) {
    using cursor::change_kind;
    cursor::detail::json_reader reader{false};
    const auto message = reader.read(name, data);
    if (!message) throw bad_input{message.error().message};
    if (message->kind == cursor::event_kind::remove) add({change_kind::remove, message->key});
    std::string state;
    for (const auto& [key, value] : message->values) {
      add(cursor::detail::has_positions(message->kind)
              ? cursor::change_of(key, value, state)
              : cursor::change{change_kind::join, key, {}, value});
    }
  }

  cursor::extended_encoder encoder_;
  bool has_snapshot_ = false;
  std::string payload_;
};

}  // namespace roomwire::tool

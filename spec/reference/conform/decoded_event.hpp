#pragma once

#include <roomwire/cursor/event.hpp>
#include <roomwire/json/build.hpp>
#include <roomwire/presence/encoder.hpp>

#include <string>

#include "conform/float_bits.hpp"

// Events as `cursor.decode` and `presence.decode` answer with them.
namespace roomwire::tool {

inline json::object as_answer(const cursor::event& message) {
  json::array entries;
  for (const auto& [key, at] : message.positions) {
    entries.add(json::object{}.add("key", key).add("x", bits_of(at.x)).add("y", bits_of(at.y)));
  }
  for (const auto& [key, user] : message.values) {
    entries.add(json::object{}.add("key", key).add("user", user.str()));
  }
  if (message.kind == cursor::event_kind::remove) {
    entries.add(json::object{}.add("key", message.key));
  }
  json::object answer;
  answer.add("event", event_name(message.kind)).add("entries", entries);
  if (message.time_ms) answer.add("t", *message.time_ms);
  return answer;
}

inline json::object as_answer(const presence::event& message) {
  std::string data;
  write_json(data, message);
  return json::object{}.add("event", event_name(message.kind)).add("data", data);
}

}  // namespace roomwire::tool

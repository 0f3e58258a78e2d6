#pragma once

#include <roomwire/cursor/event.hpp>
#include <roomwire/json/write.hpp>

#include <string>
#include <string_view>

namespace roomwire::cursor {

namespace detail {

inline void write_json_entries(std::string& out, const event& message) {
  const bool has_users = message.kind == event_kind::join || message.kind == event_kind::catalog;
  std::string_view opener = R"({"key":)";
  const auto open = [&](std::string_view key) {
    json::write(out += opener, key);
    opener = R"(,{"key":)";
  };
  for (const auto& [key, at] : message.positions) {
    open(key);
    json::write(out += R"(,"data":{"x":)", double{at.x});
    json::write(out += R"(,"y":)", double{at.y});
    out += "}}";
  }
  for (const auto& [key, value] : message.values) {
    open(key);
    json::write(out += has_users ? R"(,"user":)" : R"(,"data":)", value);
    out += '}';
  }
}

}  // namespace detail

/// Appends the `data` of the event's JSON envelope, whose name is `event_name(message.kind)`.
/// Only `time` carries `time_ms` in this form. An `update` or `join` without exactly one entry is
/// written as `null`. The event must not view `out`.
inline void write_json(std::string& out, const event& message) {
  switch (message.kind) {
    case event_kind::update:
    case event_kind::join:
      if (message.positions.size() + message.values.size() != 1) return json::write(out, nullptr);
      return detail::write_json_entries(out, message);
    case event_kind::bulk:
    case event_kind::catalog:
      detail::write_json_entries(out += '[', message);
      out += ']';
      return;
    case event_kind::remove:
    case event_kind::you:
      json::write(out += R"({"key":)", message.key);
      out += '}';
      return;
    case event_kind::time:
      json::write(out += R"({"t":)", message.time_ms.value_or(0));
      out += '}';
      return;
  }
}

}  // namespace roomwire::cursor

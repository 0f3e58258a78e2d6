#pragma once

#include <roomwire/cursor/detail/codec/payload_writer.hpp>
#include <roomwire/cursor/detail/codec/track.hpp>
#include <roomwire/cursor/detail/service/outgoing.hpp>
#include <roomwire/json/write.hpp>
#include <roomwire/wire/envelope.hpp>

#include <cstddef>
#include <string>
#include <string_view>

// Encodes an `outgoing`. Each function replaces the contents of `out`, and returns the body.
namespace roomwire::cursor::detail {

/// The `data` of an envelope.
inline json::view json_data(std::string& out, const outgoing& event) {
  out.clear();
  if (event.kind == event_kind::remove) {
    json::write(out.append(R"({"key":)"), event.removed_key);
    return json::view::unchecked(out += '}');
  }
  const std::string_view label = has_positions(event.kind) ? R"(,"data":)" : R"(,"user":)";
  if (is_list(event.kind)) out += '[';
  for (std::size_t i = 0; i < event.ids.size(); ++i) {
    out.append(i == 0 ? R"({"key":)" : R"(,{"key":)").append(event.cursor(i).quoted_key.str());
    out.append(label).append(value_of(event.cursor(i), event.values).str()) += '}';
  }
  if (is_list(event.kind)) out += ']';
  return json::view::unchecked(out);
}

/// A `batch` of `event_of(item)` for the first items, as many as fit `max_size`, and at least one.
/// This returns their number.
template <class Item, class EventOf>
std::size_t json_batch(std::string& out, std::string_view channel, std::span<Item> items,
                       EventOf event_of, std::size_t max_size) {
  out = R"({"type":"batch","events":[)";
  std::string data;
  std::size_t count = 0;
  for (; count < items.size(); ++count) {
    const std::size_t size = out.size();
    const outgoing event = event_of(items[count]);
    if (count > 0) out += ',';
    roomwire::detail::write_envelope(out,
                                     {channel, event_name(event.kind), json_data(data, event)});
    if (count == 0 || out.size() + 2 <= max_size) continue;
    out.resize(size);
    break;
  }
  out += "]}";
  return count;
}

/// `key_at(i)` gives a `key_ref`. For positions in schema 4, `tracks` has each entry's.
template <class KeyAt>
std::string_view binary_body(std::string& out, schema form, const outgoing& event, KeyAt key_at,
                             std::span<track_pair> tracks = {}) {
  out.clear();
  body_writer body{out, form};
  if (event.kind == event_kind::remove) {
    body.key(key_at(0));
  } else if (has_positions(event.kind)) {
    body.positions(
        event.kind, event.ids.size(), key_at,
        [&](std::size_t i) { return *data_of(event.cursor(i), event.values).plain; },
        [&](std::size_t i) -> track_pair& { return tracks[i]; });
  } else {
    body.users(event.kind, event.ids.size(), key_at,
               [&](std::size_t i) -> json::view { return event.cursor(i).user; });
  }
  return out;
}

/// The same under the room's ids.
inline std::string_view room_body(std::string& out, schema form, const outgoing& event,
                                  std::span<track_pair> tracks = {}) {
  if ((form == schema::dictionary || form == schema::stamped) && has_positions(event.kind) &&
      event.values == value_kind::flushed && !event.binds && event.table->has_entries()) {
    entry_gatherer entries{out, event.table->entries(), event.ids.size()};
    for (const cursor_id id : event.ids) entries.add(id);
    return entries.finish(event.kind);
  }
  const bool binds = event.binds || event.values == value_kind::user;
  const auto how = binds ? key_ref::method::bind : key_ref::method::by_id;
  const auto key_at = [&](std::size_t i) -> key_ref {
    const std::string_view key =
        event.kind == event_kind::remove ? event.removed_key : event.cursor(i).key;
    if (event.ids.empty() || event.ids[i] >= max_ids) return {key};
    return {key, how, event.ids[i]};
  };
  return binary_body(out, form, event, key_at, tracks);
}

}  // namespace roomwire::cursor::detail

#pragma once

#include <roomwire/cursor/decoder.hpp>
#include <roomwire/cursor/extended_decoder.hpp>
#include <roomwire/wire/frame.hpp>
#include <roomwire/wire/transport.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "support/instant_transport.hpp"

namespace bench {

/// A transport that decodes its binary cursor frames, to check what a benchmark's room sends.
struct witness : support::instant_transport {
  roomwire::send_status send(const roomwire::message& out) {
    bytes += out.size();
    if (out.kind != roomwire::message_kind::binary) return roomwire::send_status::written;
    const std::string whole = std::string{out.head}.append(out.body.view());
    const roomwire::frame frame = roomwire::decode_frame(whole).value();
    schema = frame.schema;
    if (roomwire::cursor::schema{frame.schema} == roomwire::cursor::schema::extended) {
      read_extended(frame);
      return roomwire::send_status::written;
    }
    const roomwire::cursor::event event = decoder.decode(frame.schema, frame.payload).value();
    for (const auto& [key, at] : event.positions) positions[std::string{key}] = at;
    if (event.kind == roomwire::cursor::event_kind::remove) positions.erase(std::string{event.key});
    return roomwire::send_status::written;
  }
  void read_extended(const roomwire::frame& frame) {
    const auto event = topics[frame.topic_id].decode(frame.payload).value();
    for (const auto& each : event.changes) {
      const std::string key{each.key};
      if (each.kind == roomwire::cursor::change_kind::remove) data.erase(key);
      if (has_state(each.kind)) write_data(data[key] = "", each);
    }
  }

  roomwire::cursor::decoder decoder;
  std::map<std::string, roomwire::cursor::position> positions;
  int schema = 0;
  std::uint64_t bytes = 0;

  // On the extended wire.
  std::map<std::uint64_t, roomwire::cursor::extended_decoder> topics;
  std::map<std::string, std::string> data;
};

}  // namespace bench

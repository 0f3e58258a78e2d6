#pragma once

#include <roomwire/cursor/codec.hpp>

#include <map>
#include <string>
#include <string_view>

#include "support/cursor_room.hpp"

namespace support {

/// A peer on the extended wire, which keeps what a client would draw.
class extended_peer : public cursor_peer {
 public:
  /// With a topic, it is watching that and has read its snapshot.
  extended_peer(cursor_room& room, std::string name, std::string_view topic = "b")
      : cursor_peer{room, std::move(name), 0, ""} {
    hello({roomwire::cursor::extended_capability});
    if (topic.empty()) return;
    ask("cursor-snapshot", topic);
    static_cast<void>(payloads());
  }

  /// A line for each binary frame since the last call, as in `join 1="Ann"; move 1={"x":1,"y":2}`.
  lines payloads() {
    lines all;
    for (const auto& each : socket.take()) {
      if (each.kind == roomwire::message_kind::text) continue;
      const roomwire::frame frame = roomwire::decode_frame(each.bytes).value();
      bytes += each.bytes.size();
      last_payload = frame.payload;
      all.push_back(apply(topics_[frame.topic_id], frame.payload));
    }
    return all;
  }

  /// The data of each cursor in view, by key, in the topic that was its `nth`.
  drawing shown(std::uint64_t nth = 1) {
    static_cast<void>(payloads());
    return topics_[nth].data;
  }

  std::size_t bytes = 0;
  std::string last_payload;

 private:
  struct topic_state {
    roomwire::cursor::extended_decoder decoder;
    drawing data;
  };

  static std::string apply(topic_state& topic, std::string_view payload) {
    using roomwire::cursor::change_kind;
    const roomwire::cursor::extended_event event = topic.decoder.decode(payload).value();
    std::string line = event.is_snapshot ? "snapshot" : "";
    if (event.is_snapshot) topic.data.clear();
    for (const roomwire::cursor::change& each : event.changes) {
      const std::string key{each.key};
      line.append(line.empty() ? "" : "; ").append(name_of(each.kind)).append(" " + key);
      if (each.kind == change_kind::join) {
        line.append("=").append(each.value.str());
      } else if (each.kind == change_kind::remove || each.kind == change_kind::out_of_view) {
        topic.data.erase(key);
      } else {
        write_data(topic.data[key] = "", each);
        if (has_state(each.kind)) line += "=" + topic.data[key];
      }
    }
    return line;
  }

  std::map<std::uint64_t, topic_state> topics_;
};

}  // namespace support

#pragma once

#include <roomwire/cursor/decoder.hpp>
#include <roomwire/cursor/service.hpp>
#include <roomwire/cursor/write_json.hpp>
#include <roomwire/wire/envelope.hpp>
#include <roomwire/wire/frame.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/catch.hpp"
#include "support/instant_transport.hpp"
#include "support/peer.hpp"

namespace support {

/// A hub with cursors, whose users are names.
struct cursor_room {
  explicit cursor_room(roomwire::cursor::options options = {}, roomwire::hub_options limits = {})
      : hub{roomwire::seed{1}, limits},
        cursors{hub, [](const std::string& name) { return roomwire::json::to_text(name); },
                std::move(options)} {}

  void run_until(long long ms) { support::run_until(hub, ms); }

  roomwire::hub<std::string> hub;
  roomwire::cursor::service cursors;
};

/// A peer that reads its cursor channels in any form, and keeps what a browser would draw.
class cursor_peer : public peer {
 public:
  /// Schema 0 is JSON. With a topic, it is watching that and has read its snapshot.
  cursor_peer(cursor_room& room, std::string name, int schema = 2, std::string_view topic = "b")
      : peer{room.hub, std::move(name)} {
    if (schema > 0) offer(schema);
    if (topic.empty()) return;
    ask("cursor-snapshot", topic);
    static_cast<void>(events());
  }

  static std::string hello_for(int schema, bool takes_batch = false) {
    roomwire::json::array caps;
    if (takes_batch) caps.add("batch");
    for (int i = 0; i < schema; ++i) caps.add("cursor.protocol:" + std::to_string(i + 2));
    return std::string{roomwire::control_frame("hello").add("caps", caps).str()};
  }

  void offer(int schema) { say(hello_for(schema)); }

  void move(std::string_view data, std::string_view topic = "b") {
    const roomwire::json::view value = roomwire::json::parse(data).value();
    say(roomwire::control_frame("cursor").add("topic", topic).add("data", value).str());
  }

  void move(double x, double y, std::string_view topic = "b") {
    move(roomwire::json::object{}.add("x", x).add("y", y).str(), topic);
  }

  void look(double x, double y, double w = 100, double h = 100, double zoom = 1) {
    const auto rect =
        roomwire::json::object{}.add("x", x).add("y", y).add("w", w).add("h", h).add("zoom", zoom);
    say(roomwire::control_frame("cursor-viewport").add("topic", "b").add("rect", rect).str());
  }

  /// What has arrived since the last call, as in `bulk 1@2,3 2@4,5` or `join 1="Ann"`.
  lines events() {
    lines all;
    for (const auto& each : socket.take()) {
      ++messages;
      largest = std::max(largest, each.bytes.size());
      if (each.kind == roomwire::message_kind::binary) {
        all.push_back(read_frame(each.bytes));
      } else if (const auto text = roomwire::json::parse(each.bytes).value(); text.find("event")) {
        all.push_back(read_envelope(each.bytes));
      } else if (text["type"].is("batch")) {
        for (const auto event : text["events"].elements())
          all.push_back(read_envelope(event.str()));
      } else if (text["type"].is("wire-id")) {
        channels_[text["id"].as_unsigned().value()] = text["topic"].as_string().value();
      }
    }
    return all;
  }

  /// The data of each cursor whose user is known, by key, after reading what has arrived.
  std::map<std::string, std::string> drawn(const std::string& topic = "b") {
    static_cast<void>(events());
    auto shown = boards_["__cursor:" + topic].positions;
    std::erase_if(shown, [&](const auto& each) {
      return !boards_["__cursor:" + topic].users.contains(each.first);
    });
    return shown;
  }

  /// Of the latest event: its schema or 0, its seq, and its stamp.
  int last_schema = 0;
  std::uint64_t last_seq = 0;
  std::optional<std::int64_t> last_time;
  std::size_t largest = 0;
  /// How many have been read.
  std::size_t messages = 0;

 private:
  struct board {
    std::map<std::string, std::string> users;
    std::map<std::string, std::string> positions;
  };

  std::string read_frame(std::string_view bytes) {
    const roomwire::frame frame = roomwire::decode_frame(bytes).value();
    last_schema = frame.schema;
    last_seq = frame.seq;
    return apply(channels_.at(frame.topic_id),
                 decoder_.decode(frame.schema, frame.payload).value());
  }

  std::string read_envelope(std::string_view bytes) {
    const roomwire::envelope text = envelopes_.decode(bytes).value();
    last_schema = 0;
    last_seq = text.seq;
    return apply(std::string{text.topic}, decoder_.decode(text.event, text.data).value());
  }

  static std::string spell(roomwire::cursor::position at) {
    const auto pair = roomwire::json::array{}.add(at.x).add(at.y);
    return std::string{pair.str().substr(1, pair.str().size() - 2)};
  }

  std::string apply(const std::string& channel, const roomwire::cursor::event& event) {
    using kind = roomwire::cursor::event_kind;
    board& state = boards_[channel];
    last_time = event.time_ms;
    std::string line{event_name(event.kind)};
    if (event.kind == kind::catalog) state.users.clear();
    if (event.kind == kind::remove) {
      state.users.erase(std::string{event.key});
      state.positions.erase(std::string{event.key});
    }
    if (!event.key.empty()) line += " " + std::string{event.key};
    for (const auto& [key, at] : event.positions) {
      line += " " + std::string{key} + "@" + (state.positions[std::string{key}] = spell(at));
    }
    for (const auto& [key, value] : event.values) {
      const std::string name{key};
      if (event.kind == kind::join || event.kind == kind::catalog) {
        line += " " + name + "=" + (state.users[name] = value.str());
      } else {
        const auto plain = roomwire::cursor::plain_position(value);
        state.positions[name] = plain ? spell(*plain) : std::string{value.str()};
        line += " " + name + "@" + state.positions[name];
      }
    }
    return line;
  }

  roomwire::cursor::decoder decoder_;
  roomwire::envelope_decoder envelopes_;
  std::map<std::uint64_t, std::string> channels_;
  std::map<std::string, board> boards_;
};

/// A transport that keeps a reference to its latest body, whose address shows who shares it.
struct body_keeper : instant_transport {
  roomwire::send_status send(const roomwire::message& out) {
    body = out.body.share();
    return roomwire::send_status::written;
  }

  roomwire::shared_bytes body;
};

/// What `cursor_peer::drawn` gives.
using drawing = std::map<std::string, std::string>;

}  // namespace support

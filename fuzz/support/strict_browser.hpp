#pragma once

#include <roomwire/cursor/codec.hpp>
#include <roomwire/presence/codec.hpp>
#include <roomwire/testing/memory_transport.hpp>
#include <roomwire/wire/control.hpp>
#include <roomwire/wire/envelope.hpp>
#include <roomwire/wire/frame.hpp>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "support/presence_screen.hpp"
#include "support/target.hpp"

namespace fuzz {

/// The user and the data of each cursor, by key.
using drawing = std::map<std::string, std::pair<std::string, std::string>>;

inline std::string spell(roomwire::cursor::position at) {
  return std::string{roomwire::json::array{}.add(at.x).add(at.y).str()};
}

/// Cursor data, the same whichever form of the wire has carried it.
inline std::string spell(roomwire::json::view data) {
  const auto plain = roomwire::cursor::plain_position(data);
  return plain ? spell(*plain) : std::string{data.str()};
}

/// Merges a server's messages as the reference client does, but ends the run at any that is not
/// valid. A binary payload outside the two services must be JSON.
class strict_browser {
 public:
  void read(const roomwire::testing::recorded_message& message) {
    ROOMWIRE_REQUIRE(message.bytes.size() <= roomwire::max_message_bytes);
    if (message.kind == roomwire::message_kind::binary) return read_frame(message.bytes);
    const roomwire::json::view object = roomwire::json::parse(message.bytes).value();
    const roomwire::json::view type = object["type"];
    if (!type.is_string()) return read_envelope(object);
    for (const roomwire::json::view each : object["events"].elements()) read_envelope(each);
    if (!type.is("wire-id")) return;
    const std::uint64_t id = object["id"].as_unsigned().value();
    ROOMWIRE_REQUIRE(channels_.emplace(id, object["topic"].as_string().value()).second);
  }

  [[nodiscard]] bool has_heard(const std::string& channel) const {
    return heard_.contains(channel);
  }

  const support::presence_screen& roster(const std::string& channel) { return rosters_[channel]; }

  drawing cursors(const std::string& channel) {
    drawing shown;
    const board& known = boards_[channel];
    for (const auto& [key, data] : known.data) {
      if (known.users.contains(key)) shown[key] = {known.users.at(key), data};
    }
    return shown;
  }

 private:
  struct board {
    std::map<std::string, std::string> users;
    std::map<std::string, std::string> data;
  };

  void read_frame(std::string_view bytes) {
    const roomwire::frame frame = roomwire::decode_frame(bytes).value();
    const std::string& channel = channels_.at(frame.topic_id);
    ROOMWIRE_REQUIRE(route(channel, frame.schema, frame.payload) ||
                     roomwire::json::parse(frame.payload));
  }

  void read_envelope(roomwire::json::view object) {
    const roomwire::envelope text = envelopes_.decode(object.str()).value();
    route(std::string{text.topic}, text.event, text.data);
  }

  /// False for a channel of neither service.
  template <class... Encoded>
  bool route(const std::string& channel, Encoded... message) {
    heard_.insert(channel);
    if (channel.starts_with(roomwire::cursor::channel_prefix)) {
      draw(boards_[channel], cursors_.decode(message...).value());
      return true;
    }
    if (!channel.starts_with(roomwire::presence::channel_prefix)) return false;
    rosters_[channel].apply(presence_.decode(message...).value());
    return true;
  }

  static void draw(board& known, const roomwire::cursor::event& event) {
    using kind = roomwire::cursor::event_kind;
    if (event.kind == kind::catalog) known.users.clear();
    if (event.kind == kind::remove) {
      known.users.erase(std::string{event.key});
      known.data.erase(std::string{event.key});
    }
    for (const auto& [key, at] : event.positions) known.data[std::string{key}] = spell(at);
    for (const auto& [key, value] : event.values) {
      if (event.kind >= kind::join) {
        known.users[std::string{key}] = value.str();
      } else {
        known.data[std::string{key}] = spell(value);
      }
    }
  }

  roomwire::envelope_decoder envelopes_;
  roomwire::cursor::decoder cursors_;
  roomwire::presence::decoder presence_;
  std::map<std::uint64_t, std::string> channels_;
  std::set<std::string> heard_;
  std::map<std::string, support::presence_screen> rosters_;
  std::map<std::string, board> boards_;
};

}  // namespace fuzz

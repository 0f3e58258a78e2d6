#pragma once

#include <roomwire/presence/codec.hpp>
#include <roomwire/presence/service.hpp>
#include <roomwire/wire/envelope.hpp>
#include <roomwire/wire/frame.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/peer.hpp"
#include "support/presence_screen.hpp"

namespace presence_room {

using support::lines;

inline roomwire::json::view parsed(std::string_view text) {
  return roomwire::json::parse(text).value();
}

/// `{"id":name}`.
inline std::string user(std::string_view name) {
  return std::string{roomwire::json::object{}.add("id", name).str()};
}

/// Options under which clients may set `typing`, which is transient, and `mood`.
inline roomwire::presence::options chatty() {
  return {.transient = {"typing"}, .client_fields = {"typing", "mood"}};
}

/// A hub with presence, whose users are their identities as JSON. Tests use the topic `r`.
struct room {
  explicit room(roomwire::presence::options options = chatty(), roomwire::hub_options limits = {})
      : hub{roomwire::seed{1}, limits}, presence{hub, parsed, std::move(options)} {
    presence.on_refusal([this](auto /*id*/, auto /*topic*/, const roomwire::error& cause) {
      refusals.emplace_back(cause.message);
    });
  }

  /// By default, to the end of the diff window.
  void wait(long long ms = 16) { support::run_until(hub, now_ms += ms); }

  [[nodiscard]] support::people truth() const { return support::people_of(presence.list("r")); }

  /// A member's value, or `null`.
  [[nodiscard]] std::string value_of(std::string_view key, std::string_view topic = "r") const {
    return std::string{presence.find(topic, key).value_or(roomwire::json::text{}).str()};
  }

  lines take_refusals() { return std::exchange(refusals, {}); }

  roomwire::hub<std::string> hub;
  roomwire::presence::service presence;
  long long now_ms = 0;
  lines refusals;
};

/// A peer that reads presence in either form.
class tab : public support::peer {
 public:
  tab(room& where, std::string identity, bool binary = false)
      : peer{where.hub, std::move(identity)} {
    if (binary) hello({roomwire::presence::capability});
  }

  void join(std::string_view topic = "r") { ask("subscribe", topic); }
  void leave(std::string_view topic = "r") { ask("unsubscribe", topic); }
  void watch(std::string_view topic = "r") { ask("presence-snapshot", topic); }

  void set(std::string_view fields) {
    say(R"({"type":"presence-update","topic":"r","fields":)" + std::string{fields} + "}");
  }

  /// What has arrived since the last call, as in `state a b` or `diff +a -b ~c{"typing":true}`.
  lines events() {
    lines all;
    for (const auto& each : socket.take()) {
      largest = std::max(largest, each.bytes.size());
      if (each.kind == roomwire::message_kind::binary) {
        const roomwire::frame frame = roomwire::decode_frame(each.bytes).value();
        all.push_back(apply(decoder_.decode(frame.schema, frame.payload).value()));
        ++binary_frames;
      } else if (const auto text = envelopes_.decode(each.bytes)) {
        all.push_back(apply(decoder_.decode(text->event, text->data).value()));
      }
    }
    return all;
  }

  /// What a browser would show, after reading what has arrived.
  const support::presence_screen& screen() {
    static_cast<void>(events());
    return screen_;
  }
  support::people shown() { return screen().shown(); }

  std::size_t largest = 0;
  std::size_t binary_frames = 0;

 private:
  std::string apply(const roomwire::presence::event& event) {
    screen_.apply(event);
    std::string line{event_name(event.kind)};
    const char* const mark = event.kind == roomwire::presence::event_kind::diff ? " +" : " ";
    for (const auto& [key, value] : event.members) line.append(mark).append(key);
    for (const auto& [key, value] : event.leaves) line.append(" -").append(key);
    for (const auto& [key, value] : event.updates) line.append(" ~").append(key) += value.str();
    return line;
  }

  roomwire::presence::decoder decoder_;
  roomwire::envelope_decoder envelopes_;
  support::presence_screen screen_;
};

/// A tab that has joined `r`.
struct member : tab {
  member(room& where, std::string_view name, bool binary = false) : tab{where, user(name), binary} {
    join();
  }
};

/// A tab that watches `r` without being present, and has read all up to the end of the window.
struct watcher : tab {
  explicit watcher(room& where, bool binary = false) : tab{where, user("w"), binary} {
    watch();
    where.wait();
    static_cast<void>(events());
  }
};

}  // namespace presence_room

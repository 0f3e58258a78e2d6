// What newcomers really get from a presence service, in a room whose users come and go.
#pragma once

#include <roomwire/json/build.hpp>
#include <roomwire/presence/service.hpp>
#include <roomwire/wire/envelope.hpp>
#include <roomwire/wire/frame.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/copying_socket.hpp"
#include "support/instant_transport.hpp"
#include "support/presence_workload.hpp"

namespace bench {

enum class user_shape : std::uint8_t {
  /// Four short ASCII strings: an id, a name, a colour and a status.
  alike,
  /// A UUID, a name in one of several scripts, and at random a URL, numbers, booleans, an array, an
  /// object and text with escapes.
  mixed,
};

/// One `state`, as a binary and a JSON subscriber got it at the same moment.
struct captured_roster {
  std::string payload;
  /// The envelope's `data`.
  std::string json;
};

namespace roster_capture {

inline roomwire::json::text mixed_user(std::uint32_t number) {
  using roomwire::json::array;
  using roomwire::json::object;
  std::mt19937 random{number};
  const auto hex = [&random](std::string pattern) {
    for (char& c : pattern) c = c == 'x' ? "0123456789abcdef"[random() % 16] : c;
    return pattern;
  };
  const auto pick = [&random](std::initializer_list<const char*> words) {
    return std::string{words.begin()[random() % words.size()]};
  };
  object user;
  user.add("id", hex("xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx"));
  std::string name = pick({"Ann", "Bartholomew", "Chidi", "Li", "Mohammed", "Priya", "Tom", "Zoë",
                           "José", "Мария", "さくら"});
  name += pick({"", " K.", " Okafor", " Smith", " van der Berg", " Williams", " Müller", " 🎨"});
  user.add("name", name).add("color", hex("#xxxxxx"));
  if (random() % 2 == 0) user.add("avatar", hex("https://example.com/avatars/xxxxxxxxxxxx.png"));
  if (random() % 2 == 0) user.add("since", std::uint64_t{1'700'000'000'000} + random());
  if (random() % 3 == 0) user.add("away", random() % 2 == 0);
  if (random() % 4 == 0)
    user.add("status", pick({"", "In a call", "Editing \"Q3 plan\"\nBack at 2"}));
  if (random() % 4 == 0) {
    array selection;
    for (auto left = random() % 5; left > 0; --left) selection.add(random() % 10'000);
    user.add("selection", selection);
  }
  if (random() % 4 == 0) {
    object view;
    view.add("page", random() % 20).add("zoom", static_cast<double>(random() % 400) / 100);
    user.add("view", view);
  }
  return user;
}

/// Keeps the last `state` of each form that any connection is sent.
struct state_socket : support::instant_transport {
  roomwire::send_status send(const roomwire::message& out) {
    const std::string bytes = std::string{out.head}.append(out.body.view());
    if (out.kind == roomwire::message_kind::binary) {
      const std::string_view payload = roomwire::decode_frame(bytes).value().payload;
      if (payload[0] == static_cast<char>(roomwire::presence::event_kind::state)) {
        last.payload = payload;
      }
    } else if (const auto read = envelopes.decode(bytes); read && read->event == "state") {
      last.json = read->data.str();
    }
    return roomwire::send_status::written;
  }

  roomwire::envelope_decoder envelopes;
  captured_roster last;
};

/// Between two states, as many users as the room holds leave at random and are replaced, so that a
/// processor cannot learn the rosters by heart.
inline std::vector<captured_roster> run(std::size_t size, user_shape shape) {
  using namespace roomwire;
  copying_socket unread;
  state_socket listening;
  hub<std::uint32_t> host{seed{1}};
  const auto identity_of = [shape](std::uint32_t number) {
    if (shape == user_shape::mixed) return mixed_user(number);
    const std::uint64_t name = std::mt19937{number}() % 2000;
    return user("user:" + std::to_string(number), name, name % 4 == 0);
  };
  presence::service service{host, identity_of};

  std::uint32_t users = 0;
  const auto say = [&](connection_id id, std::string_view text) {
    host.received(id, message_kind::text, text);
  };
  const auto enter = [&] {
    const connection_id id = host.opened(unread, ++users);
    say(id, R"({"type":"subscribe","topic":"r"})");
    return id;
  };
  std::vector<connection_id> seats(size);
  for (connection_id& seat : seats) seat = enter();

  std::mt19937 random{1};
  time_point now;
  std::vector<captured_roster> rosters;
  while (rosters.size() * size < 4000) {
    for (std::size_t i = 0; i < size; ++i) {
      connection_id& seat = seats[random() % size];
      host.closed(seat);
      seat = enter();
    }
    host.advance(now += std::chrono::seconds{1});
    service.flush();
    for (const bool is_binary : {false, true}) {
      const connection_id watcher = host.opened(listening, 0U);
      if (is_binary) say(watcher, R"({"type":"hello","caps":["presence.protocol:1"]})");
      say(watcher, R"({"type":"presence-snapshot","topic":"r"})");
      service.flush();
      host.closed(watcher);
    }
    rosters.push_back(std::exchange(listening.last, {}));
  }
  return rosters;
}

}  // namespace roster_capture

/// States of `size` users, 4,000 in all. They are made once for each pair of arguments.
inline const std::vector<captured_roster>& captured_rosters(std::size_t size, user_shape shape) {
  static std::map<std::pair<std::size_t, user_shape>, std::vector<captured_roster>> made;
  auto& rosters = made[{size, shape}];
  if (rosters.empty()) rosters = roster_capture::run(size, shape);
  return rosters;
}

}  // namespace bench

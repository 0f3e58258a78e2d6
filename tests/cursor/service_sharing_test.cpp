// Schema 4 is encoded once for a room, whatever happens to some of its subscribers.

#include <roomwire/cursor/service.hpp>

#include <chrono>
#include <cstddef>
#include <string>

#include "support/catch.hpp"
#include "support/cursor_room.hpp"

namespace cursor_service_sharing_test {

using namespace roomwire;
using namespace std::chrono_literals;
using support::cursor_peer;
using support::drawing;

/// Two cursors, one drifting by whole pixels and one by fractions, and two steady subscribers.
struct steady_room : support::cursor_room {
  explicit steady_room(cursor::options options = {}) : cursor_room{std::move(options)} {
    for (int i = 0; i < 4; ++i) flush();
    REQUIRE(shared() == 2);
  }

  void put(const std::string& key, double x, double y, std::string_view topic = "b") {
    cursors.place(topic, key, {}, json::object{}.add("x", x).add("y", y)).value();
    if (topic == "b")
      truth[key] = std::string{json::to_text(x).str()} + ',' + std::string{json::to_text(y).str()};
  }

  void hide(const std::string& key) {
    cursors.place("b", key, {}, json::literal("null")).value();
    truth[key] = "null";
  }

  /// Moves both cursors. The steady subscribers must stay shared, and right.
  void flush() {
    ++step;
    put("whole", 3 * step, 100 - step);
    put("fraction", step * 0.25, step * 1.5);
    run_until(20LL * step);
    CHECK(first.drawn() == truth);
    CHECK(second.drawn() == truth);
    CHECK(shared() >= 2);
  }

  [[nodiscard]] std::size_t shared() const { return cursors.stats().shared_subscribers; }

  int step = 0;
  drawing truth;
  cursor_peer first{*this, "1", 4};
  cursor_peer second{*this, "2", 4};
};

TEST_CASE("subscribers of schema 4 are sent one body") {
  std::array<support::body_keeper, 2> sockets;
  steady_room room;
  for (support::body_keeper& socket : sockets) {
    const connection_id id = room.hub.opened(socket, "W");
    room.hub.received(id, message_kind::text,
                      R"({"type":"hello","caps":["cursor.protocol:2","cursor.protocol:3",)"
                      R"("cursor.protocol:4","cursor.protocol:5"]})");
    REQUIRE(room.cursors.snapshot(id, "b"));
    room.flush();
    room.flush();
  }
  CHECK(static_cast<const void*>(sockets[0].body.view().data()) == sockets[1].body.view().data());
}

TEST_CASE("a newcomer shares from the end of its snapshot, and the codes become short again") {
  steady_room room;
  const auto size_of_next_flush = [&] {
    const std::uint64_t before = room.hub.stats().bytes_out;
    ++room.step;
    room.put("whole", 3 * room.step, 100 - room.step);
    room.run_until(20LL * room.step);
    return (room.hub.stats().bytes_out - before) / room.cursors.stats().subscribers;
  };
  const std::uint64_t steady = size_of_next_flush();
  cursor_peer late{room, "L", 4};
  CHECK(room.shared() == 3);
  CHECK(size_of_next_flush() > steady);
  static_cast<void>(size_of_next_flush());
  CHECK(size_of_next_flush() == steady);
  CHECK(late.drawn() == room.truth);
}

TEST_CASE(
    "a subscriber of any form comes, stalls, asks again and goes, and the others stay shared") {
  const int schema = GENERATE(0, 1, 2, 3, 4);
  steady_room room{{.backpressure = {{1}}}};
  cursor_peer other{room, "O", schema};
  room.flush();
  CHECK(room.shared() == 3);

  other.socket.stall();
  for (int i = 0; i < 3; ++i) room.flush();
  CHECK(room.shared() == 2);
  other.socket.resume();
  other.drain();
  CHECK(room.shared() == 3);

  room.put("whole", -7, -7);  // The snapshot carries this ahead of its flush.
  other.ask("cursor-snapshot", "b");
  room.flush();
  room.flush();
  CHECK(room.shared() == 3);
  CHECK(other.drawn() == room.truth);
  CHECK(other.last_schema == schema);

  other.close();
  room.flush();
  CHECK(room.shared() == 2);
}

TEST_CASE("cursors that join, leave, hide and come back keep everyone shared") {
  steady_room room;
  for (int round = 0; round < 3; ++round) {
    room.put("visitor", round, 9);
    CHECK(room.shared() == 2);
    room.flush();
    room.hide("visitor");
    room.flush();
    room.put("visitor", round + 1, 9);
    room.flush();
    room.cursors.erase("b", "visitor");
    room.truth.erase("visitor");
    CHECK(room.shared() == 2);
  }
}

TEST_CASE("one that arrives while a cursor is hidden shares, and is right when that returns") {
  steady_room room;
  room.put("shy", 40, 50);
  room.flush();
  room.hide("shy");
  room.flush();
  cursor_peer late{room, "L", 4};
  room.flush();
  CHECK(room.shared() == 3);

  if (GENERATE(false, true)) room.cursors.erase("b", "shy");
  for (const int x : {41, 42, 43}) {
    room.put("shy", x, 50);
    room.flush();
    CHECK(late.drawn() == room.truth);
    CHECK(room.shared() == 3);
  }
}

TEST_CASE("tracks that are left from another room do not mislead the shared encoding") {
  steady_room room;
  room.put("wanderer", 500, 600, "c");
  room.flush();
  cursor_peer other{room, "O", 4, "c"};
  const bool rooms_overlap = GENERATE(false, true);
  if (!rooms_overlap) other.ask("unsubscribe", "c");
  other.ask("cursor-snapshot", "b");
  room.flush();
  if (rooms_overlap) {
    CHECK(room.shared() == 2);
    other.ask("unsubscribe", "c");
  }
  for (int i = 0; i < 3; ++i) room.flush();
  CHECK(room.shared() == 3);

  for (const int x : {1, 2, 3}) {
    room.put("wanderer", x, 0);
    room.flush();
    CHECK(other.drawn() == room.truth);
    CHECK(room.shared() == 3);
  }
  CHECK(other.last_schema == 4);
}

TEST_CASE("a browser that says hello after its snapshot ends up shared") {
  steady_room room;
  cursor_peer browser{room, "B", 0};
  browser.offer(4);
  room.flush();
  CHECK(room.shared() == 3);
  room.flush();
  CHECK(browser.drawn() == room.truth);
  CHECK(browser.last_schema == 4);
}

TEST_CASE("a subscriber with a viewport is encoded for alone, and only that one") {
  steady_room room{{.viewport = cursor::viewport_options{}}};
  cursor_peer culled{room, "C", 4};
  culled.look(0, 0);
  room.flush();
  room.flush();
  CHECK(room.shared() == 2);
  CHECK(culled.drawn() == room.truth);
}

TEST_CASE("a flush in several parts is shared too") {
  steady_room room{{.max_frame_bytes = 1}};
  room.hide("rich");
  room.flush();
  room.flush();
  CHECK(room.first.last_schema == 4);
}

}  // namespace cursor_service_sharing_test

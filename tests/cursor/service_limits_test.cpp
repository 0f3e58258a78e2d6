#include <roomwire/cursor/service.hpp>

#include <chrono>
#include <string>

#include "support/catch.hpp"
#include "support/cursor_room.hpp"
#include "support/slow_check.hpp"

namespace cursor_service_limits_test {

using namespace roomwire;
using namespace std::chrono_literals;
using support::cursor_peer;
using support::cursor_room;
using support::drawing;
using support::lines;

TEST_CASE("a placed key that returns out of view does not revive its old position") {
  cursor_room room{{.viewport = {{.padding = 0}}}};
  cursor_peer watcher{room, "W"};
  const auto place = [&](double x) {
    room.cursors.place("b", "bot", {}, json::object{}.add("x", x).add("y", 0)).value();
  };
  place(50);
  room.run_until(100);

  // It misses the remove. The next catalog hides the position, but the client keeps it.
  watcher.ask("unsubscribe", "b");
  room.cursors.erase("b", "bot");
  watcher.ask("cursor-snapshot", "b");
  watcher.look(0, 0);
  room.run_until(200);
  place(5000);
  room.run_until(300);
  CHECK(watcher.drawn() == drawing{{"bot", "5000,0"}});
}

TEST_CASE("a position from a flush that was cut short is not left as a ghost") {
  cursor_room room{{.viewport = {{.padding = 0}}, .max_frame_bytes = 1}, {.max_backpressure = 0}};
  cursor_peer watcher{room, "W"};
  long long ms = 0;
  const auto flush_both_at = [&](double x) {
    for (const char* const key : {"a", "b"}) {
      room.cursors.place("b", key, {}, json::object{}.add("x", x).add("y", 0)).value();
    }
    room.run_until(ms += 100);
  };
  flush_both_at(5000);
  watcher.look(0, 0);
  room.run_until(ms += 100);
  watcher.socket.stall();
  for (const double x : {50, 6000, 7000}) flush_both_at(x);
  watcher.drain();
  for (const auto& [key, at] : watcher.drawn()) CHECK(at != "50,0");
  CHECK(watcher.drawn().size() == 2);
}

TEST_CASE("a dropped remove leaves the key's schema 4 tracks for its other room") {
  cursor_room room{{.throttle = 0ms, .topic_throttle = 0ms}};
  cursor_peer watcher{room, "W", 4};
  watcher.ask("cursor-snapshot", "c");
  for (const char* const topic : {"b", "c"}) {
    room.cursors.place(topic, "k", {}, json::literal(R"({"x":1,"y":1})")).value();
  }
  watcher.socket.on_send([](const testing::recorded_message&) { return false; });
  room.cursors.erase("b", "k");
  watcher.socket.on_send({});
  room.cursors.place("c", "k", {}, json::literal(R"({"x":2,"y":3})")).value();
  CHECK(watcher.drawn("c") == drawing{{"k", "2,3"}});
}

TEST_CASE("a flush over 1 MiB arrives whole, culled or not") {
  const bool is_culled = GENERATE(false, true);
  cursor_room room{{.viewport = cursor::viewport_options{}}};
  cursor_peer watcher{room, "W"};
  if (is_culled) watcher.look(0, 0);
  constexpr int movers = 140;
  const auto place_all = [&](json::view data) {
    for (int i = 0; i < movers; ++i) {
      room.cursors.place("b", "k" + std::to_string(i), {}, data).value();
    }
  };
  place_all(json::literal(R"({"x":1,"y":1})"));
  room.run_until(100);
  static_cast<void>(watcher.events());

  const auto data = json::object{}.add("x", 2).add("y", 2).add("note", std::string(8000, 'n'));
  place_all(data);
  room.run_until(200);
  CHECK(watcher.events().size() == 2);
  CHECK(watcher.largest <= max_message_bytes);
  const drawing drawn = watcher.drawn();
  CHECK(drawn.size() == movers);
  for (const auto& [key, value] : drawn) REQUIRE(value == data.str());
}

TEST_CASE("a flood of moves costs one position, the last") {
  cursor_room room{{.throttle = 0ms}};
  cursor_peer ann{room, "Ann"};
  for (int x = 1; x <= 500; ++x) ann.move(x, 0);
  room.run_until(100);
  CHECK(ann.events() == lines{R"(join 1="Ann")", "update 1@500,0"});
}

TEST_CASE("a bad rect is counted, and the last good one stands") {
  const std::string rect =
      GENERATE(as<std::string>{}, "null", "[0,0,9,9]", R"({"x":0,"y":0,"w":9})",
               R"({"x":0,"y":0,"w":0,"h":9})", R"({"x":0,"y":0,"w":9,"h":-9})",
               R"({"x":"0","y":0,"w":9,"h":9})", R"({"x":1e999,"y":0,"w":9,"h":9})",
               R"({"x":0,"y":0,"w":9,"h":9,"zoom":0})");
  CAPTURE(rect);
  cursor_room room{{.viewport = cursor::viewport_options{}}};
  cursor_peer watcher{room, "W"};
  watcher.look(1, 2, 3, 4);
  watcher.say(R"({"type":"cursor-viewport","topic":"b","rect":)" + rect + '}');
  CHECK(room.cursors.stats().invalid_rects == 1);
  CHECK(room.cursors.viewport(watcher.id, "b") == cursor::rect{1, 2, 3, 4});
  CHECK(room.hub.is_open(watcher.id));
}

TEST_CASE("a move past binary32 goes as JSON, and leaves the dictionary and tracks as they were") {
  const int schema = GENERATE(2, 4);
  const auto last_frame = [schema](bool has_far_move) {
    cursor_room room;
    cursor_peer ann{room, "Ann", schema};
    ann.move(1, 1);
    room.run_until(100);
    static_cast<void>(ann.events());
    if (has_far_move) {
      ann.move(1e39, 0);
      room.run_until(150);
      CHECK(ann.events() == lines{R"(update 1@{"x":1e+39,"y":0})"});
      CHECK(ann.last_schema == 0);
    }
    room.run_until(200);
    ann.move(2, 2);
    room.run_until(300);
    return std::string{decode_frame(ann.heard().at(0)).value().payload};
  };
  CHECK(last_frame(true) == last_frame(false));
}

TEST_CASE("written continues, queued pauses at the cap, and dropped is sent again") {
  cursor_room room{{.throttle = 0ms, .topic_throttle = 0ms, .backpressure = {{1}}}};
  cursor_peer ann{room, "Ann"};
  cursor_peer watcher{room, "W"};
  ann.move(1, 0);
  ann.move(2, 0);
  CHECK(watcher.events() == lines{R"(join 1="Ann")", "update 1@1,0", "update 1@2,0"});

  watcher.socket.stall();
  for (const int x : {3, 4, 5}) ann.move(x, 0);
  watcher.drain();
  CHECK(watcher.events() == lines{"update 1@3,0", "update 1@5,0"});

  watcher.socket.on_send([](const testing::recorded_message&) { return false; });
  ann.move(6, 0);
  CHECK(watcher.events().empty());
  watcher.socket.on_send({});
  watcher.drain();
  CHECK(watcher.events() == lines{"update 1@6,0"});
}

TEST_CASE("approving a snapshot after its connection has closed is a counted no-op") {
  cursor_room room;
  support::slow_check check{room.hub};
  cursor_peer ann{room, "Ann"};
  ann.move(1, 1);
  ann.close();
  const auto stale_before = room.hub.stats().stale_calls;
  room.hub.resolve(check.tickets.back(), true);
  CHECK(room.hub.stats().stale_calls == stale_before + 1);
  CHECK(room.hub.stats().topics == 0);
  CHECK(room.cursors.list("b").empty());
}

TEST_CASE("the remaining caps are refused by name at 0") {
  CHECK(
      std::string{cursor::validate(cursor::options{.max_cursors_per_topic = 0}).error().message} ==
      "max_cursors_per_topic must be above 0");
  CHECK(std::string{
            cursor::validate(cursor::options{.max_topics_per_connection = 0}).error().message} ==
        "max_topics_per_connection must be above 0");
}

}  // namespace cursor_service_limits_test

#include <roomwire/cursor/service.hpp>

#include <chrono>
#include <string>

#include "support/catch.hpp"
#include "support/cursor_room.hpp"

namespace cursor_service_repair_test {

using namespace roomwire;
using namespace std::chrono_literals;
using support::cursor_peer;
using support::cursor_room;
using support::drawing;
using support::lines;
using testing::recorded_message;

void place(cursor_room& room, const std::string& key, int x, json::view user = {}) {
  room.cursors.place("b", key, user, json::object{}.add("x", x).add("y", 0)).value();
}

TEST_CASE("a skipped subscriber gets what changed as soon as it drains") {
  const int schema = GENERATE(0, 2, 4);
  cursor_room room{{.backpressure = {{.max_buffered_bytes = 1}}}};
  cursor_peer watcher{room, "W", schema};
  for (const char* key : {"rests", "moves", "leaves"}) place(room, key, 0);
  room.run_until(0);
  static_cast<void>(watcher.events());

  watcher.socket.stall();
  for (int x = 1; x <= 3; ++x) {
    place(room, "moves", x);
    room.run_until(100LL * x);
  }
  room.cursors.erase("b", "leaves");
  place(room, "comes", 7);
  place(room, "passes", 8);
  room.run_until(400);
  room.cursors.erase("b", "passes");
  CHECK(room.cursors.stats().bp_skips == 3);

  watcher.drain();
  CHECK(watcher.events() ==
        lines{"update moves@1,0", "remove leaves", "join comes=null", "bulk moves@3,0 comes@7,0"});
  CHECK(watcher.last_schema == schema);
}

TEST_CASE("whichever frame is dropped, the rest decode and stay binary") {
  const int schema = GENERATE(2, 3, 4);
  const bool two_rooms = GENERATE(false, true);
  for (int doomed = 0; doomed < 16; ++doomed) {
    CAPTURE(schema, two_rooms, doomed);
    cursor_room room;
    cursor_peer watcher{room, "W", schema, two_rooms ? "c" : ""};
    int count = 0;
    watcher.socket.on_send([&](const recorded_message&) { return count++ != doomed; });
    place(room, "a", 1);
    watcher.ask("cursor-snapshot", "b");
    for (int x = 2; x < 8; ++x) {
      place(room, "a", x * x);
      place(room, x % 2 == 0 ? "even" : "odd", x);
      room.cursors.erase("b", x % 2 == 0 ? "odd" : "even");
      room.run_until(100LL * x);
    }
    REQUIRE(count > doomed);
    watcher.drain();
    CHECK(watcher.drawn() == drawing{{"a", "49,0"}, {"odd", "7,0"}});
    CHECK(watcher.last_schema == schema);
    CHECK(watcher.last_time == (schema > 2 ? std::optional<std::int64_t>{600} : std::nullopt));
  }
}

TEST_CASE("a subscriber that never drains costs the cap and one flush, however many moves") {
  const bool by_hub = GENERATE(false, true);
  constexpr std::size_t cap = 1000;
  cursor::options options{.topic_throttle = 0ms};
  if (!by_hub) options.backpressure = {cap};
  cursor_room room{options, by_hub ? hub_options{.max_backpressure = cap} : hub_options{}};
  cursor_peer watcher{room, "W"};
  watcher.socket.stall();
  for (int x = 0; x < 20'000; ++x) {
    place(room, "k" + std::to_string(x % 10), x);
    if (x % 7 == 0) room.cursors.erase("b", "k0");
  }
  CHECK(watcher.socket.buffered_amount() <= cap + 20);
  watcher.socket.resume();
  static_cast<void>(watcher.events());
  watcher.drain();
  CHECK(watcher.events().size() <= 3);
  CHECK(watcher.drawn().at("k9") == "19999,0");
}

TEST_CASE("sending to the first subscriber may close it and the second") {
  cursor_room room;
  cursor_peer first{room, "1"};
  cursor_peer second{room, "2"};
  cursor_peer third{room, "3"};
  first.move(1, 1);
  for (cursor_peer* const each : {&first, &second, &third}) static_cast<void>(each->events());
  first.socket.on_send([&](const recorded_message&) {
    first.close();
    second.close();
    third.move(2, 2);
    return true;
  });
  room.run_until(0);
  CHECK(second.heard().empty());
  CHECK(third.events() == lines{"update 1@1,1", "remove 1", R"(join 3="3")"});
}

TEST_CASE("nothing more is sent of a room that is revoked in the middle of a flush") {
  cursor_room room;
  cursor_peer first{room, "1"};
  cursor_peer second{room, "2"};
  first.move(1, 1);
  static_cast<void>(second.events());
  first.socket.on_send([&](const recorded_message&) {
    room.hub.revoke(second.id, "b");
    return true;
  });
  room.run_until(100);
  CHECK(second.heard().empty());
  first.socket.on_send({});
}

TEST_CASE("a catalog and a bulk over 1 MiB arrive whole, paced by drain") {
  const int schema = GENERATE(0, 2);
  cursor_room room;
  const json::text filler = json::to_text(std::string(8000, 'x'));
  for (int i = 0; i < 300; ++i) {
    room.cursors.place("b", "k" + std::to_string(i), filler, filler).value();
  }
  cursor_peer watcher{room, "W", schema, ""};
  watcher.socket.stall();
  watcher.ask("cursor-snapshot", "b");
  room.cursors.erase("b", "k0");
  room.cursors.erase("b", "k299");
  place(room, "late", 1);
  room.run_until(0);
  while (watcher.socket.buffered_amount() > 0) {
    CHECK(watcher.socket.buffered_amount() <= 2 * max_message_bytes);
    watcher.socket.release(1000);
    room.hub.drained(watcher.id);
  }
  const drawing drawn = watcher.drawn();
  CHECK(drawn.size() == 299);
  CHECK(drawn.at("k298") == filler.str());
  CHECK(drawn.at("late") == "1,0");
  CHECK(watcher.largest <= max_message_bytes);
  CHECK(watcher.largest > max_message_bytes - 10'000);
}

TEST_CASE("a cursor that two split catalogs in a row omit is sent again") {
  cursor_room room{{.max_frame_bytes = 160}};
  const auto user = [](char letter) { return json::to_text(std::string(40, letter)); };
  place(room, "a", 1, user('a'));
  place(room, "b", 2, user('b'));
  room.run_until(100);
  cursor_peer watcher{room, "W", 0};

  // A watcher that misses a new user gets a catalog, and here misses the join after that too.
  watcher.socket.on_send(
      [](const recorded_message& out) { return out.bytes.find(R"("join")") == std::string::npos; });
  for (const char letter : {'x', 'y'}) {
    room.cursors.set_user("b", "a", user(letter)).value();
    room.run_until(letter * 100);
    watcher.drain();
    CHECK(watcher.events() == lines{"catalog a=" + std::string{user(letter).str()}});
  }
  watcher.socket.on_send({});
  watcher.drain();
  CHECK(watcher.events() == lines{"join b=" + std::string{user('b').str()}, "update b@2,0"});
}

TEST_CASE("each part of a split broadcast takes its own seq") {
  cursor_room room{{.max_frame_bytes = 160}};
  cursor_peer watcher{room, "W"};
  for (const char* key : {"a", "b", "c"}) place(room, key, 1);
  static_cast<void>(watcher.events());
  room.run_until(0);
  CHECK(watcher.events() == lines{"bulk a@1,0 b@1,0", "update c@1,0"});
  CHECK(watcher.last_seq == 5);
}

TEST_CASE("a room past the last id sends further keys inline") {
  cursor_room room;
  for (std::size_t i = 0; i < cursor::max_ids + 2; ++i) place(room, "k" + std::to_string(i), 1);
  room.run_until(0);
  cursor_peer watcher{room, "W", 4};
  place(room, "k65535", 2);
  place(room, "k65537", 3);
  room.cursors.erase("b", "k65536");
  room.run_until(100);
  CHECK(watcher.events() == lines{"remove k65536", "bulk k65535@2,0 k65537@3,0"});
  // The decoder would need more tracks than a connection is given.
  CHECK(watcher.last_schema == 3);
}

}  // namespace cursor_service_repair_test

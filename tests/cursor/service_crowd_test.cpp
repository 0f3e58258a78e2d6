// What crowds and greedy clients cost the others, counted in messages on virtual time.

#include <roomwire/cursor/service.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <deque>
#include <string>

#include "support/catch.hpp"
#include "support/counting_peer.hpp"
#include "support/cursor_room.hpp"

namespace cursor_service_crowd_test {

using namespace roomwire;
using namespace std::chrono_literals;
using support::counting_peer;
using support::cursor_peer;
using support::cursor_room;
using support::drawing;
using support::lines;

void place(cursor_room& room, int number, double x, std::string_view topic = "b") {
  const auto data = json::object{}.add("x", x).add("y", number);
  room.cursors.place(topic, "k" + std::to_string(number), {}, data).value();
}

void erase(cursor_room& room, int number) { room.cursors.erase("b", "k" + std::to_string(number)); }

drawing truth_of(const cursor_room& room) {
  drawing all;
  for (const auto& each : room.cursors.list("b")) {
    const json::view data = each.data;
    all[each.key] = std::string{data["x"].str()} + ',' + std::string{data["y"].str()};
  }
  return all;
}

void add_watchers(cursor_room& room, std::deque<counting_peer>& crowd, std::size_t count) {
  while (crowd.size() < count) crowd.emplace_back(room.hub).ask("cursor-snapshot", "b");
}

std::size_t count_of(const lines& events, std::string_view name) {
  return static_cast<std::size_t>(std::count_if(
      events.begin(), events.end(), [&](const std::string& it) { return it.starts_with(name); }));
}

TEST_CASE("a crowd that arrives together costs each of them few messages") {
  const auto [schema, storm_ms] = GENERATE(table<int, int>({{0, 0}, {2, 1000}, {4, 4000}}));
  const bool takes_batch = GENERATE(false, true);
  constexpr int crowd_size = 300;
  cursor_room room;
  cursor_peer first{room, "First", 0, ""};
  first.say(cursor_peer::hello_for(schema, takes_batch));
  first.ask("cursor-snapshot", "b");
  std::deque<counting_peer> crowd;
  for (int i = 0; i < crowd_size; ++i) {
    room.run_until(i * storm_ms / crowd_size);
    counting_peer& newcomer = crowd.emplace_back(room.hub);
    newcomer.say(cursor_peer::hello_for(schema, takes_batch));
    newcomer.ask("cursor-snapshot", "b");
    newcomer.say(R"({"type":"cursor","topic":"b","data":{"x":1,"y":2}})");
  }
  room.run_until(storm_ms + 1016);
  CHECK(first.drawn().size() == crowd_size);
  CHECK(first.messages <= 60);
  for (const counting_peer& each : crowd) REQUIRE(each.messages <= 60);
  CHECK(room.cursors.stats().shared_subscribers == crowd_size + 1);
}

TEST_CASE(
    "a crowd that leaves together is one batch, or one catalog for a client without batches") {
  const int schema = GENERATE(0, 1, 3, 4);
  const bool takes_batch = GENERATE(false, true);
  cursor_room room;
  cursor_peer stays{room, "S", 0, ""};
  stays.say(cursor_peer::hello_for(schema, takes_batch));
  stays.ask("cursor-snapshot", "b");
  std::deque<counting_peer> crowd;
  add_watchers(room, crowd, 300);
  for (counting_peer& each : crowd)
    each.say(R"({"type":"cursor","topic":"b","data":{"x":1,"y":2}})");
  room.run_until(5000);
  static_cast<void>(stays.events());

  const std::size_t before = stays.messages;
  while (crowd.size() > 150) crowd.pop_back();
  room.run_until(6000);
  const lines events = stays.events();
  CHECK(stays.messages - before == 3);
  CHECK(count_of(events, "remove") == (takes_batch ? 150 : 2));
  CHECK(count_of(events, "catalog") == (takes_batch ? 0 : 1));
  CHECK(stays.drawn() == truth_of(room));
  CHECK(room.cursors.stats().shared_subscribers == 151);
}

TEST_CASE("users that no catalog can hold still come in a few batches, and their ids are bound") {
  const int schema = GENERATE(0, 2, 4);
  cursor_room room{{.viewport = cursor::viewport_options{}, .max_frame_bytes = 20'000}};
  const json::text user = json::to_text(std::string(200, 'u'));
  const auto place_all = [&](json::view odd_data, int x) {
    for (int i = 0; i < 300; ++i) {
      const auto plain = json::object{}.add("x", x).add("y", i);
      room.cursors
          .place("b", "k" + std::to_string(i), user, i % 2 == 1 ? odd_data : json::view{plain})
          .value();
    }
  };
  const auto watch = [&](cursor_peer& who) {
    who.say(cursor_peer::hello_for(schema, true));
    who.ask("cursor-snapshot", "b");
  };
  cursor_peer early{room, "E", 0, ""};
  cursor_peer late{room, "L", 0, ""};
  watch(early);
  if (GENERATE(false, true)) early.look(0, 0, 1000, 1000);
  place_all(json::literal("null"), 9000);
  room.run_until(100);
  watch(late);
  erase(room, 299);
  room.run_until(200);
  place_all(json::literal(R"({"x":1,"y":1})"), 5);
  room.run_until(300);
  CHECK(early.drawn() == truth_of(room));
  CHECK(late.drawn() == truth_of(room));
  CHECK(early.messages < 64 + 25);
  CHECK(late.messages < 20);
}

TEST_CASE(
    "a pan binds the id of a cursor that a snapshot showed with rich data ahead of its flush") {
  cursor_room room{{.throttle = 1s, .viewport = {{.padding = 0}}, .max_frame_bytes = 200}};
  for (int i = 0; i < 20; ++i) place(room, i, 1);
  cursor_peer ann{room, "Ann"};
  ann.move(500, 500);
  room.run_until(100);
  ann.move("null");
  cursor_peer watcher{room, "W", 0, ""};
  watcher.say(cursor_peer::hello_for(2, true));
  watcher.ask("cursor-snapshot", "b");
  watcher.look(0, 0);
  room.run_until(200);
  watcher.look(450, 450);
  room.run_until(300);
  CHECK(watcher.drawn().at("1") == "500,500");
}

TEST_CASE(
    "a pan in a still room is answered, though its connection leaves another room meanwhile") {
  cursor_room room{{.viewport = {{.padding = 0}}}};
  cursor_peer ann{room, "Ann"};
  cursor_peer watcher{room, "W"};
  watcher.ask("cursor-snapshot", "elsewhere");
  watcher.look(0, 0);
  room.run_until(100);
  ann.move(500, 500);
  room.run_until(200);
  watcher.look(450, 450);
  watcher.ask("unsubscribe", "elsewhere");
  room.run_until(300);
  CHECK(watcher.drawn() == drawing{{"1", "500,500"}});
}

TEST_CASE("steady churn costs a client that takes batches no catalog") {
  cursor_room room;
  for (int i = 0; i < 200; ++i) place(room, i, 1);
  cursor_peer watcher{room, "W", 0, ""};
  watcher.say(cursor_peer::hello_for(4, true));
  watcher.ask("cursor-snapshot", "b");
  std::deque<counting_peer> crowd;
  add_watchers(room, crowd, 200);
  static_cast<void>(watcher.events());
  for (int i = 0; i < 200; ++i) {
    erase(room, i);
    place(room, 200 + i, 1);
    room.run_until(20LL * i);
  }
  room.run_until(6000);
  CHECK(count_of(watcher.events(), "catalog") == 0);
  CHECK(watcher.drawn() == truth_of(room));
}

TEST_CASE("hopping through a second room costs no more catalogs than asking for them") {
  cursor_room room;
  place(room, 0, 1);
  cursor_peer greedy{room, "G"};
  std::size_t catalogs = 0;
  for (int i = 0; i < 100; ++i) {
    greedy.ask("cursor-snapshot", "elsewhere");
    greedy.ask("unsubscribe", "elsewhere");
    room.run_until(i);
    greedy.drain();
    catalogs += count_of(greedy.events(), "catalog k0");
  }
  CHECK(catalogs == 1);
}

TEST_CASE("keys that left together and come back are right in schema 4") {
  const bool takes_batch = GENERATE(false, true);
  const bool is_culled = GENERATE(false, true);
  cursor_room room{{.viewport = cursor::viewport_options{}}};
  cursor_peer watcher{room, "W", 0, ""};
  watcher.say(cursor_peer::hello_for(4, takes_batch));
  watcher.ask("cursor-snapshot", "b");
  if (is_culled) watcher.look(0, 0);
  for (int round = 1; round <= 3; ++round) {
    for (int step = 0; step < 3; ++step) {
      for (int i = 0; i < 90; ++i) place(room, i, round * step * 1.5);
      room.run_until((1000LL * round) + (100LL * step));
      CHECK(watcher.drawn() == truth_of(room));
    }
    for (int i = 0; i < 90; ++i) erase(room, i);
    room.run_until((1000LL * round) + 500);
    CHECK(watcher.drawn().empty());
  }
  place(room, 0, 1);
  room.run_until(5000);
  CHECK(watcher.drawn() == truth_of(room));
  CHECK(watcher.last_schema == 4);
}

TEST_CASE("tracks that are left behind are bounded, and then the connection goes on in schema 3") {
  cursor_room room;
  cursor_peer watcher{room, "W", 4};
  for (int round = 0; round < 6; ++round) {
    for (int i = 0; i < 1000; ++i) place(room, (round * 1000) + i, 1);
    room.run_until((1000LL * round) + 100);
    CHECK(watcher.drawn().size() == 1000);
    if (round < 4) CHECK(watcher.last_schema == 4);
    for (int i = 0; i < 1000; ++i) erase(room, (round * 1000) + i);
    room.run_until((1000LL * round) + 500);
  }
  place(room, 0, 2);
  room.run_until(7000);
  CHECK(watcher.drawn() == drawing{{"k0", "2,0"}});
  CHECK(watcher.last_schema == 3);
  CHECK(room.cursors.stats().shared_subscribers == 1);
}

TEST_CASE("a subscriber that stalls through a storm catches up in a few messages") {
  const bool takes_batch = GENERATE(false, true);
  cursor_room room{{.backpressure = {{1}}}};
  cursor_peer watcher{room, "W", 0, ""};
  watcher.say(cursor_peer::hello_for(4, takes_batch));
  watcher.ask("cursor-snapshot", "b");
  for (int i = 0; i < 100; ++i) place(room, i, 1);
  room.run_until(1000);
  static_cast<void>(watcher.events());

  const std::size_t before = watcher.messages;
  watcher.socket.stall();
  for (int i = 0; i < 100; ++i) {
    erase(room, i);
    place(room, 100 + i, 2);
    room.run_until(1000 + (100LL * i));
  }
  watcher.drain();
  CHECK(watcher.drawn() == truth_of(room));
  CHECK(watcher.messages - before == (takes_batch ? 4 : 3));
}

TEST_CASE("a client that keeps leaving and coming back costs a watcher few messages") {
  cursor_room room;
  std::deque<counting_peer> crowd;
  add_watchers(room, crowd, 200);
  cursor_peer greedy{room, "G", 2, ""};
  const std::size_t before = crowd[0].messages;
  for (int i = 0; i < 100; ++i) {
    greedy.ask("cursor-snapshot", "b");
    greedy.move(i, i);
    greedy.ask("unsubscribe", "b");
    room.run_until(i);
  }
  greedy.ask("cursor-snapshot", "b");
  room.run_until(2000);
  CHECK(crowd[0].messages - before == 2);
  CHECK(count_of(greedy.events(), "you") == 6);
  CHECK(room.hub.is_subscribed(greedy.id, "__cursor:b"));
}

TEST_CASE("a client that opens many rooms at once gets every snapshot at once") {
  cursor_room room;
  cursor_peer ann{room, "Ann", 2, ""};
  for (int i = 0; i < 50; ++i) ann.ask("cursor-snapshot", "room" + std::to_string(i));
  CHECK(count_of(ann.events(), "you") == 50);
}

TEST_CASE("joins that keep coming slowly are each announced at once") {
  cursor_room room;
  cursor_peer watcher{room, "W"};
  for (int i = 0; i < 40; ++i) {
    place(room, i, 1);
    REQUIRE(count_of(watcher.events(), "join") == 1);
    room.run_until(100LL * (i + 1));
  }
}

TEST_CASE("the host sees a join or a leave at once, though it has not been announced") {
  cursor_room room;
  cursor_peer watcher{room, "W"};
  for (int i = 0; i < 80; ++i) place(room, i, 1);
  place(room, 79, 5);
  erase(room, 0);
  erase(room, 78);
  CHECK(count_of(watcher.events(), "join") == 64);
  const auto all = room.cursors.list("b");
  REQUIRE(all.size() == 78);
  CHECK(all.front().key == "k1");
  CHECK(all.back().data.str() == R"({"x":5,"y":79})");
  CHECK(room.cursors.stats().cursors == 78);
  room.run_until(32);
  CHECK(watcher.drawn() == truth_of(room));
}

TEST_CASE("cursor data counts against the connection's budget, in all its topics") {
  cursor_room room{{}, {.max_connection_memory = 200'000}};
  cursor_peer ann{room, "Ann", 0, ""};
  cursor_peer bo{room, "Bo"};
  const std::string large = '"' + std::string(8000, 'x') + '"';
  for (int i = 0; i < 10; ++i) {
    ann.ask("cursor-snapshot", "room" + std::to_string(i));
    ann.move(large, "room" + std::to_string(i));
  }
  bo.move(large);
  CHECK(room.cursors.list("room1").size() == 1);
  CHECK(room.cursors.list("room4").empty());
  CHECK(room.cursors.list("b").size() == 1);
  const lines heard = ann.heard();
  CHECK(count_of(heard, R"({"type":"error","code":"MEMORY_BUDGET_EXCEEDED")") == 1);
  ann.close();
  bo.close();
  CHECK(room.hub.stats().charged_bytes == 0);
}

}  // namespace cursor_service_crowd_test

#include <roomwire/cursor/service.hpp>

#include <chrono>
#include <limits>
#include <stdexcept>
#include <string>

#include "support/catch.hpp"
#include "support/cursor_room.hpp"
#include "support/slow_check.hpp"

namespace cursor_service_test {

using namespace roomwire;
using namespace std::chrono_literals;
using support::cursor_peer;
using support::cursor_room;
using support::drawing;
using support::lines;

TEST_CASE("a JSON client's cursor frames are exact") {
  cursor_room room;
  room.hub.set_wall_time(wall_time{1720094400000ms});
  cursor_peer ann{room, "Ann", 0, ""};
  ann.ask("cursor-snapshot", "b");
  ann.move(R"({"y":2.50,"x":1})");
  room.run_until(0);
  CHECK(
      ann.heard() ==
      lines{
          R"({"topic":"__cursor:b","event":"time","data":{"t":1720094400000}})",
          R"({"topic":"__cursor:b","event":"you","data":{"key":"1"}})",
          R"({"topic":"__cursor:b","event":"catalog","data":[]})",
          R"({"topic":"__cursor:b","event":"bulk","data":[]})",
          R"({"topic":"__cursor:b","event":"join","data":{"key":"1","user":"Ann"},"seq":1})",
          R"({"topic":"__cursor:b","event":"update","data":{"key":"1","data":{"y":2.50,"x":1}},"seq":2})"});
}

TEST_CASE("a warm schema 2 update is fourteen bytes") {
  cursor_room room;
  cursor_peer ann{room, "Ann"};
  ann.move(100.5, 200.25);
  room.run_until(0);
  CHECK(ann.heard().back() ==
        std::string{"\x03\x02\x01\x02\x01\x02\x42\xc9\0\0\x43\x48\x40\0", 14});
}

TEST_CASE("every form of the wire carries the same life of a cursor") {
  const int schema = GENERATE(0, 1, 2, 3, 4);
  cursor_room room;
  cursor_peer ann{room, "Ann"};
  ann.move(1, 2);
  room.run_until(0);

  cursor_peer watcher{room, "W", schema, ""};
  watcher.ask("cursor-snapshot", "b");
  CHECK(watcher.events() == lines{"time", "you 2", R"(catalog 1="Ann")", "bulk 1@1,2"});
  CHECK(watcher.last_seq == 0);

  cursor_peer bo{room, "Bo"};
  bo.move(3, 4);
  room.run_until(10);
  ann.move(5.5, 6);
  room.run_until(40);
  CHECK(watcher.events() == lines{R"(join 3="Bo")", "update 3@3,4", "update 1@5.5,6"});
  ann.move(7, 8);
  bo.move(9, 10);
  room.run_until(60);
  CHECK(watcher.events() == lines{"bulk 1@7,8 3@9,10"});
  CHECK(watcher.last_schema == schema);
  CHECK(watcher.last_time == (schema >= 3 ? std::optional<std::int64_t>{48} : std::nullopt));

  ann.close();
  CHECK(watcher.events() == lines{"remove 1"});
  CHECK(watcher.drawn() == drawing{{"3", "9,10"}});
}

TEST_CASE("no cursor frame asks for compression, in any form") {
  cursor_room room;
  cursor_peer ann{room, "Ann", GENERATE(0, 1, 2, 3, 4), ""};
  ann.ask("cursor-snapshot", "b");
  ann.move(1, 2);
  room.run_until(20);
  ann.move(R"({"x":3,"y":4,"tool":"pen"})");
  room.run_until(40);
  const auto sent = ann.socket.take();
  REQUIRE(sent.size() >= 7);
  for (const auto& each : sent) CHECK_FALSE(each.compress);
}

TEST_CASE("the schema is the highest that the client and the options allow") {
  const auto [options, offered, served] = GENERATE(table<cursor::options, int, int>({
      {{}, 4, 4},
      {{.binary = false}, 4, 0},
      {{.dictionary = false}, 4, 1},
      {{.max_schema = cursor::schema::dictionary}, 4, 2},
      {{.max_schema = cursor::schema::stamped}, 1, 1},
  }));
  cursor_room room{options};
  cursor_peer ann{room, "Ann", offered};
  CHECK(ann.last_schema == served);
}

TEST_CASE("a schema needs every lower token, and is settled by the first binary frame") {
  cursor_room room;
  cursor_peer ann{room, "Ann", 0};
  ann.hello({"cursor.protocol:3"});
  ann.move(1, 1);
  room.run_until(0);
  CHECK(ann.drawn().size() == 1);
  CHECK(ann.last_schema == 0);

  ann.hello({"cursor.protocol:2", "cursor.protocol:3", "cursor.protocol:5"});
  ann.move(2, 2);
  room.run_until(20);
  CHECK(ann.events() == lines{R"(catalog 1="Ann")", "update 1@2,2"});
  CHECK(ann.last_schema == 2);

  ann.hello({});
  ann.move(3, 3);
  room.run_until(40);
  CHECK(ann.events() == lines{"update 1@3,3"});
  CHECK(ann.last_schema == 2);
}

TEST_CASE("a client in two rooms keeps their ids and tracks apart") {
  const int schema = GENERATE(1, 2, 3, 4);
  cursor_room room;
  cursor_peer ann{room, "Ann"};
  cursor_peer bo{room, "Bo", 2, "c"};
  cursor_peer both{room, "W", schema};
  ann.move(1, 1);
  room.run_until(0);
  both.ask("cursor-snapshot", "c");
  ann.ask("cursor-snapshot", "c");
  bo.move(2, 2, "c");
  ann.move(3, 3, "c");
  ann.move(4, 4);
  room.run_until(100);
  CHECK(both.drawn("b") == drawing{{"1", "4,4"}});
  CHECK(both.drawn("c") == drawing{{"1", "3,3"}, {"2", "2,2"}});

  ann.ask("unsubscribe", "b");
  ann.move(5, 5, "c");
  room.run_until(200);
  CHECK(both.drawn("b").empty());
  both.ask("unsubscribe", "b");
  bo.move(6, 6, "c");
  room.run_until(300);
  CHECK(both.drawn("c") == drawing{{"1", "5,5"}, {"2", "6,6"}});
  CHECK(both.last_schema == schema);
}

TEST_CASE("warm subscribers share one body") {
  cursor_room room;
  std::array<support::body_keeper, 2> sockets;
  for (support::body_keeper& socket : sockets) {
    const connection_id id = room.hub.opened(socket, "W");
    room.hub.received(id, message_kind::text,
                      R"({"type":"hello","caps":["cursor.protocol:2","cursor.protocol:3"]})");
    REQUIRE(room.cursors.snapshot(id, "b"));
    REQUIRE(room.cursors.move(id, "b", json::literal(R"({"x":1,"y":2})")));
  }
  room.run_until(0);
  CHECK(sockets[0].body.view().size() == 19);
  CHECK(static_cast<const void*>(sockets[0].body.view().data()) == sockets[1].body.view().data());
}

TEST_CASE("plain positions stay binary, and rich ones follow as JSON") {
  cursor_room room;
  cursor_peer ann{room, "Ann"};
  cursor_peer bo{room, "Bo"};
  cursor_peer cy{room, "Cy"};
  ann.move(R"({"x":1,"y":2,"tool":"pen"})");
  bo.move(3, 4);
  cy.move(R"({"x":1e39,"y":0})");
  static_cast<void>(bo.events());
  room.run_until(0);
  CHECK(bo.events() ==
        lines{"update 2@3,4", R"(bulk 1@{"x":1,"y":2,"tool":"pen"} 3@{"x":1e39,"y":0})"});
  CHECK(bo.last_seq == 5);
  cy.move(5, 6);
  room.run_until(20);
  CHECK(bo.events() == lines{"update 3@5,6"});
  CHECK(bo.last_schema == 2);
}

TEST_CASE("position stands in for absent data") {
  cursor_room room;
  cursor_peer ann{room, "Ann"};
  ann.say(R"({"type":"cursor","topic":"b","data":null,"position":{"x":1,"y":2}})");
  room.run_until(0);
  CHECK(ann.drawn() == drawing{{"1", "1,2"}});
}

TEST_CASE("list shows the latest values in the order of joining") {
  cursor_room room;
  cursor_peer ann{room, "Ann"};
  cursor_peer bo{room, "Bo"};
  bo.move(1, 1);
  ann.move(2, 2);
  bo.move(3, 3);
  const auto all = room.cursors.list("b");
  REQUIRE(all.size() == 2);
  CHECK(all[0].key == "2");
  CHECK(all[0].user.str() == R"("Bo")");
  CHECK(all[0].data.str() == R"({"x":3,"y":3})");
  CHECK(all[1].key == "1");
  CHECK(room.cursors.list("elsewhere").empty());
}

TEST_CASE("a cursor goes on unsubscribe, revoke, remove and close") {
  cursor_room room;
  cursor_peer watcher{room, "W"};
  cursor_peer ann{room, "Ann"};
  ann.move(1, 1);
  room.run_until(0);
  static_cast<void>(watcher.events());
  bool still_watching = false;
  SECTION("unsubscribe") { ann.ask("unsubscribe", "b"); }
  SECTION("unsubscribe from the channel") { ann.ask("unsubscribe", "__cursor:b"); }
  SECTION("revoke") { room.hub.revoke(ann.id, "b"); }
  SECTION("close") { room.hub.close(ann.id); }
  SECTION("remove") {
    room.cursors.remove(ann.id);
    still_watching = true;
  }
  CHECK(watcher.events() == lines{"remove 2"});
  CHECK(room.cursors.stats().active_topics_total == 0);
  static_cast<void>(ann.events());
  watcher.move(2, 2);
  CHECK(ann.events().size() == (still_watching ? 1U : 0U));
}

TEST_CASE("clear empties every board and keeps the totals") {
  cursor_room room{{.viewport = cursor::viewport_options{}}};
  cursor_peer ann{room, "Ann", 4};
  ann.look(0, 0);
  ann.move(1, 1);
  REQUIRE(room.cursors.place("c", "far:1", {}, json::literal("1")));
  room.run_until(0);
  ann.move(2, 2);
  room.cursors.clear();
  CHECK(ann.drawn().empty());
  CHECK(!room.hub.next_deadline());
  CHECK(!room.cursors.viewport(ann.id, "b"));
  CHECK(room.cursors.stats().flushes == 2);
  CHECK(room.cursors.stats().cursors == 0);
  CHECK(room.cursors.stats().viewports_reported == 0);

  ann.move(9000, 9000);
  room.run_until(100);
  CHECK(ann.drawn() == drawing{{"1", "9000,9000"}});
}

TEST_CASE("nothing is left when everyone has gone") {
  cursor_room room;
  {
    cursor_peer ann{room, "Ann"};
    ann.move(1, 1);
    ann.move(2, 2);
    CHECK(room.cursors.stats().dirty_topics_current == 1);
  }
  CHECK(room.hub.stats().topics == 0);
  CHECK(room.cursors.stats().dirty_topics_current == 0);
  CHECK(!room.hub.next_deadline());
}

TEST_CASE("bad moves are dropped and counted, and reach nobody") {
  cursor_room room{{.max_data_bytes = 200}};
  cursor_peer ann{room, "Ann"};
  ann.move(R"({"x":1e999,"y":0})");
  ann.move('"' + std::string(200, 'a') + '"');
  ann.move(std::string(65, '[') + std::string(65, ']'));
  ann.move(1, 1, "unwatched");
  cursor_peer long_name{room, std::string(200, 'n')};
  long_name.move(1, 1);
  room.run_until(100);
  CHECK(ann.events().empty());
  CHECK(room.cursors.stats().invalid_moves == 4);
  CHECK(room.cursors.stats().ignored_frames == 1);
  CHECK(room.cursors.move(ann.id, "b", json::literal(R"({"y":-1e999})")).error().code ==
        errc::not_finite);
  CHECK(room.cursors.move(ann.id, "__b", {}).error().code == errc::invalid_name);
  CHECK(room.cursors.move({}, "b", {}).error().code == errc::closed);
}

TEST_CASE("at a cap the newcomer is refused") {
  cursor::options options;
  std::string topic = "b";
  SECTION("connections") { options.max_connections = 1; }
  SECTION("cursors") { options.max_cursors_per_topic = 1; }
  SECTION("topics") {
    options.max_topics = 1;
    topic = "c";
  }
  cursor_room room{options};
  cursor_peer ann{room, "Ann"};
  cursor_peer bo{room, "Bo", 2, ""};
  ann.move(1, 1);
  const auto move = [&] { return room.cursors.move(bo.id, topic, json::literal("1")); };
  CHECK(move().error().code == errc::limit_reached);
  CHECK(room.cursors.stats().cap_refusals == 1);
  CHECK(room.cursors.list("b").size() == 1);
  ann.close();
  CHECK(move());
}

TEST_CASE("a connection's topics are capped, and one past max_topic_ids stays JSON") {
  cursor_room room{{.max_topics_per_connection = 2}, {.max_topic_ids = 1}};
  cursor_peer ann{room, "Ann"};
  ann.ask("cursor-snapshot", "c");
  CHECK(ann.events().size() == 4);
  CHECK(ann.last_schema == 0);
  ann.ask("cursor-snapshot", "d");
  CHECK(ann.events().empty());
  CHECK(room.cursors.stats().cap_refusals == 1);
}

TEST_CASE("invalid cursor options are refused by name") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const auto [options, name] = GENERATE(table<cursor::options, std::string>({
      {{.throttle = -1ms}, "throttle"},
      {{.topic_throttle = duration::max()}, "topic_throttle"},
      {{.min_move = nan}, "min_move"},
      {{.viewport = {{.padding = -1}}}, "viewport.padding"},
      {{.viewport = {{.cell = 0}}}, "viewport.cell"},
      {{.backpressure = {{.max_buffered_bytes = 0}}}, "backpressure.max_buffered_bytes"},
      {{.max_schema = cursor::schema{5}}, "max_schema"},
      {{.key_prefix = "\""}, "key_prefix"},
      {{.max_data_bytes = 0}, "max_data_bytes"},
      {{.max_frame_bytes = 2'000'000}, "max_frame_bytes"},
      {{.max_connections = 0}, "max_connections"},
      {{.max_topics = 0}, "max_topics"},
  }));
  CHECK(std::string{validate(options).error().message}.starts_with(name + " must"));
  CHECK_THROWS_AS(cursor_room{options}, failure);
}

TEST_CASE("watching and writing are checked apart") {
  cursor_room room;
  int writes_asked = 0;
  room.hub.authorise([&](const access_request& asked, const std::string& name) {
    writes_asked += asked.wants == access::write ? 1 : 0;
    return asked.wants == access::watch ? name != "Stranger" : name == "Ann";
  });
  cursor_peer stranger{room, "Stranger", 2, ""};
  cursor_peer reader{room, "Reader"};
  cursor_peer ann{room, "Ann"};
  stranger.ask("cursor-snapshot", "b");
  reader.ask("cursor-snapshot", "__presence:b");
  for (cursor_peer* const each : {&stranger, &reader, &ann, &reader, &ann}) each->move(1, 1);
  room.run_until(100);
  CHECK(stranger.heard().empty());
  CHECK(reader.drawn() == drawing{{"2", "1,1"}});
  CHECK(writes_asked == 2);
}

TEST_CASE("the latest move and rect wait for a check that is answered later") {
  cursor_room room;
  support::slow_check check{room.hub};
  cursor_peer ann{room, "Ann"};
  ann.ask("cursor-snapshot", "b");
  ann.move(1, 1);
  ann.look(5, 5);
  ann.move(2, 2);
  REQUIRE(check.tickets.size() == 1);
  SECTION("approved") {
    room.hub.resolve(check.tickets[0], true);
    ann.move(3, 3);
    REQUIRE(check.tickets.size() == 2);
    CHECK(room.cursors.list("b").empty());
    room.hub.resolve(check.tickets[1], true);
    room.run_until(0);
    CHECK(ann.drawn() == drawing{{"1", "3,3"}});
    CHECK(room.cursors.viewport(ann.id, "b") == cursor::rect{5, 5, 100, 100});
  }
  SECTION("cancelled") {
    ann.ask("unsubscribe", GENERATE("b", "__cursor:b"));
    room.hub.resolve(check.tickets[0], true);
    CHECK(ann.heard().empty());
    CHECK(room.hub.stats().topics == 0);
    CHECK(room.cursors.stats().viewports_reported == 0);
  }
}

TEST_CASE("the answer to a check that was given up does not count for the next") {
  cursor_room room;
  support::slow_check check{room.hub};
  cursor_peer ann{room, "Ann"};
  ann.ask("unsubscribe", "__cursor:b");
  ann.ask("cursor-snapshot", "b");
  REQUIRE(check.tickets.size() == 2);
  room.hub.resolve(check.tickets[0], true);
  room.hub.resolve(check.tickets[1], false);
  CHECK(ann.heard().empty());
}

TEST_CASE("a subscribe to a channel is checked as watching its room") {
  cursor_room room{{}, {.topics = {.allow_system = true}}};
  room.hub.authorise([&](const access_request& request, const std::string& /*name*/) {
    CHECK(request.wants == access::watch);
    return request.topic != "secret";
  });
  cursor_peer eve{room, "Eve", 0, ""};
  eve.ask("subscribe", "__cursor:secret");
  CHECK(room.hub.stats().subscriptions == 0);
  eve.ask("subscribe", "__cursor:b");
  CHECK(room.hub.is_subscribed(eve.id, "__cursor:b"));
}

TEST_CASE("revoking a topic cancels a subscribe to its channel that is waiting for its check") {
  cursor_room room{{}, {.topics = {.allow_system = true}}};
  support::slow_check check{room.hub};
  cursor_peer eve{room, "Eve", 0, ""};
  eve.ask("subscribe", "__cursor:b");
  REQUIRE(room.hub.stats().pending_checks == 1);
  room.hub.revoke(eve.id, "b");
  room.hub.resolve(check.tickets.back(), true);
  CHECK(eve.heard().empty());
  CHECK(room.hub.stats().subscriptions == 0);
}

TEST_CASE("a select that throws reaches the host and leaves no cursor") {
  hub<> plain{seed{1}};
  cursor::service cursors{plain, [](no_user) -> json::text { throw std::runtime_error{"no"}; }};
  support::peer ann{plain};
  CHECK_THROWS_AS(cursors.move(ann.id, "b", {}), std::runtime_error);
  CHECK(cursors.list("b").empty());
  CHECK(plain.stats().topics == 0);
}

TEST_CASE("a subscriber of the channel itself is a watcher") {
  cursor_room room;
  cursor_peer ann{room, "Ann", 0, ""};
  REQUIRE(room.hub.subscribe(ann.id, "__cursor:b"));
  CHECK(ann.events() == lines{"time", "you 1", "catalog", "bulk"});
}

TEST_CASE("placed cursors are shown like any other, and only local ones are observed") {
  struct log final : cursor::observer {
    void on_occupied(std::string_view topic) override {
      seen.push_back("in " + std::string{topic});
    }
    void on_vacated(std::string_view topic) override {
      seen.push_back("out " + std::string{topic});
    }
    void on_join(std::string_view /*topic*/, std::string_view key, json::view /*user*/) override {
      seen.push_back("join " + std::string{key});
    }
    void on_moves(std::string_view /*topic*/, std::span<const cursor::keyed_value> all) override {
      for (const auto& each : all) seen.push_back("move " + std::string{each.key});
    }
    void on_remove(std::string_view /*topic*/, std::string_view key) override {
      seen.push_back("remove " + std::string{key});
    }
    lines seen;
  } observed;
  cursor_room room{{.key_prefix = "here:"}};
  room.cursors.add_observer(observed);
  cursor_peer ann{room, "Ann"};
  const json::view corner = json::literal(R"({"x":0,"y":0})");
  REQUIRE(room.cursors.place("b", "there:1", json::literal(R"("Bo")"), corner));
  CHECK(room.cursors.place("b", "here:7", {}, corner).error().code == errc::invalid_name);
  ann.move(1, 1);
  room.run_until(0);
  CHECK(ann.drawn() == drawing{{"here:1", "1,1"}, {"there:1", "0,0"}});
  room.cursors.erase("b", "there:1");
  CHECK(ann.events() == lines{"remove there:1"});
  ann.close();
  CHECK(observed.seen == lines{"in b", "join here:1", "move here:1", "remove here:1", "out b"});
}

}  // namespace cursor_service_test

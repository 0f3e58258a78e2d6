#include <roomwire/reaction/service.hpp>

#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_set>

#include "server/access_fixture.hpp"

namespace host_mistakes_test {

using namespace server_fixture;

const auto by_name = [](const std::string& name) { return json::object{}.add("id", name); };

TEST_CASE("a user value that cannot be stored leaves no connection, and nobody hears of one") {
  struct fragile {
    explicit fragile(bool breaks) : is_broken{breaks} {}
    fragile(const fragile& other) {
      if (other.is_broken) throw std::runtime_error{"copy"};
    }
    bool is_broken = false;
  };
  hub<fragile> server{seed{1}};
  int heard = 0;
  server.on_open([&](auto&&...) { ++heard; });
  server.on_close([&](auto&&...) { ++heard; });
  testing::memory_transport broken;
  CHECK_THROWS_WITH(server.opened(broken, fragile{true}), "copy");
  CHECK(broken.closed().value().code == 1011);
  CHECK(broken.take().empty());
  CHECK(heard == 0);

  testing::memory_transport sound;
  server.opened(sound, fragile{false});
  CHECK(server.stats().connections == 1);
  CHECK(server.send_to([](const fragile& user) { return !user.is_broken; }, "t", "e").value() == 1);
}

TEST_CASE("a transport that throws costs the others nothing, and is caught up unasked") {
  struct flaky : testing::memory_transport {
    send_status send(const message& out) {
      if (fails == "send") throw std::runtime_error{"transport"};
      return memory_transport::send(out);
    }
    [[nodiscard]] std::size_t buffered_amount() const {
      if (fails == "buffered_amount") throw std::runtime_error{"transport"};
      return 0;
    }
    std::string fails;
  } socket;
  support::cursor_room room;
  const connection_id id = room.hub.opened(socket);
  room.cursors.snapshot(id, "b").value();
  cursor_peer ann{room, "Ann"};
  ann.move(1, 1);
  room.run_until(100);

  ann.move(7, 8);
  socket.fails = GENERATE("send", "buffered_amount");
  CHECK_THROWS_WITH(room.run_until(200), "transport");
  CHECK(ann.drawn() == drawing{{"2", "7,8"}});
  CHECK(room.hub.stats().transport_exceptions > 0);
  socket.fails.clear();
  static_cast<void>(socket.take());
  room.run_until(1000);
  CHECK(socket.take().at(0).bytes.find(R"({"x":7,"y":8})") != std::string::npos);
}

TEST_CASE("a service that goes before its hub takes its channels with it") {
  named_hub server{seed{1}};
  std::optional<cursor::service> cursors{std::in_place, server, by_name};
  std::optional<presence::service> people{std::in_place, server, by_name};
  std::optional<reaction::service> reactions{std::in_place, server, by_name};
  peer ann{server, std::string{"Ann"}};
  subscribe(ann, "b");
  ann.ask("cursor-snapshot", "b");
  ann.say(R"({"type":"cursor","topic":"b","data":{"x":1,"y":2}})");
  REQUIRE(server.stats().subscriptions == 3);
  const std::string old_key = cursors->list("b").at(0).key;

  cursors.reset();
  CHECK(server.subscriber_count("__cursor:b") == 0);
  CHECK(server.subscriber_count("__presence:b") == 1);
  people.reset();
  reactions.reset();
  CHECK(server.stats().subscriptions == 1);
  CHECK(server.stats().topics == 1);
  CHECK(server.stats().charged_bytes == 0);
  CHECK_FALSE(server.next_deadline());

  cursors.emplace(server, by_name);
  cursors->move(ann.id, "b", json::literal("1")).value();
  CHECK(cursors->list("b").at(0).key != old_key);
}

TEST_CASE("an empty check is no check") {
  named_hub server{seed{1}};
  server.authorise([](auto&&...) { return false; });
  server.authorise({});
  peer ann{server};
  CHECK(each("type", subscribe(ann, "t")) == lines{"subscribed"});
}

/// Calls `act` from inside the check, where calls to the hub wait.
template <class Act>
void during_a_turn(named_hub& server, Act act) {
  server.authorise([&](auto&&...) {
    act();
    return true;
  });
  peer asker{server};
  asker.ask("subscribe", "elsewhere");
  server.authorise({});
}

TEST_CASE("send_to gives all its connections one body") {
  named_hub server{seed{1}};
  std::vector<support::body_keeper> sockets(100);
  for (auto& socket : sockets) server.opened(socket, "kept");
  const auto send = [&] {
    const auto is_kept = [](const std::string& name) { return name == "kept"; };
    CHECK(server.send_to(is_kept, "t", "e", filler(200)).value() == 100);
  };
  GENERATE(false, true) ? during_a_turn(server, send) : send();
  CHECK(sockets.back().body.view() == envelope_of("t", "e", filler(200).str()));
  CHECK(sockets.back().body.use_count() == 100);
}

TEST_CASE("from the host's timer, calls act at once and say how they went") {
  named_hub server{seed{1}, {.max_subscriptions = 1}};
  presence::service people{server, by_name, {.auto_join = false}};
  peer ann{server, std::string{"Ann"}};
  timer later{server.clock(), [&] {
                server.subscribe(ann.id, "t").value();
                CHECK(code_of(server.subscribe(ann.id, "u")) == errc::limit_reached);
                CHECK(code_of(people.update(ann.id, "t", json::literal("{}"))) == errc::not_member);
                server.publish("t", "last").value();
                CHECK(server.send(ann.id, "t", "bye").value() == send_status::written);
                server.close(ann.id, close_code::unauthenticated);
              }};
  later.arm(at(5));
  run_until(server, 10);
  CHECK(each("event", ann.heard()) == lines{"last", "bye"});
  CHECK(ann.socket.closed().value().code == 4401);
}

TEST_CASE("during a turn, what is sent before a close arrives, and what is sent after it fails") {
  named_hub server{seed{1}};
  peer ann{server};
  peer gone{server};
  during_a_turn(server, [&] {
    server.send(ann.id, "t", "bye").value();
    server.send_raw(ann.id, message_kind::text, "raw").value();
    server.close(ann.id);
    CHECK(server.send(ann.id, "t", "late").value() == send_status::closed);
    CHECK(code_of(server.subscribe(ann.id, "t")) == errc::closed);
    server.send(gone.id, "t", "bye").value();
    server.closed(gone.id);
  });
  CHECK(ann.heard() == lines{envelope_of("t", "bye"), "raw"});
  CHECK(ann.socket.closed());
  CHECK(gone.heard().empty());
}

TEST_CASE("a transport is given only close codes that may be sent") {
  const auto [given, sent] = GENERATE(table<int, int>({{0, 1011},
                                                       {999, 1011},
                                                       {1003, 1003},
                                                       {1004, 1011},
                                                       {1005, 1000},
                                                       {1006, 1011},
                                                       {1007, 1007},
                                                       {1014, 1014},
                                                       {1015, 1011},
                                                       {2999, 1011},
                                                       {3000, 3000},
                                                       {4999, 4999},
                                                       {5000, 1011}}));
  named_hub server{seed{1}};
  const peer ann{server};
  server.close(ann.id, static_cast<std::uint16_t>(given));
  CHECK(ann.socket.closed().value().code == sent);
}

TEST_CASE("a transport is given only close reasons that are UTF-8 and fit") {
  const std::string filling(121, 'x');
  const auto [given, sent] = GENERATE_COPY(table<std::string, std::string>({
      {"caf\xE9 shut", "caf\xEF\xBF\xBD shut"},
      {"caf\xC3\xA9", "caf\xC3\xA9"},
      {filling + "\xC3\xA9!", filling + "\xC3\xA9"},
      {filling + "\xFF", filling},
  }));
  named_hub server{seed{1}};
  const peer ann{server};
  server.close(ann.id, close_code::normal, given);
  CHECK(ann.socket.closed().value().reason == sent);
}

TEST_CASE("a connection id is a key of unordered containers") {
  const std::unordered_set<connection_id> ids{{0, 1}, {1, 1}, {0, 2}, {0, 1}};
  CHECK(ids.size() == 3);
  CHECK(std::hash<connection_id>{}({0, 1}) != std::hash<connection_id>{}({0, 2}));
}

TEST_CASE("cursor keys do not come again after a restart, and are still a prefix and digits") {
  std::unordered_set<std::string> keys;
  for (std::uint64_t run = 1; run <= 20; ++run) {
    named_hub server{run % 2 == 0 ? seed{run, run} : seed{run << 24U}};
    cursor::service cursors{server, by_name, {.key_prefix = "a:"}};
    for (int visit = 0; visit < 20; ++visit) {
      const peer visitor{server};
      cursors.move(visitor.id, "b", json::literal("1")).value();
      const std::string key = cursors.list("b").at(0).key;
      CHECK((key.size() == 14 && key.find_first_not_of("0123456789", 2) == std::string::npos));
      keys.insert(key);
    }
  }
  CHECK(keys.size() == 400);
}

}  // namespace host_mistakes_test

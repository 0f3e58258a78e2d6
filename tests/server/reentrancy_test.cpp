#include <roomwire/server/plugin.hpp>

#include <functional>
#include <memory>
#include <string>

#include "server/fixture.hpp"

namespace reentrancy_test {

using namespace server_fixture;

/// Runs `act` from inside the transport's next `send`.
void inside_next_send(testing::memory_transport& socket, std::function<void()> act) {
  socket.on_send([act = std::move(act), done = false](const recorded_message&) mutable {
    if (!std::exchange(done, true)) act();
    return true;
  });
}

struct three_subscribers {
  three_subscribers() {
    for (peer* const client : {&ann, &bob, &cat}) subscribe(*client, "t");
  }

  named_hub server{seed{1}};
  peer ann{server};
  peer bob{server};
  peer cat{server};
};

TEST_CASE("a send that closes two of three subscribers leaves the third one copy") {
  named_hub server{seed{1}};
  peer first{server};
  auto second_socket = std::make_unique<testing::memory_transport>();
  const connection_id second = server.opened(*second_socket);
  peer third{server};
  for (const connection_id id : {first.id, second, third.id}) server.subscribe(id, "t").value();

  inside_next_send(first.socket, [&] {
    server.closed(first.id);
    server.closed(second);
    second_socket.reset();
  });
  server.publish("t", "e").value();
  CHECK(third.heard() == lines{envelope_of("t", "e", "null", 1)});
  CHECK_FALSE(first.socket.closed());
  CHECK(server.subscriber_count("t") == 1);
}

TEST_CASE(
    "a publish from inside a fan-out follows it for everyone, with its own copy of the data") {
  three_subscribers room;
  inside_next_send(room.ann.socket, [&] {
    room.server.publish(std::string{"t"}, std::string{"inner"}, filler(40)).value();
    CHECK(room.server.send(room.cat.id, "t", "last").value() == send_status::queued);
  });
  room.server.publish("t", "outer").value();
  lines expected{envelope_of("t", "outer", "null", 1),
                 envelope_of("t", "inner", filler(40).str(), 2)};
  CHECK(room.ann.heard() == expected);
  expected.push_back(envelope_of("t", "last"));
  CHECK(room.cat.heard() == expected);
}

TEST_CASE("from inside a fan-out a revoke or close acts at once, and a subscribe afterwards") {
  three_subscribers room;
  peer dan{room.server};
  inside_next_send(room.ann.socket, [&] {
    room.server.revoke(room.bob.id, "t");
    room.server.close(room.cat.id);
    dan.ask("subscribe", "t");
  });
  room.server.publish("t", "e").value();
  for (peer* const client : {&room.bob, &room.cat, &dan}) CHECK(client->heard().empty());
  CHECK(room.cat.socket.closed());
  CHECK(room.server.is_subscribed(dan.id, "t"));
  CHECK(room.server.subscriber_count("t") == 2);
}

TEST_CASE("a revoke beats an approval that is waiting for the same turn to end") {
  named_hub server{seed{1}};
  const slow_check check{server};
  peer ann{server};
  subscribe(ann, "t");
  inside_next_send(ann.socket, [&] {
    server.resolve(check.tickets.at(0), true);
    server.publish("t", "secret").value();
    server.revoke(ann.id, "t");
  });
  server.send(ann.id, "u", "e").value();
  CHECK(ann.heard() == lines{envelope_of("u", "e"), denial_of("t", "FORBIDDEN")});
}

TEST_CASE("a transport that throws has dropped its message, and the fan-out finishes") {
  three_subscribers room;
  inside_next_send(room.ann.socket, [] { throw std::runtime_error{"no memory"}; });
  CHECK_THROWS_WITH(room.server.publish("t", "e"), "no memory");
  CHECK(room.server.stats().dropped_by_transport == 1);
  room.server.publish("t", "e").value();
  CHECK(room.ann.heard() == lines{envelope_of("t", "e", "null", 2)});
  CHECK(room.cat.heard().size() == 2);
}

TEST_CASE("a callback that throws leaves the hub consistent") {
  named_hub server{seed{1}};
  const auto fail = [](auto&&...) { throw std::runtime_error{"host"}; };
  server.on_subscribe(fail);
  server.on_unsubscribe(fail);
  server.on_message(fail);
  server.on_drain(fail);
  server.on_close(fail);
  peer ann{server};
  CHECK_THROWS_WITH(ann.say(R"({"type":"subscribe-batch","topics":["a","b"],"ref":1})"), "host");
  CHECK(each("topic", ann.heard()) == lines{"a", "b"});
  CHECK_THROWS_WITH(ann.ask("unsubscribe", "a"), "host");
  CHECK_THROWS_WITH(ann.say("chat"), "host");
  CHECK_THROWS_WITH(ann.drain(), "host");
  CHECK(server.stats().subscriptions == 1);
  CHECK_THROWS_WITH(ann.close(), "host");
  CHECK(server.stats().topics == 0);
  CHECK(server.user(ann.id) == nullptr);

  bool second_fired = false;
  timer first{server.clock(), fail};
  timer second{server.clock(), [&] { second_fired = true; }};
  first.arm(at(1));
  second.arm(at(2));
  CHECK_THROWS_WITH(server.advance(at(2)), "host");
  CHECK(second_fired);
}

TEST_CASE("when opened throws, the hub lets go of the socket whose id the host never got") {
  named_hub server{seed{1}};
  server.on_open([](auto, auto&) { throw std::runtime_error{"host"}; });
  server.on_close([](auto&&...) { throw std::runtime_error{"again"}; });
  testing::memory_transport socket;
  CHECK_THROWS_WITH(server.opened(socket), "host");
  CHECK(server.stats().connections == 0);
  CHECK(socket.closed().value().code == 1011);
}

TEST_CASE("the host hears of each open and subscribe before the close, however soon that comes") {
  named_hub server{seed{1}};
  host_log host{server};
  testing::memory_transport dead;
  dead.close(close_code::normal, "");
  server.opened(dead, "dead");
  CHECK(host.take() == lines{"open dead", "close 1006"});

  peer ann{server};
  host.take();
  testing::memory_transport brief;
  inside_next_send(ann.socket, [&] { server.close(server.opened(brief, "brief")); });
  server.send(ann.id, "t", "e").value();
  CHECK(host.take() == lines{"open brief", "close 1000"});

  struct bouncer : plugin {
    explicit bouncer(hub_base& hub) : plugin{hub} {}
    void on_subscribed(subscription& member, json::view /*recover*/) override {
      host().close(member.client().id());
    }
  };
  const bouncer closes_on_subscribe{server};
  subscribe(ann, "t");
  CHECK(host.take() == lines{"subscribe t", "close 1000"});
}

TEST_CASE("a plug-in that goes takes its pending checks with it") {
  struct asker : plugin {
    explicit asker(hub_base& hub) : plugin{hub} {}
    void on_opened(connection& client) override {
      check(client, "t", roomwire::access::watch, [](const verdict&) { FAIL("answered"); });
    }
  };
  named_hub server{seed{1}};
  const slow_check check{server};
  auto extra = std::make_unique<asker>(server);
  const peer ann{server};
  CHECK(server.stats().pending_checks == 1);
  extra.reset();
  server.resolve(check.tickets.at(0), true);
  CHECK(server.stats().pending_checks == 0);
}

}  // namespace reentrancy_test

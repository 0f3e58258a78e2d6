#include <algorithm>
#include <cctype>
#include <limits>
#include <set>
#include <string>

#include "server/fixture.hpp"

namespace hub_test {

using namespace server_fixture;

std::string first_frame(named_hub& server) {
  testing::memory_transport socket;
  server.closed(server.opened(socket));
  return socket.take().at(0).bytes;
}

TEST_CASE("welcome comes first, with a version 4 UUID that only the seed decides") {
  named_hub server{seed{1}};
  server.on_open([&](connection_id id, auto&) { server.send(id, "t", "hi").value(); });
  const std::string welcome = first_frame(server);
  const std::string session = each("sessionId", {welcome})[0];
  CHECK(welcome == R"({"type":"welcome","sessionId":")" + session + R"("})");

  std::string shape = session;
  std::replace_if(shape.begin(), shape.end(), [](char c) { return std::isxdigit(c) != 0; }, 'x');
  REQUIRE(shape == "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx");
  CHECK(session[14] == '4');
  CHECK(std::string_view{"89ab"}.find(session[19]) < 4);

  named_hub twin{seed{1}};
  named_hub other{seed{2}};
  CHECK(first_frame(twin) == welcome);
  CHECK(first_frame(other) != welcome);
  CHECK(first_frame(server) != welcome);
}

TEST_CASE("a publish reaches its topic's subscribers, and takes the seq that it is asked to") {
  named_hub server{seed{1}};
  peer ann{server};
  peer bob{server};
  peer elsewhere{server};
  subscribe(ann, "t");
  subscribe(bob, "t");
  subscribe(elsewhere, "u");

  server.publish("t", "a").value();
  server.publish("t", "b", json::literal("[1, 2]"), {.sequenced = false}).value();
  server.publish("t", "c", {}, {.seq = 90}).value();
  server.publish("t", "d", {}, {.except = bob.id, .spread_ms = 12.5}).value();
  lines expected{R"({"topic":"t","event":"a","data":null,"seq":1})",
                 R"({"topic":"t","event":"b","data":[1, 2]})",
                 R"({"topic":"t","event":"c","data":null,"seq":90})"};
  CHECK(bob.heard() == expected);
  expected.emplace_back(R"({"topic":"t","event":"d","data":null,"seq":2,"j":12.5})");
  CHECK(ann.heard() == expected);
  CHECK(elsewhere.heard().empty());
}

TEST_CASE("a topic is freed with its last subscriber, and returns with a new epoch") {
  named_hub server{seed{1}};
  peer ann{server};
  const std::uint64_t epoch = epoch_of(subscribe(ann, "t"));
  server.publish("t", "e").value();
  CHECK(epoch_of(subscribe(ann, "t")) == epoch);

  ann.ask("unsubscribe", "t");
  server.publish("t", "e").value();
  CHECK(server.stats().topics == 0);
  CHECK(epoch_of(subscribe(ann, "t")) != epoch);
  server.publish("t", "e").value();
  CHECK(ann.heard() == lines{envelope_of("t", "e", "null", 1)});
}

TEST_CASE("an event that cannot go on the wire is refused, and takes no seq") {
  named_hub server{seed{1}};
  peer ann{server};
  subscribe(ann, "t");
  CHECK(code_of(server.publish("t\"", "e")) == errc::invalid_name);
  CHECK(code_of(server.send(ann.id, "t", "e\n")) == errc::invalid_name);
  CHECK(code_of(server.publish("t", "e", filler(max_message_bytes))) == errc::too_large);
  CHECK(code_of(server.publish("t", "e", {}, {.seq = max_wire_integer + 1})) == errc::out_of_range);
  CHECK(code_of(server.publish("t", "e", {}, {.spread_ms = -1})) == errc::invalid_option);
  CHECK(code_of(server.send_raw(ann.id, message_kind::text, "\xff")) == errc::invalid_utf8);
  server.publish("t", "e").value();
  CHECK(ann.heard() == lines{envelope_of("t", "e", "null", 1)});

  const publish_options longest{.seq = max_wire_integer, .spread_ms = 1.2345678901234567e-6};
  server.publish("t", "e", filler(max_message_bytes - 98), longest).value();
  CHECK(ann.heard().at(0).size() <= max_message_bytes);
}

TEST_CASE("single sends need no subscription and carry no seq") {
  named_hub server{seed{1}};
  peer ann{server, std::string{"Ann"}};
  peer amy{server, std::string{"Amy"}};
  peer bob{server, std::string{"Bob"}};
  CHECK(server.send(ann.id, "t", "e", json::literal("1")).value() == send_status::written);
  CHECK(ann.heard() == lines{envelope_of("t", "e", "1")});

  server.send_raw(bob.id, message_kind::binary, "\xff").value();
  CHECK(bob.socket.take() == std::vector<recorded_message>{{message_kind::binary, false, "\xff"}});

  drop_next(amy, "");
  const auto starts_with_a = [](const std::string& name) { return name.starts_with('A'); };
  CHECK(server.send_to(starts_with_a, "t", "e").value() == 2);
  CHECK(ann.heard() == lines{envelope_of("t", "e")});
  CHECK(bob.heard().empty());
  CHECK(server.stats().publishes == 0);
}

TEST_CASE("publishes and sends are compressed unless they opt out; the rest only if they opt in") {
  named_hub server{seed{1}};
  peer ann{server};
  ann.say(R"({"type":"subscribe","topic":"t","ref":1})");
  CHECK(compression_of(ann) == "0");

  const auto send_each_way = [&](std::optional<bool> compress) {
    server.publish("t", "e", {}, {.compress = compress}).value();
    server.send(ann.id, "t", "e", {}, {compress}).value();
    server.send_to([](auto&) { return true; }, "t", "e", {}, {compress}).value();
    server.send_raw(ann.id, message_kind::text, "raw", {compress}).value();
    return compression_of(ann);
  };
  CHECK(send_each_way({}) == "1100");
  CHECK(send_each_way(false) == "0000");
  CHECK(send_each_way(true) == "1111");
}

TEST_CASE("a walk skips those who leave during it, and does not visit those who join") {
  named_hub server{seed{1}};
  peer ann{server, std::string{"Ann"}};
  peer bob{server, std::string{"Bob"}};
  peer cat{server, std::string{"Cat"}};
  peer dan{server, std::string{"Dan"}};
  for (peer* const client : {&ann, &bob, &cat}) subscribe(*client, "t");

  std::multiset<std::string> seen;
  server.for_each_subscriber("t", [&](connection_id id, const std::string& name) {
    if (seen.empty()) server.close(id == bob.id ? ann.id : bob.id);
    server.subscribe(dan.id, "t").value();
    seen.insert(name);
  });
  CHECK(seen.size() == 2);
  CHECK(seen.count("Dan") == 0);
  CHECK(server.subscriber_count("t") == 3);

  int visits = 0;
  const auto fail = [&](auto, auto&) { throw std::runtime_error{std::to_string(++visits)}; };
  CHECK_THROWS_WITH(server.for_each_connection(fail), "1");
  CHECK(visits == 1);
}

TEST_CASE("a close tells the host once what the connection had done, and then frees it") {
  named_hub server{seed{1}};
  std::vector<close_info> closes;
  server.on_close([&](connection_id id, const std::string& name, const close_info& how) {
    CHECK(name == "Ann");
    CHECK_FALSE(server.is_open(id));
    CHECK(server.subscriber_count("t") == 0);
    closes.push_back(how);
  });
  testing::memory_transport socket;
  server.advance(at(100));
  const connection_id id = server.opened(socket, "Ann");
  server.received(id, message_kind::text, R"({"type":"subscribe","topic":"t"})");
  server.advance(at(350));
  server.close(id, close_code::forbidden, "bye");
  server.closed(id);

  CHECK(socket.closed().value().code == 4403);
  CHECK(socket.closed().value().reason == "bye");
  REQUIRE(closes.size() == 1);
  CHECK(closes[0].code == 4403);
  CHECK(closes[0].reason == "bye");
  CHECK(closes[0].session_id == each("sessionId", {socket.take().at(0).bytes})[0]);
  CHECK(closes[0].topics == lines{"t"});
  CHECK(closes[0].lasted == 250ms);
  CHECK(closes[0].traffic.bytes_in == 32);
  CHECK(closes[0].traffic.messages_out == 1);
  CHECK(server.user(id) == nullptr);
}

TEST_CASE("a stale id is a counted no-op, even once its slot has a new connection") {
  named_hub server{seed{1}};
  peer gone{server};
  gone.close();
  peer heir{server};
  subscribe(heir, "t");
  REQUIRE(heir.id.index == gone.id.index);

  CHECK(server.send(gone.id, "t", "e").value() == send_status::closed);
  CHECK(code_of(server.subscribe(gone.id, "u")) == errc::closed);
  gone.ask("unsubscribe", "t");
  server.revoke(gone.id, "t");
  server.close(gone.id);
  server.close({});
  CHECK(server.stats().stale_calls == 6);
  server.drained(gone.id);
  server.closed(gone.id);
  CHECK(server.buffered_amount(gone.id) == 0);
  CHECK(server.is_subscribed(heir.id, "t"));
  CHECK(heir.heard().empty());
}

TEST_CASE("a hub refuses options that are out of range, by name") {
  CHECK_THROWS_WITH((named_hub{seed{1}, {.max_subscriptions = 0}}),
                    "max_subscriptions must be above 0");
}

}  // namespace hub_test

#include <roomwire/reaction/service.hpp>
#include <roomwire/server/coalescer.hpp>

#include <memory>
#include <string>

#include "server/access_fixture.hpp"

namespace limit_notices_test {

using namespace server_fixture;

/// What `on_limit` has heard, as in `cursor b: MESSAGE`.
class limit_log {
 public:
  explicit limit_log(named_hub& server) {
    server.on_limit([all = lines_](auto, auto&, const limit_notice& met) {
      all->push_back(std::string{met.service} + " " + std::string{met.topic} + ": " + met.message);
    });
  }

  lines take() { return std::exchange(*lines_, {}); }

 private:
  std::shared_ptr<lines> lines_ = std::make_shared<lines>();
};

/// The `LIMIT_REACHED` errors that have arrived, in the same form.
lines errors_of(peer& client) {
  lines all;
  for (const std::string& text : client.heard()) {
    const json::view frame = json::parse(text).value();
    if (!frame["code"].is("LIMIT_REACHED")) continue;
    all.push_back(*frame["service"].as_string() + " " + frame["topic"].as_string().value_or("") +
                  ": " + *frame["message"].as_string());
  }
  return all;
}

TEST_CASE("by default a connection has all services in 1,024 topics, and is told of the next") {
  guarded_board board;
  const reaction::service reactions{board.hub, [](const std::string&) { return json::text{}; }};
  cursor_peer ann{board, "Ann", 0, ""};
  const auto enter = [&](int number) {
    const std::string topic = "board-" + std::to_string(number);
    ann.ask("subscribe", topic);
    ann.ask("cursor-snapshot", topic);
    ann.move(R"({"x":1000.25,"y":2000.5,"tool":"pen","color":"#aabbcc"})", topic);
    ann.say(control_frame("game").add("event", "e").add("topic", topic).str());
    board.wait(100);
  };
  for (int number = 0; number < 1024; ++number) enter(number);
  CHECK(board.cursors.stats().cursors == 1024);
  CHECK(board.people.stats().members == 1024);
  CHECK(reactions.stats().accepted == 1024);
  CHECK(errors_of(ann).empty());

  enter(1024);
  board.wait(10'000);
  const std::string full = " board-1024: the connection is at max_topics_per_connection";
  // Once each for its presence, its snapshot and its move, however often they are tried again.
  CHECK(errors_of(ann) == lines{"presence" + full, "cursor" + full, "cursor" + full});
}

TEST_CASE("a client that hears of refusals gets no error as well") {
  guarded_board board{{.max_topics_per_connection = 1}};
  informed_peer ann{board, "Ann"};
  ann.ask("cursor-snapshot", "a");
  ann.ask("cursor-snapshot", "b");
  CHECK(ann.told() == lines{"refused cursor watch full FULL"});
}

TEST_CASE("a move or update past a size is told to both ends, once a second, and always counted") {
  guarded_board board{{.max_data_bytes = 20}};
  limit_log host{board.hub};
  cursor_peer ann{board, "Ann", 0};
  ann.ask("subscribe", "b");
  const lines too_long{"cursor b: cursor data or user is longer than max_data_bytes"};
  for (int second = 0; second < 2; ++second) {
    for (int move = 0; move < 5; ++move) ann.move(filler(21).str());
    CHECK(errors_of(ann) == too_long);
    CHECK(host.take() == too_long);
    board.wait(1000);
  }
  CHECK(board.cursors.stats().invalid_moves == 10);

  cursor_peer long_name{board, std::string(30, 'n'), 0};
  long_name.move(1, 2);
  CHECK(errors_of(long_name) == too_long);
  host.take();

  const std::string deep = std::string(70, '[') + std::string(70, ']');
  ann.say(R"({"type":"presence-update","topic":"b","fields":{"mood":)" + deep + "}}");
  const lines told = errors_of(ann);
  CHECK(told.at(0).starts_with("presence b: "));
  CHECK(host.take() == told);
  CHECK(board.people.stats().refused_oversized == 1);
}

TEST_CASE("an identity that has grown past its limit is told to both ends") {
  guarded_board board;
  limit_log host{board.hub};
  cursor_peer ann{board, "Ann", 0, ""};
  // It fits an identity, but not a key.
  const std::string long_name(2000, 'n');
  SECTION("at a rename") {
    ann.ask("subscribe", "b");
    *board.hub.user(ann.id) = long_name;
    board.hub.identity_changed(ann.id);
  }
  SECTION("while it waits for space") {
    for (int number = 0; number < 1024; ++number) ann.ask("subscribe", std::to_string(number));
    ann.ask("subscribe", "b");
    ann.ask("unsubscribe", "0");
    ann.heard();
    *board.hub.user(ann.id) = long_name;
    board.wait(1500);
  }
  const lines told = errors_of(ann);
  REQUIRE(told.size() == 1);
  CHECK(told[0].starts_with("presence b: "));
  CHECK(host.take() == told);
}

TEST_CASE("the host hears of an identity that is too long for a reaction") {
  guarded_board board;
  limit_log host{board.hub};
  const reaction::service reactions{
      board.hub, [](const std::string&) { return json::to_text(std::string(9000, 'n')); }};
  cursor_peer ann{board, "Ann", 0, ""};
  ann.ask("subscribe", "b");
  ann.say(control_frame("game").add("event", "e").add("topic", "b").str());
  CHECK(host.take() == lines{"reaction b: a sender's identity is over 8,192 bytes"});
}

TEST_CASE("the hub's limits that have no frame of their own reach the host") {
  guarded_board board{{}, {.max_backpressure = 2000, .max_topic_ids = 1, .max_capabilities = 2}};
  limit_log host{board.hub};
  coalescer latest{board.hub, {.max_keys = 1}};
  cursor_peer ann{board, "Ann", 0, ""};
  ann.hello({"cursor.protocol:2", "b", "c"});
  CHECK(errors_of(ann) == lines{"hub : hello is past max_capabilities"});
  ann.ask("cursor-snapshot", "a");
  ann.ask("cursor-snapshot", "b");
  const std::string session(36, '0');
  for (int resume = 0; resume < 5; ++resume) {
    ann.say(R"({"type":"resume","lastSeenSeqs":{},"sessionId":")" + session + "\"}");
  }
  CHECK(board.hub.stats().cap_refusals == 3);
  fall_behind(board.hub, ann);
  for (const char* key : {"a", "b", "c"}) {
    board.hub.send(ann.id, "t", "e").value();
    latest.send(ann.id, key, "t", "e").value();
  }
  CHECK(host.take() == lines{"hub : hello is past max_capabilities",
                             "hub __cursor:b: the connection is at max_topic_ids",
                             "hub : the connection has resumed too many sessions",
                             "hub : the connection is over max_backpressure",
                             "coalescer : what waits is past max_keys or max_bytes"});
}

TEST_CASE("a full room is told of even past max_refusals") {
  guarded_board board{{.max_topics = 1}, {.max_refusals = 0}};
  cursor_peer ann{board, "Ann", 0, "a"};
  ann.ask("cursor-snapshot", "b");
  CHECK(errors_of(ann) == lines{"cursor b: the connection is at max_refusals"});
}

TEST_CASE("a control frame whose type is not first is counted and explained, or read on request") {
  const bool reads = GENERATE(false, true);
  guarded_board board{{}, {.read_type_anywhere = reads}};
  limit_log host{board.hub};
  std::string marks;
  board.hub.on_message([&](auto, auto&, const client_message& in) {
    marks += in.is_unread_control_frame ? 'U' : '-';
    CHECK_FALSE((in.object || in.malformed));
  });
  peer ann{board.hub, std::string{"Ann"}};
  for (const char* text :
       {R"({"topic":"b","type":"chat"})", R"({"data":{"type":"subscribe"},"topic":"b"})",
        R"({"topic":"b","type":"subscribe")", R"([0,"type","subscribe"])", R"(a "type")",
        R"({"a":0,"type":"subscribe","type":"chat"})"}) {
    ann.say(text);
  }
  CHECK(std::exchange(marks, "") == "------");

  ann.say(R"({"topic":"b","type":"subscribe"})");
  ann.say(R"({ "type" : "cursor-snapshot", "topic" : "b" })");
  ann.say(R"({"data":{"type":"pen","x":1,"y":2},"topic":"b","type":"cursor"})");
  CHECK(board.hub.is_subscribed(ann.id, "b") == reads);
  CHECK(board.cursors.list("b").size() == (reads ? 1 : 0));
  CHECK(marks == (reads ? "" : "UUU"));
  CHECK(reading(board.hub, "hub.unread_control_frames") == (reads ? 0 : 3));
  CHECK(host.take().size() == (reads ? 0 : 1));
  CHECK(ann.heard().empty() != reads);
}

}  // namespace limit_notices_test

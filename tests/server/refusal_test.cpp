#include <roomwire/server/room_service.hpp>

#include <string>

#include "server/access_fixture.hpp"

namespace refusal_test {

using namespace server_fixture;

/// Asks for `write` at each subscribe.
struct asking_plugin final : plugin {
  explicit asking_plugin(hub_base& server) : plugin{server, "stamps"} {}

  void on_subscribed(subscription& made, json::view /*recover*/) override {
    hub_api().ask(made.client(), made.topic().name(), access::write, [](const verdict&) {});
  }
};

TEST_CASE("the check is told which service asks") {
  guarded_board board{{}, {.topics = {.allow_system = true}}};
  cursor_peer ann{board, "Ann"};
  ann.move(1, 1);
  ann.ask("presence-snapshot", "b");
  ann.ask("subscribe", "__cursor:c");
  const asking_plugin own{board.hub};
  ann.ask("subscribe", "b");
  CHECK(board.asked == lines{"Ann watch cursor b", "Ann write cursor b", "Ann watch presence b",
                             "Ann watch cursor c", "Ann subscribe hub b", "Ann write stamps b"});
}

TEST_CASE("the host hears of each denial, failure and full room, and of nothing else") {
  guarded_board board{{.max_cursors_per_topic = 1}};
  lines heard;
  board.hub.on_refusal([&](connection_id, std::string& user, const refusal& it) {
    heard.push_back(user);
    for (const auto part : {it.service, name_of(it.wants), it.topic, name_of(it.cause), it.reason})
      heard.back().append(" ").append(part);
  });
  cursor_peer ann{board, "Ann"};
  cursor_peer bob{board, "Bob"};
  ann.move(1, 1);
  bob.move(2, 2);
  board.wait(60'000);
  board.forbid_all("Ann");
  ann.ask("presence-snapshot", "c");
  ann.ask("subscribe", "__c");
  board.is_slow = true;
  ann.ask("subscribe", "cancelled");
  ann.ask("unsubscribe", "cancelled");
  board.is_down = true;
  bob.ask("subscribe", "c");
  CHECK(heard == lines{"Bob cursor write b full FULL", "Ann presence watch c denied FORBIDDEN",
                       "Ann hub subscribe __c denied INVALID_TOPIC",
                       "Bob hub subscribe c failed INTERNAL_ERROR"});
}

TEST_CASE("a refusal is told once, and only to a client that has asked for that") {
  guarded_board board;
  board.forbidden = {"Ann write"};
  cursor_peer ann{board, "Ann", 0};
  for (int x = 0; x < 100; ++x) ann.move(x, 0);
  CHECK(ann.heard().empty());
  for (int twice = 0; twice < 2; ++twice) ann.hello({refusals_capability});
  ann.move(1, 1);
  CHECK(ann.heard() == lines{R"({"type":"refused","topic":"b","service":"cursor",)"
                             R"("wants":"write","cause":"denied","reason":"FORBIDDEN"})"});
  ann.ask("unsubscribe", "b");
  CHECK(ann.heard() ==
        lines{R"({"type":"refusal-ended","topic":"b","service":"cursor","wants":"write"})"});
}

TEST_CASE("write is checked at the first move or update, and not before") {
  guarded_board board;
  board.forbidden = {"Ann write"};
  informed_peer ann{board, "Ann"};
  for (const char* type : {"subscribe", "cursor-snapshot", "presence-snapshot"}) ann.ask(type, "b");
  board.wait();
  CHECK(ann.told().empty());
  ann.move(1, 1);
  CHECK(ann.told() == lines{"refused cursor write denied FORBIDDEN"});
  ann.say(R"({"type":"presence-update","topic":"b","fields":{"mood":1}})");
  CHECK(ann.told() == lines{"refused presence write denied FORBIDDEN"});
}

TEST_CASE("without the token, a refused snapshot or update gets no answer") {
  guarded_board board;
  board.forbidden = {"Ann watch", "Ann write"};
  peer ann{board.hub, std::string{"Ann"}};
  ann.ask("subscribe", "b");
  board.wait();
  ann.heard();
  for (const char* type : {"cursor-snapshot", "presence-snapshot"}) ann.ask(type, "c");
  ann.say(R"({"type":"presence-update","topic":"b","fields":{"unlisted":1}})");
  ann.say(R"({"type":"presence-update","topic":"b","fields":{"mood":1}})");
  board.wait();
  CHECK(ann.heard().empty());
}

TEST_CASE("a cursor that finds the room full appears, where it last was, when there is space") {
  guarded_board board{{.max_cursors_per_topic = 1}};
  cursor_peer ann{board, "Ann"};
  informed_peer bob{board, "Bob"};
  cursor_peer eve{board, "Eve"};
  bob.ask("cursor-snapshot", "b");
  ann.move(1, 1);
  for (int x = 0; x < 5; ++x) bob.move(x, 2);
  board.wait(60'000);
  CHECK(bob.told() == lines{"refused cursor write full FULL"});
  ann.close();
  board.wait(4100);
  CHECK(bob.told() == lines{"refusal-ended cursor write"});
  CHECK(eve.drawn() == drawing{{"3", "4,2"}});
}

TEST_CASE("a watcher that is over any of the caps is told, and gets in when there is space") {
  guarded_board board{
      GENERATE(cursor::options{.max_connections = 1}, cursor::options{.max_topics = 1})};
  cursor_peer ann{board, "Ann", 2, "other"};
  informed_peer bob{board, "Bob"};
  bob.ask("cursor-snapshot", "b");
  board.wait(60'000);
  CHECK(bob.told() == lines{"refused cursor watch full FULL"});
  ann.close();
  board.wait(4000);
  CHECK(bob.told() == lines{"refusal-ended cursor watch"});
  CHECK(board.hub.is_subscribed(bob.id, "__cursor:b"));
}

TEST_CASE("a revoke is told as a denial, which only the client's own request ends") {
  guarded_board board;
  informed_peer ann{board, "Ann"};
  ask_to_subscribe(ann);
  ann.told();
  board.hub.revoke(ann.id, "never had");
  board.hub.revoke(ann.id, "b");
  board.hub.recheck(ann.id);
  CHECK(ann.told() == lines{"refused hub subscribe denied FORBIDDEN"});
  ask_to_subscribe(ann);
  CHECK(ann.told() == lines{"refusal-ended hub subscribe", "subscribed"});
}

TEST_CASE("what is kept of refusals is bounded, and charged") {
  guarded_board board{
      {}, GENERATE(hub_options{.max_refusals = 5}, hub_options{.max_connection_memory = 4000})};
  informed_peer ann{board, "Ann"};
  board.forbid_all("Ann");
  for (int i = 0; i < 100; ++i) ann.ask("subscribe", std::to_string(i));
  lines told = ann.told();
  std::erase(told, "error hub");
  const std::size_t kept = told.size();
  CHECK((kept >= 3 && kept <= 8));
  CHECK(board.hub.stats().forgotten_refusals == 100 - kept);
  CHECK(board.hub.stats().charged_bytes > 400 * kept);
  ann.close();
  CHECK(board.hub.stats().charged_bytes == 0);
}

TEST_CASE("an invalid name is denied, and brings no refused") {
  guarded_board board;
  informed_peer ann{board, "Ann"};
  ask_to_subscribe(ann, "__b");
  CHECK(ann.told() == lines{"subscribe-denied INVALID_TOPIC"});
}

}  // namespace refusal_test

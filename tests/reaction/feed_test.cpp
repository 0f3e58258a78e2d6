#include <roomwire/reaction/feed.hpp>
#include <roomwire/reaction/service.hpp>

#include <optional>

#include "client/script.hpp"
#include "support/peer.hpp"

// spec/manual/reactions.md quotes this file.
namespace reaction_tests::feeds {

using client_tests::script;
using support::lines;

struct account {
  std::string id;
};

/// A real client of a real hub.
struct visitor : script {
  visitor(roomwire::hub<account>& hub, std::string name) : end{hub, account{std::move(name)}} {}

  void exchange() {
    for (const std::string& text : it.status() == roomwire::client_status::open ? sent() : open()) {
      end.say(text);
    }
    for (const std::string& text : end.heard()) say(text);
  }

  support::peer end;
};

TEST_CASE("the manual's client hears a reaction, and the sender hears of a refusal") {
  roomwire::hub<account> hub{roomwire::seed{1}};
  const auto shown = [](const account& user) {
    return roomwire::json::object{}.add("id", user.id);
  };
  roomwire::reaction::service reactions{hub, shown, {.events = {"emoji", "click"}}};

  visitor ann{hub, "ann"};
  visitor bob{hub, "bob"};
  roomwire::client& client = ann.it;
  const auto show = [&](std::string_view name, roomwire::json::view data,
                        roomwire::json::view who) {
    ann.note(std::string{name}.append(data.str()).append(who.str()));
  };
  roomwire::reaction::feed board{client, "board", [&](const roomwire::reaction::event& got) {
                                   show(got.name, got.data, got.from["id"]);
                                 }};
  const roomwire::reaction::feed bobs{bob.it, "board", [&](const roomwire::reaction::event& got) {
                                        bob.note(std::string{got.name}.append(got.id.str()));
                                      }};
  const auto elsewhere = client.subscribe("lobby");
  CHECK(board.send("emoji").error().code == roomwire::errc::closed);
  CHECK_FALSE(board.is_live());
  for (visitor* const each : {&ann, &bob}) each->exchange();
  CHECK(board.is_live());

  const auto sent = board.send("click", roomwire::json::object{}.add("x", 120).add("y", 48));
  CHECK(sent);
  board.send("emoji", {}, roomwire::json::to_text(7)).value();
  board.send("unlisted").value();
  CHECK(board.send("\"").error().code == roomwire::errc::invalid_name);
  bobs.send("emoji", roomwire::json::to_text(1)).value();
  for (visitor* const each : {&ann, &bob}) each->exchange();
  support::run_until(hub, 50);
  for (visitor* const each : {&ann, &bob}) each->exchange();

  CHECK(ann.told() == lines{"the server refused a message @INVALID", R"(emoji1"bob")"});
  CHECK(bob.told() == lines{"clicknull", "emoji7"});
}

TEST_CASE("a feed may go from its own handler, and then leaves its room") {
  script page;
  std::optional<roomwire::reaction::feed> board;
  board.emplace(page.it, "b", [&](const roomwire::reaction::event& got) {
    board.reset();
    page.note(std::string{got.name});
  });
  CHECK(page.open().back() == R"({"type":"subscribe","topic":"b","ref":1})");
  page.say("__reaction:b", "first", "null", 1);
  page.say("__reaction:b", "second", "null", 2);
  CHECK(page.told() == lines{"first"});
  CHECK(page.sent() == lines{R"({"type":"unsubscribe","topic":"b"})"});
}

TEST_CASE("a client asks for no reactions that it has missed") {
  script page;
  const roomwire::reaction::feed board{page.it, "b", [&](const roomwire::reaction::event& got) {
                                         page.note(std::string{got.name});
                                       }};
  page.open();
  page.say("__reaction:b", "first", "null", 5);
  CHECK(page.told() == lines{"first"});
  const lines sent = page.reopen();
  REQUIRE(sent.size() == 2);
  CHECK(sent[1] == R"({"type":"subscribe","topic":"b","ref":2})");
}

}  // namespace reaction_tests::feeds

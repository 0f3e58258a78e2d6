#include <roomwire/server/recovery.hpp>

#include "reaction/room.hpp"

namespace reaction_tests::sending {

TEST_CASE(
    "a reaction goes as written to the other subscribers, with a seq, its id and its sender") {
  site at;
  guest ann{at.hub, "ann"};
  guest other_tab{at.hub, "ann"};
  guest bob{at.hub, "bob"};
  peer outsider{at.hub};

  ann.say(R"({"type":"game","event":"emoji","data":{"n":12345678901234567890},"id":"x"})");
  const lines sent{R"({"topic":"__reaction:b","event":"emoji","data":{"n":12345678901234567890},)"
                   R"("seq":1,"id":"x","from":"ann"})"};
  CHECK(bob.heard() == sent);
  CHECK(other_tab.heard() == sent);
  CHECK(ann.heard().empty());
  CHECK(outsider.heard().empty());

  run_until(at.hub, 60'000);
  CHECK_FALSE(at.hub.next_deadline());
  bob.react(R"("from":"ann","seq":9,"j":1,"id":[1],"topic":5)");
  CHECK(ann.heard() == lines{plain(2, "bob")});
}

TEST_CASE("the sender is named as it is now, or not at all") {
  named_hub hub{seed{1}};
  const reaction::service reactions{
      hub, [](const std::string& user) { return user.empty() ? json::text{} : name_of(user); }};
  guest ann{hub, ""};
  guest bob{hub, "bob"};
  ann.react();
  *hub.user(ann.id) = "ann";
  ann.react();
  run_until(hub, 50);
  CHECK(bob.heard() == lines{envelope_of("__reaction:b", "e", "null", 1), plain(2, "ann")});
}

TEST_CASE("a frame's room is the one that it names, the one granted, or the only one") {
  site at;
  guest ann{at.hub, "ann"};
  guest bob{at.hub, "bob"};
  ann.ask("subscribe", "c");
  bob.ask("subscribe", "c");

  ann.react();
  CHECK(ann.heard() == lines{forbidden});
  ann.react(R"("topic":"c")");
  CHECK(bob.heard() == lines{plain(1, "ann", "c")});

  CHECK(code_of(at.reactions.set_default_room(ann.id, "d")) == errc::not_member);
  at.reactions.set_default_room(ann.id, "b").value();
  ann.react();
  CHECK(bob.heard() == lines{plain(1, "ann")});

  run_until(at.hub, 50);
  ann.ask("unsubscribe", "b");
  ann.react();
  CHECK(bob.heard() == lines{plain(2, "ann", "c")});

  ann.ask("subscribe", "b");
  ann.react();
  CHECK(ann.heard() == lines{forbidden});
  ann.close();
  CHECK(code_of(at.reactions.set_default_room(ann.id, "b")) == errc::closed);
}

TEST_CASE("without a grant a reaction is FORBIDDEN, whatever its shape") {
  site at;
  guest bob{at.hub, "bob"};
  peer outsider{at.hub};
  outsider.say(R"({"type":"game","event":5,"id":7})");
  CHECK(outsider.heard() == lines{R"({"type":"game-denied","reason":"FORBIDDEN","id":7})"});

  guest ann{at.hub, "ann"};
  ann.react(R"("topic":"c")");
  ann.react(R"("topic":"__reaction:b")");
  at.hub.revoke(ann.id, "b");
  ann.react(R"("topic":"b")");
  CHECK(ann.heard() == lines(3, forbidden));
  CHECK(bob.heard().empty());
  CHECK(reading(at.hub, "reaction.forbidden") == 4);
}

TEST_CASE("a reaction that cannot go on the wire, or is not listed, is INVALID") {
  site at;
  guest ann{at.hub, "ann"};
  guest bob{at.hub, "bob"};
  ann.say(R"({"type":"game","event":5,"id":"a"})");
  CHECK(ann.heard() == lines{R"({"type":"game-denied","reason":"INVALID","id":"a"})"});

  ann.say(R"({"type":"game"})");
  ann.say(R"({"type":"game","event":"x\",\"topic\":\"b"})");
  ann.react(R"("data":)" + std::string(254, '[') + std::string(254, ']'));
  *at.hub.user(ann.id) = std::string(reaction::max_identity_bytes, 'a');
  ann.react();
  CHECK(ann.heard() == lines(4, invalid));
  CHECK(bob.heard().empty());

  site strict{{.events = {"emoji"}}};
  guest cat{strict.hub, "cat"};
  cat.say(R"({"type":"game","event":"emoji"})");
  cat.react();
  CHECK(cat.heard() == lines{invalid});
  CHECK(strict.reactions.stats().accepted == 1);
}

TEST_CASE("the host's check is asked once for write, and a viewer only listens") {
  site at;
  int writes = 0;
  at.hub.authorise([&](const access_request& asked, const std::string& user) {
    if (asked.wants != access::write) return true;
    ++writes;
    return asked.topic == "b" && user == "ann";
  });
  guest ann{at.hub, "ann"};
  guest bob{at.hub, "bob"};
  for (guest* const each : {&ann, &bob, &ann, &bob}) each->react();
  run_until(at.hub, 50);
  CHECK(writes == 2);
  CHECK(ann.heard().empty());
  CHECK(bob.heard() == lines{plain(1, "ann"), forbidden, forbidden, plain(2, "ann")});
}

TEST_CASE("reactions wait for a slow check, in order, and each is answered") {
  site at{{.burst = 2}};
  guest ann{at.hub, "ann"};
  guest bob{at.hub, "bob"};
  const slow_check check{at.hub};
  ann.react();
  ann.react();
  CHECK(at.hub.stats().charged_bytes > 0);
  run_until(at.hub, 1000);
  ann.react();
  CHECK(ann.heard() ==
        lines{R"({"type":"message-overloaded","reason":"queue_full","scope":"connection"})"});
  REQUIRE(check.tickets.size() == 1);

  lines delivered;
  lines refused(2, forbidden);
  verdict answer = verdict::allow();
  SECTION("allowed") {
    delivered = {plain(1, "ann"), plain(2, "ann")};
    refused = {};
  }
  SECTION("denied") { answer = verdict::deny(); }
  SECTION("allowed too late") { run_until(at.hub, 5001); }
  SECTION("revoked") { at.hub.revoke(ann.id, "b"); }
  at.hub.resolve(check.tickets[0], answer);
  run_until(at.hub, 6000);
  CHECK(bob.heard() == delivered);
  CHECK(ann.heard() == refused);
  // The hub remembers a denial, and charges for that.
  if (answer.is_allowed()) CHECK(at.hub.stats().charged_bytes == 0);
}

TEST_CASE("reactions that have waited go out in the order that they came") {
  site at;
  guest ann{at.hub, "ann"};
  guest bob{at.hub, "bob"};
  const slow_check check{at.hub};
  const lines ids{"b", "c", "a"};
  for (const std::string& id : ids) ann.react(R"("id":")" + id + '"');
  CHECK(bob.heard().empty());
  at.hub.resolve(check.tickets.at(0), true);
  run_until(at.hub, 50);
  CHECK(each("id", bob.heard()) == ids);
}

TEST_CASE("a failed check is asked again, and only recent reactions wait for it") {
  site at{{.burst = 1}};
  bool is_down = true;
  at.hub.authorise([&](const access_request& asked, const std::string& /*user*/) {
    return is_down && asked.service == "reaction" ? verdict::failed() : verdict::allow();
  });
  guest ann{at.hub, "ann"};
  guest bob{at.hub, "bob"};
  ann.react(R"("id":1)");
  run_until(at.hub, 6000);
  ann.react();
  CHECK(ann.heard() == lines{R"({"type":"game-denied","reason":"FORBIDDEN","id":1})"});
  is_down = false;
  run_until(at.hub, 11'000);
  CHECK(bob.heard() == lines{plain(1, "ann")});
}

TEST_CASE("a recheck takes away sending, or hearing too, and gives them back") {
  site at;
  bool may_send = true;
  bool may_hear = true;
  at.hub.authorise([&](const access_request& asked, const std::string& user) {
    return user == "bob" || (asked.wants == access::write ? may_send : may_hear);
  });
  guest ann{at.hub, "ann"};
  guest bob{at.hub, "bob"};
  long long now = 0;
  const auto both_react = [&] {
    at.hub.recheck(ann.id);
    ann.react();
    bob.react();
    run_until(at.hub, now += 1000);
    return std::pair{ann.heard(), bob.heard()};
  };
  CHECK(both_react() == std::pair{lines{plain(2, "bob")}, lines{plain(1, "ann")}});
  may_send = false;
  CHECK(both_react() == std::pair{lines{forbidden, plain(3, "bob")}, lines{}});
  may_send = true;
  CHECK(both_react() == std::pair{lines{plain(5, "bob")}, lines{plain(4, "ann")}});
  may_hear = false;
  CHECK(both_react() == std::pair{lines{forbidden}, lines{}});
  may_hear = true;
  CHECK(both_react() == std::pair{lines{plain(8, "bob")}, lines{plain(7, "ann")}});
}

TEST_CASE("reactions leave the room's seq and history as they were") {
  site at;
  const recovery history{at.hub, {.records = [](std::string_view) { return true; }}};
  guest ann{at.hub, "ann"};
  at.hub.publish("b", "stroke").value();
  ann.say(R"({"type":"game","event":"stroke"})");
  at.hub.publish("b", "stroke").value();
  CHECK(history.latest_seq("b") == 2);
  CHECK(history.latest_seq("__reaction:b") == 0);

  peer bob{at.hub};
  bob.say(R"({"type":"subscribe","topic":"b","recover":{"offset":1}})");
  CHECK(bob.heard() ==
        lines{envelope_of("__replay:b", "msg", R"({"seq":2,"event":"stroke","data":null})"),
              envelope_of("__replay:b", "end")});
}

TEST_CASE("the host delivers a reaction of its own") {
  site at{{.max_per_flush = 1}};
  guest ann{at.hub, "ann"};
  const json::text from = name_of("bot");
  at.reactions.deliver("nobody", {"e"}).value();
  at.reactions.deliver("b", {.name = "e", .from = from}).value();
  CHECK(ann.heard() == lines{plain(1, "bot")});

  CHECK(code_of(at.reactions.deliver("b", {"\""})) == errc::invalid_name);
  CHECK(code_of(at.reactions.deliver("b", {"e", filler(131'072)})) == errc::too_large);
  CHECK(code_of(at.reactions.deliver("b", {.id = json::to_text(true)})) == errc::wrong_shape);
  at.reactions.deliver("b", {"e"}).value();
  CHECK(code_of(at.reactions.deliver("b", {"e"})) == errc::limit_reached);
}

TEST_CASE("a transport may revoke and close in the middle of a flush") {
  site at;
  guest ann{at.hub, "ann"};
  guest bob{at.hub, "bob"};
  guest cat{at.hub, "cat"};
  bob.socket.on_send([&](const recorded_message&) {
    at.hub.revoke(cat.id, "b");
    at.hub.close(ann.id);
    at.hub.close(bob.id);
    return true;
  });
  ann.react();
  CHECK(bob.heard() == lines{plain(1, "ann")});
  CHECK(cat.heard().empty());
  CHECK(at.hub.subscriber_count("b") == 0);
}

}  // namespace reaction_tests::sending

#include <list>

#include "reaction/room.hpp"

namespace reaction_tests::limits {

TEST_CASE("a connection has a burst and then a steady rate, over all its rooms") {
  site at;
  guest ann{at.hub, "ann"};
  ann.ask("subscribe", "c");
  for (int sent = 0; sent < 20; ++sent) ann.react(R"("topic":"b")");
  CHECK(ann.heard().empty());

  run_until(at.hub, 30);
  ann.react(R"("topic":"c","id":21)");
  CHECK(ann.heard() == lines{R"({"type":"message-overloaded","reason":"rate_limit",)"
                             R"("scope":"connection","retryAfterMs":70,"id":21})"});
  run_until(at.hub, 100);
  ann.react(R"("topic":"c")");
  CHECK(ann.heard().empty());

  for (const char* const room : {"b", "c"}) ann.ask("unsubscribe", room);
  ann.ask("subscribe", "b");
  ann.react();
  CHECK(each("reason", ann.heard()) == lines{"rate_limit"});
  CHECK(at.reactions.stats().accepted == 21);
}

TEST_CASE("a frame may have 1,024 bytes") {
  site at;
  guest ann{at.hub, "ann"};
  const std::size_t around = std::string_view{R"({"type":"game","event":"e","data":})"}.size();
  ann.react(R"("data":)" + std::string{filler(1024 - around).str()});
  ann.react(R"("data":)" + std::string{filler(1025 - around).str()});
  CHECK(ann.heard() == lines{R"({"type":"error","code":"REACTION_TOO_LARGE","topic":"b",)"
                             R"("limit":1024,"size":1025})"});
  CHECK(at.reactions.stats().accepted == 1);
}

TEST_CASE("a flush is one batch for those that take it, without their own reactions") {
  site at;
  guest ann{at.hub, "ann"};
  guest bob{at.hub, "bob"};
  guest cat{at.hub, "cat"};
  guest old{at.hub, "old"};
  for (guest* const each : {&ann, &bob, &cat}) each->hello({"batch"});
  for (guest* const each : {&old, &ann, &bob, &ann}) each->react();
  const lines all{plain(2, "ann"), plain(3, "bob"), plain(4, "ann")};

  run_until(at.hub, 49);
  CHECK(cat.heard() == lines{plain(1, "old")});
  run_until(at.hub, 50);
  CHECK(cat.heard() == lines{batch_of(all)});
  CHECK(ann.heard() == lines{plain(1, "old"), all[1]});
  CHECK(bob.heard() == lines{plain(1, "old"), batch_of({all[0], all[2]})});
  CHECK(old.heard() == all);
}

TEST_CASE("a crowd that reacts at once costs two messages each, and the rest are told") {
  site at;
  std::list<guest> crowd;
  for (int count = 0; count < 300; ++count) crowd.emplace_back(at.hub, "x").hello({"batch"});
  for (guest& each : crowd) each.react();
  run_until(at.hub, 1000);

  CHECK(at.reactions.stats().accepted == 33);
  CHECK(at.reactions.stats().over_flush == 267);
  const std::size_t welcomes = 300;
  CHECK(at.hub.stats().messages_out == welcomes + 299 + 300 + 267);
  CHECK(crowd.back().heard().at(1) == R"({"type":"message-overloaded","reason":"rate_limit",)"
                                      R"("scope":"global","retryAfterMs":50})");
}

TEST_CASE("the largest flush is a message that a client takes") {
  site at{{.max_per_flush = 1000}};
  guest ann{at.hub, "ann"};
  ann.hello({"batch"});
  const json::text large = filler(131'000);
  while (at.reactions.deliver("b", {"e", large})) continue;
  run_until(at.hub, 50);
  const lines heard = ann.heard();
  REQUIRE(heard.size() == 2);
  CHECK(heard[1].size() < max_message_bytes);
}

TEST_CASE("a slow subscriber misses reactions, and keeps its queue for the host's events") {
  site at{{.max_buffered_bytes = 100}, {.max_backpressure = 300, .close_on_backpressure = true}};
  guest ann{at.hub, "ann"};
  guest slow{at.hub, "slow"};
  slow.socket.stall();
  for (int round = 1; round <= 10; ++round) {
    ann.react();
    run_until(at.hub, round * 100LL);
  }
  at.hub.publish("b", "stroke").value();
  slow.drain();
  CHECK(slow.heard() ==
        lines{plain(1, "ann"), plain(2, "ann"), envelope_of("b", "stroke", "null", 1)});
  CHECK(at.reactions.stats().skipped_subscribers == 8);
}

TEST_CASE("an option that is out of range is named") {
  const auto refusal = [](const reaction::options& chosen) {
    const result<void> outcome = validate(chosen);
    const std::string message = outcome ? "" : outcome.error().message;
    return message.substr(0, message.find(' '));
  };
  CHECK(refusal({}).empty());
  CHECK(refusal({.events = {"\""}}) == "events");
  CHECK(refusal({.per_second = 0}) == "per_second");
  CHECK(refusal({.burst = 0}) == "burst");
  CHECK(refusal({.max_reaction_bytes = 65'537}) == "max_reaction_bytes");
  CHECK(refusal({.topic_throttle = 0ms}) == "topic_throttle");
  CHECK(refusal({.max_per_flush = 0}) == "max_per_flush");
  CHECK_THROWS_AS(site{reaction::options{.burst = 0}}, failure);
}

TEST_CASE("the limit on all control frames comes before a reaction's own") {
  site at;
  guest ann{at.hub, "ann"};
  ann.react(R"("data":)" + std::string{filler(8192).str()});
  const lines heard = ann.heard();
  REQUIRE(heard.size() == 1);
  CHECK(json::parse(heard[0]).value()["code"].is("CONTROL_FRAME_TOO_LARGE"));
}

TEST_CASE("a sender with the token for refusals is told of a denial in both ways") {
  site at;
  at.hub.authorise([](const access_request& asked, const std::string& /*user*/) {
    return asked.wants != access::write;
  });
  guest ann{at.hub, "ann"};
  ann.hello({refusals_capability});
  ann.react();
  CHECK(ann.heard() == lines{R"({"type":"refused","topic":"b","service":"reaction",)"
                             R"("wants":"write","cause":"denied","reason":"FORBIDDEN"})",
                             forbidden});
}

}  // namespace reaction_tests::limits

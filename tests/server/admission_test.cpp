#include <roomwire/server/admission.hpp>
#include <roomwire/server/message_limiter.hpp>
#include <roomwire/server/requester.hpp>
#include <roomwire/server/tick_budget.hpp>

#include <optional>
#include <string>

#include "server/fixture.hpp"

namespace admission_test {

using namespace server_fixture;

/// How many of a burst of attempts get through.
int burst(address_limiter& limiter, std::string_view address, long long ms) {
  int passed = 0;
  for (int i = 0; i < 30; ++i) passed += limiter.try_acquire(address, at(ms)) ? 1 : 0;
  return passed;
}

TEST_CASE("an address's earlier attempts weigh less as the window slides, and refusals nothing") {
  address_limiter limiter{seed{1}};
  CHECK(burst(limiter, "a", 0) == 10);
  CHECK(burst(limiter, "b", 0) == 10);
  CHECK(burst(limiter, "a", 9'999) == 0);
  CHECK(burst(limiter, "a", 15'000) == 5);
  CHECK(burst(limiter, "b", 20'000) == 10);
  CHECK(burst(limiter, "a", 20'000) == 5);
}

TEST_CASE("the table of addresses never passes its cap, keeps a flooder, and empties with time") {
  address_limiter limiter{seed{1}, {.attempts = 1, .max_addresses = 3}};
  int floods = 0;
  for (int i = 0; i < 100; ++i) {
    floods += burst(limiter, "flooder", i);
    REQUIRE(burst(limiter, std::to_string(i), i) == 1);
    REQUIRE(limiter.size() <= 3);
  }
  CHECK(floods == 1);
  burst(limiter, "next", 21'000);
  CHECK(limiter.size() == 1);
}

TEST_CASE("admission refuses at capacity first, without counting, and then by address") {
  admission door{seed{1}, {.max_concurrent = 1, .per_address = address_limit{.attempts = 1}}};
  std::optional<upgrade_pass> first = door.admit("a", at(0));
  std::optional<upgrade_pass> copy = first;
  CHECK(*first);
  first.reset();
  const upgrade_refusal full = door.admit("b", at(0)).refusal();
  CHECK(full.status == 503);
  CHECK(full.body == "Server is at upgrade capacity, please retry");
  CHECK(full.retry_after == 2s);

  copy.reset();
  CHECK(door.admit("b", at(0)));
  const upgrade_refusal hasty = door.admit("a", at(0)).refusal();
  CHECK(hasty.status == 429);
  CHECK(hasty.body == "Too many upgrade requests");
  CHECK(door.in_flight() == 0);
}

TEST_CASE("admission has no limit until one is set, and a pass may outlive it") {
  std::vector<upgrade_pass> passes;
  admission door{seed{1}};
  for (int i = 0; i < 100; ++i) passes.push_back(door.admit("a", at(0)));
  CHECK(door.in_flight() == 100);
}

TEST_CASE("handshakes over a tick's budget wait their turn, up to a cap") {
  tick_budget budget{{.per_tick = 2, .max_waiting = 3}};
  std::string done;
  const auto run = [&](char name) { return budget.run([&done, name] { done += name; }); };
  for (const char name : std::string_view{"abcde"}) run(name).value();
  CHECK(code_of(run('!')) == errc::limit_reached);
  CHECK(done == "ab");
  budget.tick();
  run('f').value();
  CHECK(done == "abcd");
  budget.tick();
  CHECK(done == "abcdef");
  CHECK(budget.needs_tick());
  budget.tick();
  CHECK_FALSE(budget.needs_tick());
}

TEST_CASE("a message over its connection's rate is shed, and told when to retry") {
  named_hub server{seed{1}};
  const message_limiter limiter{server, {.per_second = 10, .burst = 2}};
  host_log host{server};
  peer ann{server};
  peer bob{server};
  host.take();
  for (const char* text : {"1", R"({"type":"2"})", "3"}) ann.say(text);
  bob.say("bob");
  CHECK(ann.heard() == lines{R"({"type":"message-overloaded","reason":"rate_limit",)"
                             R"("scope":"connection","retryAfterMs":100})"});
  server.advance(at(99));
  ann.say("4");
  server.advance(at(100));
  ann.say("5");
  server.advance(at(60'000));
  for (const char* text : {"6", "7", "8"}) ann.say(text);
  CHECK(host.take() == lines{"1", R"({"type":"2"})", "bob", "5", "6", "7"});
}

TEST_CASE("frames that the hub or a plug-in takes are exempt, but not look-alikes for the host") {
  named_hub server{seed{1}};
  const message_limiter limiter{server, {.burst = 1}};
  const requester asker{server};
  host_log host{server};
  peer ann{server};
  host.take();
  for (int i = 0; i < 3; ++i) {
    ann.hello({});
    ann.ask("unsubscribe", "t");
    ann.say(R"({"type":"reply","ref":1})");
  }
  CHECK(ann.heard().empty());
  for (const char* type : {"reply", "reply", "subscribe"}) ann.say(control_frame(type).str());
  CHECK(host.take() == lines{R"({"type":"reply"})"});
  CHECK(each("type", ann.heard()) == lines(2, "message-overloaded"));
}

}  // namespace admission_test

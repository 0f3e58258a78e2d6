#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "room.hpp"
#include "support/catch.hpp"
#include "support/slow_check.hpp"

namespace presence_service_access_test {

using namespace roomwire;
using namespace presence_room;

/// A room whose host answers each check later.
struct slow_room : room, support::slow_check {
  slow_room() : slow_check{hub} {}

  void answer(bool allowed) {
    for (const ticket& each : std::exchange(tickets, {})) hub.resolve(each, allowed);
  }
};

TEST_CASE("a snapshot request is checked, and does not make the asker present") {
  room r;
  r.hub.authorise([](const access_request& asked, const std::string& who) {
    return asked.wants != access::watch || who != user("eve");
  });
  member a{r, "a"};
  tab eve{r, user("eve")};
  eve.watch();
  watcher w{r};
  CHECK(eve.heard().empty());
  CHECK(w.shown() == r.truth());
  CHECK(r.presence.count("r") == 1);
  CHECK(r.presence.stats().refused_forbidden == 1);
  CHECK(r.presence.stats().connections == 2);

  for (const char* topic : {"__presence:r", "", "a\"b"}) w.watch(topic);
  CHECK(w.heard().empty());
  CHECK(r.presence.stats().refused_malformed == 3);
}

TEST_CASE("leaving the channel cancels a snapshot request that is waiting for its check") {
  slow_room r;
  tab ann{r, user("a")};
  ann.watch();
  REQUIRE(r.tickets.size() == 1);
  ann.leave("__presence:r");
  r.answer(true);
  r.wait();
  CHECK(ann.heard().empty());
  CHECK(r.hub.stats().subscriptions == 0);
  CHECK(r.presence.stats().connections == 0);
}

TEST_CASE("only what select gives is sent") {
  struct account {
    std::string id;
    std::string address;
  };
  hub<account> host{seed{1}};
  const presence::service service{
      host, [](const account& who) { return json::object{}.add("id", who.id); }};
  support::peer ann{host, account{"a", "192.0.2.1"}};
  ann.ask("subscribe", "r");
  CHECK(parsed(ann.heard().at(0))["data"].str() == R"({"a":{"id":"a"}})");
}

TEST_CASE("a client's bad update is refused whole, counted and explained") {
  presence::options options = chatty();
  options.max_update_bytes = 200;
  room r{options};
  member a{r, "a"};
  watcher w{r};
  a.set(R"({"mood":1,"role":"admin"})");
  a.set("[1]");
  a.ask("presence-update", "r");
  a.set(R"({"mood":")" + std::string(200, 'x') + "\"}");
  a.set(R"({"mood":)" + std::string(64, '[') + std::string(64, ']') + "}");
  w.set(R"({"mood":1})");
  r.wait();
  CHECK(w.events().empty());
  const lines causes = r.take_refusals();
  REQUIRE(causes.size() == 6);
  CHECK(causes[0] == "a field is not in client_fields");
  CHECK(causes[5] == "not present in the topic");
  const presence::service_stats& stats = r.presence.stats();
  CHECK(stats.refused_forbidden == 1);
  CHECK(stats.refused_malformed == 2);
  CHECK(stats.refused_oversized == 2);
  CHECK(stats.refused_absent == 1);

  CHECK(r.presence.update(a.id, "r", json::literal("1")).error().code == errc::wrong_shape);
  CHECK(r.presence.update(w.id, "r", json::literal("{}")).error().code == errc::not_member);
  CHECK(r.presence.update(a.id, "r", json::literal(R"({"role":"admin"})")));
  a.close();
  CHECK(r.presence.update(a.id, "r", json::literal("{}")).error().code == errc::closed);
}

TEST_CASE("clients may set nothing by default, and never the identity") {
  const bool any = GENERATE(false, true);
  room r{{.any_client_field = any}};
  tab a{r, R"({"name":"Ann"})"};
  a.join();
  for (const char* fields : {R"({"name":"Bo"})", R"({"id":"b"})", R"({"mood":1})"}) a.set(fields);
  CHECK(r.presence.list("r").at(0).value.str() ==
        (any ? R"({"name":"Ann","mood":1})" : R"({"name":"Ann"})"));
}

TEST_CASE("a presence frame with no topic is the host's") {
  room r;
  int passed_on = 0;
  r.hub.on_message([&](auto&&...) { ++passed_on; });
  member a{r, "a"};
  a.say(R"({"type":"presence-snapshot","topic":7})");
  a.set("7");
  CHECK(passed_on == 1);
}

TEST_CASE("fields sent while checks are pending are merged, and wait for approval") {
  slow_room r;
  member a{r, "a"};
  a.set(R"({"mood":1,"typing":true})");
  a.set(R"({"role":1})");
  a.set(R"({"mood":2})");

  SECTION("of the subscribe and then of the write") {
    r.answer(true);
    CHECK(r.presence.list("r").at(0).value.str() == user("a"));
    r.answer(true);
    r.wait();
    CHECK(a.shown().at("a").at("mood") == "2");
    CHECK(a.shown().at("a").at("typing") == "true");
    a.set(R"({"mood":3})");
    CHECK(r.tickets.empty());
  }
  SECTION("a denied write stands until the next subscribe") {
    r.answer(true);
    r.answer(false);
    a.set(R"({"mood":3})");
    CHECK(r.presence.stats().refused_forbidden == 3);
    a.join();
    r.answer(true);
    a.set(R"({"mood":4})");
    r.answer(true);
    CHECK(r.presence.list("r").at(0).value.str() == R"({"id":"a","mood":4})");
  }
  SECTION("a denied subscribe discards them") {
    r.answer(false);
    CHECK(r.presence.stats().connections == 0);
    CHECK(r.presence.stats().refused_absent == 1);
  }
}

TEST_CASE("an approval after a close, an unsubscribe or a revoke leaves nothing") {
  slow_room r;
  member a{r, "a"};
  a.watch();
  a.watch();
  a.set(R"({"mood":1})");
  CHECK(r.tickets.size() == 2);
  SECTION("close") { a.close(); }
  SECTION("unsubscribe") { a.leave(); }
  SECTION("revoke") { r.hub.revoke(a.id, "r"); }
  r.answer(true);
  r.wait();
  CHECK(a.events().empty());
  CHECK(r.presence.stats().connections + r.presence.stats().topics == 0);
}

TEST_CASE("a revoked member hears no more, and must pass the check to watch") {
  room r;
  member a{r, "a"};
  a.watch();
  watcher w{r};
  static_cast<void>(a.events());
  r.hub.authorise([](auto&&...) { return false; });
  r.hub.revoke(a.id, "r");
  a.watch();
  r.wait(30'000);
  CHECK(a.heard().empty());
  CHECK(w.events() == lines{"diff -a"});
}

TEST_CASE("at a cap the newcomer is refused, and nobody else suffers") {
  presence::options options;
  std::string topic = "r";
  SECTION("connections") { options.max_connections = 1; }
  SECTION("members") { options.max_members = 1; }
  SECTION("topics") {
    options.max_topics = 1;
    topic = "s";
  }
  room r{options};
  member a{r, "a"};
  tab b{r, user("b")};
  b.join(topic);
  r.wait();
  CHECK(a.events() == lines{"state a", "diff +a"});
  CHECK(b.events().empty());
  CHECK(r.presence.stats().refused_at_cap == 1);
  CHECK(r.presence.stats().connections == 1);
}

TEST_CASE("a connection's topics are capped, watched ones too") {
  room r{{.max_topics_per_connection = 2}};
  member a{r, "a"};
  a.watch("s");
  a.watch("t");
  CHECK(r.take_refusals() == lines{"the connection is at max_topics_per_connection"});
  a.leave("s");
  CHECK(r.presence.join(a.id, "t"));
}

TEST_CASE("an identity that cannot be a member is refused") {
  room r;
  tab a{r, GENERATE(as<std::string>{}, "7", R"({"id":[]})", user(std::string(2000, 'k')))};
  a.join();
  r.wait();
  CHECK(r.take_refusals().size() == 1);
  CHECK(r.presence.stats().connections + r.presence.stats().topics == 0);
  CHECK(r.hub.subscriber_count("__presence:r") == 0);
}

/// Notes how many are present each time that it hears of a subscribe.
struct counter final : plugin {
  explicit counter(hub_base& host) : plugin{host} {}

  void on_subscribed(subscription& /*made*/, json::view /*recover*/) override {
    seen.push_back(members->count("r"));
  }

  const presence::service* members = nullptr;
  std::vector<std::size_t> seen;
};

TEST_CASE("the service hears notices in the order in which the host made its plug-ins") {
  hub<std::string> host{seed{1}};
  counter before{host};
  const presence::service service{host, parsed};
  counter after{host};
  before.members = after.members = &service;
  support::peer ann{host, user("a")};
  ann.ask("subscribe", "r");
  CHECK(before.seen == std::vector<std::size_t>{0});
  CHECK(after.seen == std::vector<std::size_t>{1});
}

TEST_CASE("a service that goes before its connections leaves no timer or check behind") {
  hub<std::string> host{seed{1}};
  host.authorise([](const access_request& asked, const std::string& /*user*/) {
    return asked.wants == access::watch ? verdict::later() : verdict::allow();
  });
  std::optional<presence::service> service;
  service.emplace(host, parsed, presence::options{.grace = std::chrono::seconds{1}});
  support::peer ann{host, user("a")};
  support::peer bob{host, user("b")};
  ann.ask("subscribe", "r");
  bob.ask("subscribe", "r");
  bob.close();
  ann.ask("presence-snapshot", "s");
  REQUIRE(host.stats().pending_checks == 1);
  service.reset();
  CHECK(host.stats().pending_checks == 0);
  CHECK_FALSE(host.next_deadline());
  ann.close();
  CHECK(host.stats().subscriptions == 0);
}

}  // namespace presence_service_access_test

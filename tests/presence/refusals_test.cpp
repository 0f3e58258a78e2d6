#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "site.hpp"
#include "support/catch.hpp"

// Checks that fail or change their minds, full rooms, and replaced connections.
namespace presence_refusals_test {

using namespace roomwire;
using namespace presence_room;
using roomwire::access;

std::optional<refusal_cause> refusal_of(const visitor& who, access wants) {
  const auto found = who.it.refusal_of({"r", "presence", wants});
  return found ? std::optional{found->cause} : std::nullopt;
}

/// Its check denies `a` whatever is in `forbidden`.
struct guarded_site : site {
  guarded_site()
      : site{{.transient = {"typing"}, .any_client_field = true, .tab_fields = {"page"}}} {
    server->hub.authorise([this](const access_request& asked, const std::string& who) {
      return who != user("a") || !forbidden.contains(asked.wants);
    });
    run(200);
  }

  void forbid(std::set<access> what) {
    forbidden = std::move(what);
    for (const connection_id id : server->presence.connections("a")) server->hub.recheck(id);
    run(500);
  }

  std::set<access> forbidden;
  visitor& ann = add("a");
  visitor& bob = add("b");
};

TEST_CASE("a check that throws for a second keeps nobody out, and loses no field") {
  room r;
  member ann{r, "a"};
  r.hub.authorise([&r](const access_request& /*asked*/, const std::string& /*who*/) {
    if (r.now_ms < 1000) throw std::runtime_error{"no database"};
    return true;
  });
  tab bob{r, user("b")};
  tab eve{r, user("e")};
  ann.set(R"({"mood":1})");
  bob.join();
  eve.watch();
  bob.set(R"({"mood":2})");
  r.wait(900);
  CHECK(r.truth() == support::people{{"a", {{"id", R"("a")"}}}});
  r.wait(2000);
  const support::people expected{{"a", {{"id", R"("a")"}, {"mood", "1"}}},
                                 {"b", {{"id", R"("b")"}, {"mood", "2"}}}};
  CHECK(ann.shown() == expected);
  CHECK(bob.shown() == expected);
  CHECK(eve.shown() == expected);
}

TEST_CASE_METHOD(guarded_site, "an editor becomes a viewer, and an editor again") {
  ann.set(R"({"mood":1,"typing":true,"page":1})");
  run(200);
  forbid({access::write});
  CHECK(refusal_of(ann, access::write) == refusal_cause::denied);
  ann.set(R"({"mood":2})");
  run(200);
  CHECK(bob.people.find("a")->value.str() == happy_ann);

  forbid({});
  CHECK_FALSE(refusal_of(ann, access::write));
  CHECK(bob.people.find("a")->value.str() == R"({"id":"a","mood":2,"tabs":{"1":{"page":1}}})");
}

TEST_CASE_METHOD(guarded_site, "a recheck takes away only what is denied, and gives it back") {
  ann.set(R"({"mood":1})");
  const auto sees_roster = [&] { return server->hub.is_subscribed(*ann.id, "__presence:r"); };
  forbid({access::watch});
  CHECK(value_of("a") == happy_ann);
  CHECK(sees_roster());
  forbid({access::subscribe});
  CHECK(value_of("a") == "null");
  CHECK(sees_roster());
  forbid({access::subscribe, access::watch});
  CHECK_FALSE(sees_roster());
  CHECK(server->presence.stats().connections == 1);
  forbid({});
  CHECK(value_of("a") == happy_ann);
  CHECK(ann.people.list().size() == 2);
}

TEST_CASE_METHOD(guarded_site, "a user who is removed is told, and does not return unasked") {
  REQUIRE(server->presence.remove("r", "a"));
  run();
  CHECK(ann.it.refusal_of({"r", hub_service, access::subscribe}));
  CHECK(bob.people.list().size() == 1);
}

TEST_CASE("a user who finds the room full is told, and gets in when there is space") {
  const bool auto_join = GENERATE(true, false);
  site all{{.max_members = 1, .auto_join = auto_join, .client_fields = {"mood"}}};
  presence::service& people = all.server->presence;
  all.server->hub.on_subscribe([&](connection_id id, auto& /*who*/, std::string_view topic) {
    if (!auto_join) static_cast<void>(people.join(id, topic));
  });
  visitor& bob = all.add("b");
  visitor& ann = all.add("a");
  visitor& second_tab = all.add("b");
  ann.set(R"({"mood":1})");
  all.run(20'000);
  CHECK(refusal_of(ann, access::subscribe) == refusal_cause::full);
  CHECK_FALSE(refusal_of(second_tab, access::subscribe));
  CHECK(people.stats().refused_at_cap == 1);

  std::string expected = "null";
  SECTION("if it waits") { expected = happy_ann; }
  SECTION("but not if it has unsubscribed") { ann.topic.reset(); }
  SECTION("nor if the host has ended that") { people.leave(*ann.id, "r"); }
  SECTION("nor if the host has ended all") { people.leave(*ann.id); }
  SECTION("nor if the host has cleared presence") { people.clear(); }
  bob.topic.reset();
  second_tab.topic.reset();
  all.run(4200);
  CHECK_FALSE(refusal_of(ann, access::subscribe));
  CHECK(all.value_of("a") == expected);
}

TEST_CASE("a watcher past the service's limit is told, and watches when there is space") {
  site all{{.max_connections = 1}};
  visitor& ann = all.add("a");
  visitor& eve = all.add("e");
  eve.topic.reset();
  all.run(200);
  CHECK(refusal_of(eve, access::watch) == refusal_cause::full);
  all.server->hub.revoke(*ann.id, "r");
  all.run(1000);
  CHECK_FALSE(refusal_of(eve, access::watch));
  CHECK(eve.people.is_live());
}

TEST_CASE("a user whose connection is replaced does not leave, and keeps the host's fields") {
  site all{{.max_members = 2, .tab_fields = {"page"}}};
  visitor& ann = all.add("a");
  visitor& bob = all.add("b");
  all.run(200);
  const connection_id old = *ann.id;
  REQUIRE(all.server->presence.update(old, "r", parsed(R"({"mood":1,"page":1})")));
  all.run(200);
  client_tests::log_changes(bob, bob.people);
  site::strand(ann);

  SECTION("if it subscribes again") {
    all.run();
    CHECK(bob.told() == lines{"~a"});
    CHECK(all.value_of("a") == happy_ann);
  }
  SECTION("but soon does if not") {
    ann.topic.reset();
    all.run();
    CHECK(bob.told() == lines{"~a", "-a"});
  }
  CHECK_FALSE(all.server->hub.is_open(old));
}

}  // namespace presence_refusals_test

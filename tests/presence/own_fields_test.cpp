#include <chrono>
#include <string>

#include "site.hpp"
#include "support/catch.hpp"

// What a user has set stays on show.
namespace presence_own_fields_test {

using namespace roomwire;
using namespace presence_room;

TEST_CASE("a field returns with its user, but a transient one does not") {
  site all;
  visitor& ann = all.add("a");
  const visitor& bob = all.add("b");
  all.run(100);
  ann.set(R"({"mood":1,"typing":true})");
  all.run(100);

  SECTION("after a reconnect") { all.cut(ann); }
  SECTION("after a restart") { all.restart(); }
  SECTION("after an unsubscribe") {
    ann.topic.reset();
    all.run(100);
    CHECK(all.value_of("a") == "null");
    ann.topic = ann.follow("r");
  }
  SECTION("after the host has ended its presence") {
    all.server->presence.leave(*ann.id, "r");
    all.run(100);
    REQUIRE(all.server->presence.join(*ann.id, "r"));
  }
  all.run();
  CHECK(all.value_of("a") == happy_ann);
  CHECK(bob.people.find("a")->value.str() == happy_ann);
}

TEST_CASE("a field may be set before connecting") {
  site all;
  all.add("a").set(R"({"mood":1})");
  all.run(200);
  CHECK(all.value_of("a") == happy_ann);
}

TEST_CASE("a field may be set before being present, however large the roster") {
  site all;
  all.add("b").identity = R"({"id":"b","photo":")" + std::string(20'000, 'x') + R"("})";
  visitor& ann = all.add("a");
  ann.topic.reset();
  all.run(2000);
  ann.set(R"({"mood":1})");
  all.run(2000);
  ann.topic = ann.follow("r");
  all.run(2000);
  CHECK(all.value_of("a") == happy_ann);
}

TEST_CASE("a change or a clearing that was lost replaces what the server has kept") {
  const std::string value = GENERATE("2", "null");
  site all{{.client_fields = {"mood"}, .grace = std::chrono::minutes{1}}};
  visitor& ann = all.add("a");
  ann.set(R"({"mood":1})");
  all.run(200);
  ann.has_network = false;
  ann.set(R"({"mood":)" + value + '}');
  all.run(100);
  all.cut(ann);
  ann.has_network = true;
  all.run();
  CHECK(all.value_of("a") == R"({"id":"a","mood":)" + value + '}');
}

TEST_CASE("a tab that returns does not undo a later write") {
  site all;
  visitor& one = all.add("a");
  visitor& two = all.add("a");
  const bool is_first_older = GENERATE(true, false);
  visitor& older = is_first_older ? one : two;
  visitor& newer = is_first_older ? two : one;
  all.run(200);
  older.set(R"({"mood":0})");
  all.run(200);

  SECTION("by another tab") {
    newer.set(R"({"mood":1})");
    all.run(200);
    all.cut(older);
    all.run();
    CHECK(all.value_of("a") == happy_ann);
    all.restart();
  }
  SECTION("by the host") {
    REQUIRE(all.server->presence.update(*newer.id, "r", parsed(R"({"mood":1})")));
    all.cut(older);
  }
  all.run();
  CHECK(all.value_of("a") == happy_ann);
}

TEST_CASE("fields that outgrow a frame all return, and one that is refused harms no other") {
  site all{{.client_fields = {"x", "y", "z", "page"}, .tab_fields = {"page"}}};
  visitor& ann = all.add("a");
  all.run(100);
  ann.set(R"({"forbidden":1})");
  ann.set(R"({"page":3})");
  // The longest value that fits a frame, which leaves no room for an age.
  const std::string longest(8191 - 56, 'v');
  CHECK(ann.people.update(json::object{}.add("x", longest + 'v')).error().code == errc::too_large);
  for (const char* name : {"x", "y", "z"})
    REQUIRE(ann.people.update(json::object{}.add(name, longest)));
  all.run(100);
  all.cut(ann);
  all.run();
  const auto shown = all.server->truth().at("a");
  for (const char* name : {"x", "y", "z"}) CHECK(shown.at(name).size() == longest.size() + 2);
  CHECK(shown.at("tabs") == R"({"2":{"page":3}})");
}

TEST_CASE("a store keeps no more fields than any server would") {
  visitor ann{"a"};
  for (int name = 0; name < 1024; ++name) {
    ann.people.update(json::object{}.add(std::to_string(name), 0)).value();
  }
  CHECK(ann.people.update(parsed(R"({"0":1,"more":0})")).error().code == errc::limit_reached);
  const std::string large(8000, 'v');
  int taken = 0;
  while (ann.people.update(json::object{}.add(std::to_string(taken), large))) ++taken;
  CHECK(taken == 65);
  CHECK(ann.people.update(parsed(R"({"0":null})")));
}

TEST_CASE("a field that finds the socket full goes when it has room") {
  client_tests::script run{{.max_buffered_bytes = 1}};
  presence::store people{run.it, "r"};
  run.open();
  run.socket->stall();
  CHECK(people.update(parsed(R"({"n":1})")));
  CHECK(people.update(parsed(R"({"n":2})")));
  run.wait(std::chrono::seconds{1});
  run.socket->resume();
  run.wait(std::chrono::seconds{1});
  CHECK(run.sent().back() == R"({"type":"presence-update","topic":"r","fields":{"n":2},"age":0})");
}

TEST_CASE("an age that is no length of time is ignored") {
  room r;
  member ann{r, "a"};
  r.wait(1000);
  int mood = 0;
  for (const std::string age : {"-1", "null", R"("5")", "0"}) {
    ann.set(R"({"mood":)" + std::to_string(++mood) + R"(},"age":)" + age);
    CHECK(r.truth().at("a").at("mood") == std::to_string(mood));
  }
  ann.set(R"({"mood":9},"age":1e300)");
  CHECK(r.truth().at("a").at("mood") == "4");
}

}  // namespace presence_own_fields_test

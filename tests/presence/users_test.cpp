#include <chrono>
#include <deque>
#include <string>
#include <vector>

#include "room.hpp"
#include "support/catch.hpp"

// Renaming, finding and removing users.
namespace presence_users_test {

using namespace roomwire;
using namespace presence_room;
using ids = std::vector<connection_id>;

void become(room& r, const tab& who, std::string identity) {
  *r.hub.user(who.id) = std::move(identity);
  r.hub.identity_changed(who.id);
}

TEST_CASE("a renamed user keeps their fields in every topic, with no leave") {
  room r;
  member ann{r, "a"};
  member other_tab{r, "a"};
  ann.join("s");
  ann.set(R"({"mood":1,"typing":true})");
  watcher w{r};
  become(r, ann, R"({"id":"a","name":"Anna"})");
  r.wait();
  CHECK(w.events() == lines{"diff +a", R"(diff ~a{"typing":true})"});
  CHECK(r.value_of("a") == R"({"id":"a","name":"Anna","mood":1})");
  CHECK(r.value_of("a", "s") == R"({"id":"a","name":"Anna"})");
  CHECK(other_tab.shown() == w.shown());

  r.hub.identity_changed(ann.id);
  r.hub.identity_changed(w.id);
  r.wait();
  CHECK(w.events().empty());
  ann.close();
  CHECK(r.value_of("a") == R"({"id":"a","name":"Anna","mood":1})");
}

TEST_CASE("an anonymous member keeps its key when it is renamed") {
  room r;
  tab guest{r, "{}"};
  guest.join();
  become(r, guest, R"({"name":"Guest"})");
  CHECK(r.value_of("__conn:1") == R"({"name":"Guest"})");
  CHECK(r.presence.count("r") == 1);
}

TEST_CASE("a connection whose key changes takes only the client's fields to its new user") {
  room r{{.max_members = 1,
          .client_fields = {"mood", "page"},
          .grace = std::chrono::seconds{5},
          .tab_fields = {"page"}}};
  member ann{r, "guest"};
  ann.set(R"({"mood":1,"page":2})");
  REQUIRE(r.presence.update(ann.id, "r", parsed(R"({"role":"host"})")));
  watcher w{r};
  become(r, ann, user("a"));
  r.wait();
  CHECK(w.events() == lines{"diff +a -guest"});
  CHECK(r.value_of("a") == R"({"id":"a","mood":1,"tabs":{"1":{"page":2}}})");
  CHECK(ann.shown() == r.truth());
  CHECK(r.presence.connections("a") == ids{ann.id});
  CHECK(r.presence.connections("guest").empty());
}

TEST_CASE("an identity that is refused leaves the member as it was") {
  room r{{.max_identity_bytes = 32}};
  member ann{r, "a"};
  become(r, ann, R"({"id":"a","name":"far too long a name"})");
  become(r, ann, R"({"id":"b","name":"far too long a name"})");
  become(r, ann, R"({"id":[]})");
  CHECK(r.take_refusals().size() == 3);
  CHECK(r.value_of("a") == user("a"));
  CHECK(r.presence.count("r") == 1);
}

TEST_CASE("a flood of renames gathers as a crowd's joins do") {
  room r;
  std::deque<watcher> crowd;
  for (int made = 0; made < 100; ++made) crowd.emplace_back(r);
  const member ann{r, "a"};
  for (int step = 0; step < 500; ++step, r.wait(4)) {
    become(r, ann, R"({"id":"a","n":)" + std::to_string(step) + '}');
  }
  r.wait(1000);
  CHECK(crowd.front().shown().at("a").at("n") == "499");
  // One at each flush would be 125.
  CHECK(r.presence.stats().diffs <= 12);
}

TEST_CASE("a user's connections are found until they close") {
  room r;
  member first{r, "a"};
  member bob{r, "b"};
  tab second{r, user("a")};
  const tab idle{r, user("a")};
  second.join("s");
  first.leave();
  CHECK(r.presence.connections("a") == ids{first.id, second.id, idle.id});
  CHECK(r.presence.contains("s", "a"));
  CHECK_FALSE(r.presence.contains("r", "a"));
  CHECK_FALSE(r.presence.find("nowhere", "a"));

  ids at_close;
  r.hub.on_close([&](auto, auto&, auto&) { at_close = r.presence.connections("a"); });
  first.close();
  r.hub.on_close({});
  CHECK(at_close == ids{second.id, idle.id});
  CHECK(r.presence.connections("").empty());
}

TEST_CASE("a user who is removed loses all they have of that topic, and nothing else") {
  room r{{.grace = std::chrono::seconds{5}}};
  member ann{r, "a"};
  member bob{r, "b"};
  tab watching{r, user("a")};
  ann.join("s");
  watching.watch();
  watcher w{r};

  REQUIRE(r.presence.remove("r", "a"));
  static_cast<void>(watching.heard());
  r.wait();
  CHECK(w.events() == lines{"diff -a"});
  CHECK(watching.heard().empty());
  CHECK_FALSE(r.hub.is_subscribed(ann.id, "r"));
  CHECK(r.presence.contains("s", "a"));

  bob.close();
  REQUIRE(r.presence.contains("r", "b"));
  REQUIRE(r.presence.remove("r", "b"));
  CHECK(r.presence.count("r") == 0);

  CHECK(r.presence.remove("r", "nobody"));
  CHECK(r.presence.remove("", "a").error().code == errc::invalid_name);
  CHECK(r.presence.remove("r", "\xff").error().code == errc::invalid_utf8);
}

TEST_CASE("an anonymous member is removed by its key") {
  room r;
  tab guest{r, "{}"};
  guest.join();
  REQUIRE(r.presence.remove("r", "__conn:1"));
  CHECK(r.presence.count("r") == 0);
}

TEST_CASE("a connection that has not joined is asked who it is once, and only for a search") {
  hub<std::string> host{seed{1}};
  const support::peer early{host, user("a")};
  int selects = 0;
  presence::service people{host, [&](const std::string& it) {
                             ++selects;
                             return parsed(it);
                           }};
  support::peer ann{host, user("a")};
  support::peer gone{host, user("a")};
  const support::peer unnamed{host, std::string{"makes select throw"}};
  const support::peer idle{host, user("a")};
  ann.ask("subscribe", "r");
  gone.close();
  CHECK(selects == 1);
  CHECK(people.connections("a") == ids{early.id, ann.id, idle.id});
  REQUIRE(people.remove("r", "a"));
  CHECK(selects == 4);
}

}  // namespace presence_users_test

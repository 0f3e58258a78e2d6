#include <chrono>
#include <deque>
#include <stdexcept>
#include <string>

#include "room.hpp"
#include "support/catch.hpp"

namespace presence_service_test {

using namespace roomwire;
using namespace presence_room;
using namespace std::chrono_literals;

TEST_CASE("a JSON client's presence frames are exact") {
  room r;
  tab ann{r, R"({"id":"a","name":"Ann"})"};
  ann.join("room");
  r.wait();
  r.presence.update(ann.id, "room", json::literal(R"({"typing":true})")).value();
  r.wait(30'000);
  const std::string head = R"({"topic":"__presence:room","event":)";
  const std::string all = R"({"a":{"id":"a","name":"Ann"}})";
  CHECK(ann.heard() ==
        lines{head + R"("state","data":)" + all + "}",
              head + R"("diff","data":{"joins":)" + all + R"(,"leaves":{}},"seq":1})",
              head + R"("diff","data":{"joins":{},"leaves":{},)" +
                  R"("updates":{"a":{"typing":true}}},"seq":2})",
              head + R"("heartbeat","data":)" + all + R"(,"seq":3})"});
}

TEST_CASE("state comes before the ack, and presence asks for compression") {
  room r;
  tab ann{r, user("a"), true};
  ann.say(R"({"type":"subscribe","topic":"r","ref":1})");
  const auto sent = ann.socket.take();
  REQUIRE(sent.size() == 3);
  CHECK(sent[0].bytes == R"({"type":"wire-id","topic":"__presence:r","id":1})");
  CHECK(sent[1].bytes == std::string{"\3\1\1\0\1\1\1a\n", 9} + user("a"));
  CHECK(sent[1].compress);
  CHECK(parsed(sent[2].bytes)["type"].is("subscribed"));
}

TEST_CASE("JSON and binary clients see the same events, and only updates are JSON for both") {
  presence::options options = chatty();
  options.binary = GENERATE(true, false);
  room r{options};
  watcher text{r};
  watcher binary{r, true};
  member b{r, "b"};
  member ten{r, "10"};
  member two{r, "2"};
  r.wait();
  b.set(R"({"mood":1})");
  two.close();
  r.wait(30'000);
  const lines expected{"diff +2 +10 +b", R"(diff -2 ~b{"mood":1})", "heartbeat 10 b"};
  CHECK(text.events() == expected);
  CHECK(binary.events() == expected);
  CHECK(text.binary_frames == 0);
  CHECK(binary.binary_frames == (options.binary ? 3 : 0));
}

TEST_CASE("two tabs are one join, and one leave after the last") {
  room r;
  watcher w{r};
  member first{r, "a"};
  r.wait();
  member second{r, "a"};
  r.wait();
  first.close();
  r.wait();
  CHECK(w.events() == lines{"diff +a"});
  CHECK(second.events() == lines{"state a"});
  second.close();
  r.wait();
  CHECK(w.events() == lines{"diff -a"});

  member again{r, "a"};
  r.wait();
  CHECK(w.events() == lines{"diff +a"});
}

TEST_CASE("each join without a key is a member of its own") {
  room r{{.key = "uid", .key_prefix = "n1:"}};
  tab first{r, R"({"uid":42})"};
  tab second{r, R"({"uid":"42"})"};
  tab nobody{r, R"({"id":"a"})"};
  tab other{r, R"({"uid":null})"};
  for (tab* each : {&first, &first, &second, &nobody, &other}) each->join();
  CHECK(r.presence.count("r") == 3);
  CHECK(other.events() == lines{"state 42 __conn:n1:1 __conn:n1:2"});
  CHECK(first.events() == lines{"state 42"});
}

TEST_CASE("users with awkward keys all appear") {
  room r;
  watcher w{r, GENERATE(false, true)};
  std::deque<member> all;
  for (const char* key : {"__proto__", "10", "", "\"\\\n", "\xe2\x80\xa8\xf0\x9f\x98\x80"}) {
    all.emplace_back(r, key);
  }
  r.wait();
  CHECK(w.shown() == r.truth());
  CHECK(w.shown().size() == 5);
  CHECK(w.shown().at("__key:__proto__").at("id") == R"("__proto__")");
}

TEST_CASE("of two tabs that set one field, the later wins, even after it closes") {
  room r;
  member first{r, "a"};
  member second{r, "a"};
  watcher w{r};
  second.set(R"({"mood":2})");
  first.set(R"({"mood":1})");
  first.close();
  r.wait();
  CHECK(w.events() == lines{R"(diff ~a{"mood":1})"});
  second.set(R"({"mood":1})");
  r.wait();
  CHECK(w.events().empty());
}

TEST_CASE("fifty joins in one window are one diff, and later ones do not extend it") {
  room r;
  watcher w{r};
  std::deque<member> crowd;
  std::string expected = "diff";
  for (int i = 0; i < 50; ++i) {
    crowd.emplace_back(r, "u" + std::to_string(i));
    expected += " +u" + std::to_string(i);
    if (i % 10 == 0) r.wait(3);
  }
  CHECK(w.events().empty());
  r.wait(1);
  CHECK(w.events() == lines{expected});
}

TEST_CASE("what is set in the window of a join is not lost") {
  room r;
  watcher w{r};
  member a{r, "a"};
  a.set(R"({"typing":true,"mood":1})");
  r.presence.flush();
  CHECK(w.events() == lines{"diff +a", R"(diff ~a{"typing":true})"});
  CHECK(w.shown().at("a").at("mood") == "1");
}

TEST_CASE("a transient value is sent again only after something has wiped it") {
  room r;
  member a{r, "a"};
  watcher w{r};
  const auto type = [&] {
    a.set(R"({"typing":true})");
    r.wait();
    return w.events();
  };
  const lines sent{R"(diff ~a{"typing":true})"};
  CHECK(type() == sent);
  CHECK(type().empty());
  r.wait(30'000);
  CHECK(w.shown() == support::people{{"a", {{"id", R"("a")"}}}});
  CHECK(type() == sent);

  watcher late{r};
  CHECK_FALSE(late.shown().at("a").contains("typing"));
  CHECK(type() == sent);
  CHECK(late.shown().at("a").contains("typing"));
}

TEST_CASE("typing is cleared when the tab that typed closes") {
  room r;
  member idle{r, "a"};
  member typing{r, "a"};
  watcher w{r};
  typing.set(R"({"typing":true})");
  r.wait();
  REQUIRE(w.shown().at("a").contains("typing"));
  typing.close();
  member b{r, "b"};
  CHECK(b.shown() == r.truth());
  r.wait();
  CHECK(w.shown() == r.truth());
  CHECK_FALSE(w.shown().at("a").contains("typing"));
}

TEST_CASE("a return inside the grace period shows nothing") {
  presence::options options = chatty();
  options.grace = 1s;
  room r{options};
  member a{r, "a"};
  a.set(R"({"mood":1})");
  watcher w{r};
  a.close();
  r.wait(999);
  member back{r, "a"};
  r.wait(2000);
  CHECK(w.events().empty());
  CHECK(back.shown().at("a").at("mood") == "1");

  SECTION("and one outside it, a leave and a join") {
    back.close();
    r.wait(1016);
    member late{r, "a"};
    r.wait();
    CHECK(w.events() == lines{"diff -a", "diff +a"});
  }
  SECTION("but typing stops at once") {
    back.set(R"({"typing":true})");
    r.wait();
    back.close();
    r.wait();
    CHECK(w.events() == lines{R"(diff ~a{"typing":true})", "diff +a"});
  }
  SECTION("an unsubscribe or an anonymous user gets no grace") {
    tab nobody{r, "{}"};
    nobody.join();
    r.wait();
    nobody.close();
    back.leave();
    r.wait();
    CHECK(w.events() == lines{"diff +__conn:1", "diff -__conn:1 -a"});
  }
  SECTION("clear ends it") {
    back.close();
    r.presence.clear();
    CHECK(r.presence.count("r") == 0);
  }
}

TEST_CASE("heartbeats keep a quiet room, and settings that would not are flagged") {
  const auto [period, beats] = GENERATE(table<int, std::size_t>({{30, 4}, {0, 0}, {120, 1}}));
  room r{{.heartbeat = std::chrono::seconds{period}}};
  member a{r, "a"};
  watcher w{r};
  w.watch("empty");
  CHECK(w.events() == lines{"state"});
  r.wait(120'000);
  CHECK(w.events() == lines(beats, "heartbeat a"));
  CHECK(r.hub.metrics().find("presence.heartbeat_too_slow") == (period == 30 ? 0 : 1));
}

TEST_CASE("a batch of subscribes joins each topic, and an unsubscribe leaves one") {
  room r;
  tab a{r, user("a")};
  a.say(R"({"type":"subscribe-batch","topics":["r","s"]})");
  CHECK(r.presence.count("r") == 1);
  a.leave("r");
  CHECK(r.presence.count("r") == 0);
  CHECK(r.presence.count("s") == 1);
}

TEST_CASE("a host can choose the topics itself") {
  room r{{.auto_join = false}};
  r.hub.on_subscribe([&](connection_id id, std::string& /*user*/, std::string_view topic) {
    if (topic == "r") r.presence.join(id, topic).value();
  });
  member a{r, "a"};
  a.join("s");
  CHECK(r.presence.count("r") == 1);
  CHECK(r.presence.count("s") == 0);
  CHECK(r.presence.join(a.id, "__r").error().code == errc::invalid_name);
  r.wait();
  static_cast<void>(a.events());

  SECTION("leaving ends the channel") {
    r.presence.leave(a.id, "r");
    r.wait();
    CHECK(a.events().empty());
  }
  SECTION("unless it also watches") {
    r.presence.snapshot(a.id, "r").value();
    r.presence.leave(a.id, "r");
    r.wait();
    CHECK(a.events() == lines{"state a", "diff -a"});
    r.presence.leave(a.id);
    CHECK(r.hub.subscriber_count("__presence:r") == 0);
  }
  SECTION("clear tells those who watch") {
    r.presence.clear();
    r.wait();
    CHECK(a.events() == lines{"diff -a"});
  }
  CHECK(r.presence.list("r").empty());
}

TEST_CASE("the host hears each net change, and may act on it") {
  room r;
  member a{r, "a"};
  lines heard;
  r.presence.on_change([&](std::string_view topic, const presence::change& net) {
    heard.push_back(std::string{topic}.append(net.value.str()).append(net.fields.str()));
    if (net.kind == presence::change_kind::joined) {
      r.presence.update(a.id, topic, json::literal(R"({"seat":1})")).value();
    }
  });
  r.wait(32);
  a.close();
  r.wait();
  CHECK(heard == lines{R"(r{"id":"a"}null)", R"(r{"id":"a","seat":1}{"seat":1})",
                       R"(r{"id":"a","seat":1}null)"});
}

TEST_CASE("a user is gone by the time the host hears of the close") {
  room r;
  std::size_t count = 9;
  r.hub.on_close([&](auto&&...) { count = r.presence.count("r"); });
  member a{r, "a"};
  a.close();
  CHECK(count == 0);
}

TEST_CASE("closing subscribers from inside a diff harms no other") {
  room r;
  watcher first{r};
  watcher second{r};
  watcher third{r};
  first.socket.on_send([&](const auto& /*message*/) {
    first.close();
    second.close();
    return true;
  });
  member a{r, "a"};
  r.wait();
  CHECK(second.events().empty());
  CHECK(third.events() == lines{"diff +a"});
}

TEST_CASE("a select that throws leaves nothing behind, nor do users who have gone") {
  room r;
  tab broken{r, "not JSON"};
  CHECK_THROWS_AS(broken.join(), failure);
  CHECK(r.presence.stats().connections == 0);
  broken.close();
  {
    member a{r, "a"};
    watcher w{r};
    CHECK(r.presence.stats().members == 1);
  }
  r.wait();
  const presence::service_stats& stats = r.presence.stats();
  CHECK(stats.topics + stats.connections + stats.members + r.hub.stats().topics == 0);
  CHECK_FALSE(r.hub.next_deadline().has_value());
}

struct diary : presence::observer {
  void on_occupied(std::string_view /*topic*/) override { heard.emplace_back("occupied"); }
  void on_vacated(std::string_view /*topic*/) override { heard.emplace_back("vacated"); }
  void on_share(std::string_view /*topic*/, std::string_view key,
                const presence::share& held) override {
    heard.push_back(std::string{key} + std::to_string(held.fields.size()));
  }
  void on_withdrawn(std::string_view /*topic*/, std::string_view key) override {
    heard.push_back("-" + std::string{key});
  }
  lines heard;
};

TEST_CASE("an observer hears this hub's shares, and a dropped node's users leave once") {
  diary link;
  room r;
  r.presence.add_observer(link);
  member a{r, "a"};
  a.set(R"({"mood":1})");
  for (const char* key : {"a", "b", "c"})
    r.presence.apply(7, "r", key, {parsed(user(key))}).value();
  r.presence.apply(8, "r", "c", {parsed(user("c"))}).value();
  watcher w{r};
  CHECK(r.presence.local_shares("r").size() == 1);

  r.presence.drop(7);
  r.wait();
  r.presence.withdraw(8, "r", "c");
  r.wait();
  CHECK(w.events() == lines{"diff -b", "diff -c"});
  w.close();
  a.close();
  CHECK(link.heard == lines{"occupied", "a0", "a1", "-a", "vacated"});
}

}  // namespace presence_service_test

#include <set>
#include <stdexcept>

#include "client/script.hpp"

namespace client_tests::subscribing {

void ack(script& run, std::string_view topic, int ref, int epoch) {
  run.say(
      control_frame("subscribed").add("topic", topic).add("ref", ref).add("epoch", epoch).str());
}

TEST_CASE("topics are counted, and new ones go together") {
  script run;
  run.open();
  auto first = run.follow("a");
  auto second = run.follow("a");
  const auto other = run.follow("b");
  const auto local = run.follow("__local");
  run.follow("never").release();
  CHECK(run.sent() == lines{R"({"type":"subscribe-batch","topics":["a","b"],"ref":1})"});
  ack(run, "a", 1, 5);
  CHECK((first.is_acknowledged() && !other.is_acknowledged()));

  run.say("a", "e", "1");
  first.release();
  run.say("a", "e", "2");
  run.say("__local", "e", "3");
  CHECK(run.told() == lines{"a e 1", "a e 1", "a e 2", "__local e 3"});
  CHECK(run.sent().empty());
  second = {};
  CHECK(run.sent() == lines{R"({"type":"unsubscribe","topic":"a"})"});
  CHECK(run.it.subscribe("a\"b").error().code == errc::invalid_name);
}

TEST_CASE("a send follows the subscribes that were made before it") {
  script run;
  run.open();
  const auto chat = run.follow("chat");
  CHECK(run.it.send(parsed("1")));
  CHECK(run.sent() == lines{R"({"type":"subscribe","topic":"chat","ref":1})", "1"});
}

TEST_CASE("batches fit the server's limits, recovery included") {
  const auto padding = static_cast<std::size_t>(GENERATE(0, 100, 1020));
  script run;
  std::vector<client_subscription> kept;
  for (int i = 0; i < 450; ++i) {
    const std::string topic = std::string(padding, 'x') + std::to_string(i);
    kept.push_back(run.it.subscribe(topic).value());
  }
  for (const std::string& text : run.open()) {
    const json::view request = parsed(text);
    for (const json::view topic : request["topics"].elements()) {
      run.say(*topic.as_string(), "e", "0", max_wire_integer);
    }
  }
  std::set<std::string> asked;
  for (const std::string& text : run.reopen()) {
    CHECK(text.size() < control_frame_limit);
    const std::size_t before = asked.size();
    for (const json::view topic : parsed(text)["topics"].elements()) asked.emplace(topic.str());
    CHECK(asked.size() - before <= 200);
  }
  CHECK(asked.size() == 450);
}

TEST_CASE("a handler may change anything, or throw") {
  script run;
  run.open();
  client_subscription first;
  client_subscription second;
  client_subscription added;
  first = run.it
              .subscribe("a",
                         [&](const envelope&) {
                           first.release();
                           second.release();
                           added = run.follow("a");
                           run.it.close();
                           throw std::runtime_error{"oops"};
                         })
              .value();
  second = run.follow("a");
  const auto third = run.follow("a");
  CHECK_THROWS_WITH(run.say("a", "e", "1"), "oops");
  CHECK(run.told() == lines{"a e 1"});
  CHECK(run.it.status() == client_status::closed);
}

TEST_CASE("a denial is told, after six retries if it is RATE_LIMITED") {
  script run;
  const auto chat = run.follow("chat");
  run.open();
  const auto deny = [&](int ref, std::string_view reason) {
    auto refusal = control_frame("subscribe-denied");
    run.say(refusal.add("topic", "chat").add("ref", ref).add("reason", reason).str());
  };
  for (int ref = 1; ref <= 6; ++ref) {
    deny(ref, denial::rate_limited);
    const duration least = 250ms * (1 << (ref - 1));
    run.wait(least - 1ns);
    CHECK(run.sent().empty());
    run.wait(least + 1ns);
    CHECK(run.sent().size() == 1);
  }
  deny(6, "STALE");
  deny(7, denial::rate_limited);
  run.wait(1h);
  CHECK(run.told() == lines{"denied chat RATE_LIMITED"});
  CHECK(run.sent().empty());
  CHECK(run.reopen().back() == R"({"type":"subscribe","topic":"chat","ref":8})");
}

TEST_CASE("a reconnect recovers from the offset and epoch") {
  script run;
  const auto chat = run.follow("chat");
  run.open();
  ack(run, "chat", 1, 5);
  run.say("chat", "e", "0", 40);
  run.told();
  const auto place = [&] { return std::string{parsed(run.reopen().back())["recover"].str()}; };
  CHECK(place() == R"({"offset":40,"epoch":5})");

  SECTION("and missed events reach the topic's handler") {
    run.say("__replay:chat", "msg", R"({"seq":41,"event":"e","data":1})");
    run.say("__replay:chat", "msg", R"({"reqId":1,"seq":99,"event":"e","data":2})");
    run.say("__replay:chat", "end", "null");
    ack(run, "chat", 2, 5);
    CHECK(run.told() == lines{"chat e 1"});
    CHECK(place() == R"({"offset":41,"epoch":5})");
  }
  SECTION("and a new epoch ends the old offset, even with no marker") {
    run.say("__replay:chat", "end", "null");
    run.say("chat", "e", "1", 3);
    ack(run, "chat", 2, 6);
    CHECK(run.told() == lines{"chat e 1", "gap chat"});
    CHECK(place() == R"({"offset":3,"epoch":6})");
  }
  SECTION("and a marker is one gap") {
    run.say("__replay:chat", GENERATE("truncated", "rehydrate", "gap"), "null");
    ack(run, "chat", 2, 6);
    CHECK(run.told() == lines{"gap chat"});
    CHECK(place() == "null");
  }
  SECTION("and a replay that is cut short, or never comes, is a gap") {
    if (GENERATE(true, false)) run.say("__replay:chat", "end", R"({"truncated":true})");
    ack(run, "chat", 2, 5);
    CHECK(run.told() == lines{"gap chat"});
  }
}

TEST_CASE("a lease paces subscribes") {
  script run;
  run.open();
  run.say(R"({"type":"lease","count":1,"ttlMs":10000})");
  auto a = run.follow("a");
  CHECK(run.sent() ==
        lines{R"({"type":"subscribe","topic":"a","ref":1})", R"({"type":"request-n","n":256})"});
  auto b = run.follow("b");
  CHECK(run.sent().empty());
  CHECK(run.it.is_degraded());

  SECTION("until the next grant") {
    run.say(R"({"type":"lease","count":256,"ttlMs":10000})");
    CHECK(run.sent() == lines{R"({"type":"subscribe","topic":"b","ref":2})"});
    CHECK_FALSE(run.it.is_degraded());
    run.wait(10s);
    const auto c = run.follow("c");
    CHECK(run.sent() == lines{R"({"type":"request-n","n":256,"queued":1})"});
  }
  SECTION("and asks again, slowly, if none comes") {
    run.say(R"({"type":"lease","count":0,"ttlMs":10000})");
    CHECK(run.sent().empty());
    run.wait(10s);
    CHECK(run.sent() == lines(2, R"({"type":"request-n","n":256,"queued":1})"));
  }
  SECTION("and a release cannot overtake its subscribe") {
    b.release();
    run.say(R"({"type":"lease","count":256,"ttlMs":10000})");
    CHECK(run.sent().empty());
  }
  SECTION("and a release while a retry waits still unsubscribes") {
    run.say(R"({"type":"subscribe-denied","topic":"a","ref":1,"reason":"RATE_LIMITED"})");
    run.wait(1s);
    a.release();
    CHECK(run.sent() == lines{R"({"type":"unsubscribe","topic":"a"})"});
  }
  SECTION("and ends with its connection") {
    CHECK(run.reopen().back() == R"({"type":"subscribe-batch","topics":["a","b"],"ref":2})");
    const auto c = run.follow("c");
    CHECK(run.sent() == lines{R"({"type":"subscribe","topic":"c","ref":3})"});
  }
}

}  // namespace client_tests::subscribing

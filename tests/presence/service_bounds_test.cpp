#include <algorithm>
#include <chrono>
#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "room.hpp"
#include "support/catch.hpp"
#include "support/counting_peer.hpp"
#include "support/heap.hpp"

namespace presence_service_bounds_test {

using namespace roomwire;
using namespace presence_room;

constexpr std::size_t mib = std::size_t{1} << 20U;

/// A client that only counts what it is sent.
struct counter : support::counting_peer {
  counter(room& where, std::string identity) : counting_peer{where.hub, std::move(identity)} {
    on_send = [this](const message& out) {
      const std::string_view start = out.body.view().substr(0, 64);
      if (start.starts_with(R"({"topic")")) ++events;
      if (start.find(R"("state")") != std::string_view::npos) ++states;
      if (start.find("MEMORY_BUDGET_EXCEEDED") != std::string_view::npos) ++errors;
    };
  }

  void ask(std::string_view type, std::string_view topic = "r") const {
    counting_peer::ask(type, topic);
  }
  void set(std::string_view topic, json::view fields) const {
    say(control_frame("presence-update").add("topic", topic).add("fields", fields).str());
  }

  std::size_t events = 0;
  std::size_t states = 0;
  std::size_t errors = 0;
};

std::string person(int number, std::size_t padding = 30) {
  const std::string name(padding, 'n');
  return std::string{json::object{}.add("id", "u" + std::to_string(number)).add("n", name).str()};
}

void fill(room& r, std::deque<counter>& crowd, int count) {
  for (int i = 0; i < count; ++i) crowd.emplace_back(r, person(i)).ask("subscribe");
  r.wait(3000);
}

/// Waits, and gives the most bytes that one call to the hub sent.
std::uint64_t largest_turn(room& r, long long ms) {
  std::uint64_t largest = 0;
  const time_point end = support::at(r.now_ms += ms);
  for (auto due = r.hub.next_deadline(); due && *due <= end; due = r.hub.next_deadline()) {
    const std::uint64_t before = r.hub.stats().bytes_out;
    r.hub.advance(*due);
    largest = std::max(largest, r.hub.stats().bytes_out - before);
  }
  r.hub.advance(end);
  return largest;
}

TEST_CASE("2,000 who arrive or leave together cost each a few dozen messages") {
  const int seconds = GENERATE(1, 15);
  room r;
  member first{r, "first"};
  std::deque<counter> crowd;
  std::uint64_t largest = 0;
  for (int i = 0; i < 2000; ++i) {
    const counter& next = crowd.emplace_back(r, person(i));
    next.ask(i % 2 == 0 ? "subscribe" : "presence-snapshot");
    next.ask(i % 2 == 0 ? "presence-snapshot" : "subscribe");
    if (i % 2 == 1) largest = std::max(largest, largest_turn(r, seconds));
  }
  largest = std::max(largest, largest_turn(r, 1200));
  CHECK(first.events().size() <= 35);
  CHECK(first.shown() == r.truth());
  CHECK(largest < 3 * mib);
  CHECK(std::all_of(crowd.begin(), crowd.end(), [](auto& each) { return each.events <= 35; }));
  const auto has_one_state = [](const counter& each) { return each.states == 1; };
  CHECK(std::count_if(crowd.begin() + 500, crowd.end(), has_one_state) >= 1480);
  CHECK(r.presence.stats().state_encodes <= 800 + (static_cast<unsigned>(seconds) * 1000 / 16));

  for (int i = 0; i < 1000; ++i) {
    crowd.pop_back();
    r.wait(seconds);
  }
  r.wait(1200);
  CHECK(first.events().size() <= 25);
  CHECK(first.shown() == r.truth());
}

TEST_CASE("a field goes out at once while a crowd's joins wait") {
  room r;
  member a{r, "a"};
  watcher w{r};
  std::deque<counter> crowd;
  for (int i = 0; i < 400; ++i) {
    crowd.emplace_back(r, person(i)).ask("subscribe");
    r.wait(2);
  }
  static_cast<void>(w.events());
  a.set(R"({"mood":1})");
  r.wait();
  CHECK(w.events() == lines{R"(diff ~a{"mood":1})"});
  CHECK(w.shown().size() < 401);
  r.presence.flush();
  CHECK(w.shown() == r.truth());
}

TEST_CASE("subscribing and unsubscribing resets no throttle") {
  const int pause = GENERATE(0, 1, 10);
  room r;
  std::deque<counter> crowd;
  fill(r, crowd, 200);
  watcher w{r};
  counter greedy{r, user("g")};
  for (int i = 0; i < 100; ++i) {
    for (const char* type : {"subscribe", "presence-snapshot"}) greedy.ask(type);
    r.wait(i % 2 == 0 ? pause : 0);
    greedy.ask("unsubscribe");
    r.wait(i % 2 == 0 ? 0 : pause);
  }
  const std::size_t states = greedy.states;
  CHECK(states <= 8);
  greedy.ask("presence-snapshot");
  r.wait(1000);
  CHECK(greedy.states == states + 1);
  CHECK(w.events().size() <= (pause < 10 ? 3 : 6));
  CHECK(w.shown() == r.truth());
}

TEST_CASE("a client that opens many rooms is not slowed") {
  room r;
  counter busy{r, user("a")};
  for (int i = 0; i < 500; ++i) {
    for (const char* type : {"presence-snapshot", "subscribe"}) busy.ask(type, std::to_string(i));
  }
  CHECK(busy.states == 1000);
}

TEST_CASE("a large room's heartbeats are mostly keys, and are spread over turns") {
  room r;
  std::deque<counter> crowd;
  fill(r, crowd, 1000);
  watcher w{r, true};
  const auto beat = [&] {
    const std::uint64_t before = r.hub.stats().bytes_out;
    CHECK(largest_turn(r, 30'000) < 3 * mib);
    CHECK(w.events().size() == 1);
    return (r.hub.stats().bytes_out - before) / 1000;
  };
  for (int i = 0; i < 3; ++i) CHECK(beat() < 8000);
  CHECK(beat() > 50'000);
  CHECK(w.shown() == r.truth());
}

TEST_CASE("an identity that changes back and forth is sent a few times, over many turns") {
  room r;
  std::deque<counter> crowd;
  fill(r, crowd, 1000);
  watcher w{r};
  tab near_by{r, user("s")};
  near_by.join("other");
  std::uint64_t largest = 0;
  for (int i = 0; i < 100; ++i) {
    const counter other_tab{r, person(0, 60'000 + static_cast<std::size_t>(i % 2))};
    other_tab.ask("subscribe");
    static_cast<void>(near_by.events());
    r.presence.update(near_by.id, "other", json::object{}.add("mood", i)).value();
    largest = std::max(largest, largest_turn(r, 20));
    REQUIRE(near_by.events().size() == 1);
  }
  r.wait(2000);
  CHECK(largest < 3 * mib);
  CHECK(w.events().size() <= 8);
  CHECK(w.shown() == r.truth());
}

TEST_CASE("rosters converge when subscribers come and go in the middle of a broadcast") {
  room r;
  random_stream random{seed{5}};
  std::deque<std::optional<tab>> tabs(24);
  for (int step = 0; step < 200; ++step) {
    std::optional<tab>& who = tabs[random.next() % tabs.size()];
    const auto roll = random.next() % 8;
    if (!who) {
      who.emplace(r, person(static_cast<int>(random.next() % 16), 30'000), roll < 4).join();
    } else if (roll < 3) {
      who.reset();
    } else if (roll < 4) {
      who->watch();
    } else {
      who->set(json::object{}.add("mood", roll % 2).str());
      static_cast<void>(who->events());
    }
    r.wait(static_cast<long long>(random.next() % 2));
    if (step % 100 != 99) continue;
    r.wait(1500);
    for (auto& each : tabs) {
      if (each) REQUIRE((each->shown() == r.truth()));
    }
  }
}

TEST_CASE("a room's flushes are further apart while the thread cannot keep up") {
  room r;
  std::deque<counter> crowd;
  fill(r, crowd, 1000);
  // Each message takes 150 microseconds, so a flush takes nine periods.
  duration idle = support::at(r.now_ms).time_since_epoch();
  const std::uint64_t sent = r.hub.stats().messages_out;
  const auto now = [&] {
    const auto messages = static_cast<long long>(r.hub.stats().messages_out - sent);
    return time_point{idle + std::chrono::microseconds{150 * messages}};
  };
  r.hub.clock().set_timekeeper({now, {}});
  for (int i = 0; i < 3000; ++i) {
    crowd.front().set("r", json::object{}.add("mood", i));
    idle += std::chrono::milliseconds{1};
    r.hub.advance(now());
  }
  r.hub.clock().set_timekeeper({});
  CHECK(r.hub.stats().stretched_flushes > 0);
}

/// Sets up to 64 kB of fields in a topic, `count` fields of them, and gives their size.
std::size_t set_fields(const counter& client, const std::string& topic, std::size_t count,
                       std::size_t size) {
  std::size_t bytes = 0;
  json::object fields;
  for (std::size_t i = 0; i < count; ++i) {
    fields.add(std::to_string(i), json::view::unchecked(std::string(size, '1')));
    if (i + 1 < count && fields.str().size() + size < 7500) continue;
    client.set(topic, fields);
    bytes += fields.str().size();
    fields.clear();
  }
  return bytes;
}

TEST_CASE("one connection's fields stay within its budget, whatever their shape", "[.heap]") {
  if (!support::heap_in_use()) support::skip("this allocator does not say how much is in use");
  const auto [count, size] =
      GENERATE(table<std::size_t, std::size_t>({{9, 7000}, {128, 490}, {128, 16}, {128, 1}}));
  const bool is_pending = GENERATE(false, true);
  INFO(count << " fields of " << size << (is_pending ? ", pending" : ""));
  room r{{.any_client_field = true}};
  r.presence.on_refusal({});
  r.hub.authorise([&](const access_request& asked, const std::string& /*user*/) {
    return is_pending && asked.wants == access::write ? verdict::later() : verdict::allow();
  });
  const auto before = support::heap_in_use();
  const auto growth = [&] { return std::max(*support::heap_in_use(), *before) - *before; };
  {
    counter greedy{r, user("g")};
    std::size_t accepted = 0;
    for (int i = 0; i < 1024; ++i) greedy.ask("subscribe", std::to_string(i));
    for (int i = 0; i < 1024 && r.hub.stats().budget_refusals < 500; ++i) {
      const std::size_t bytes = set_fields(greedy, std::to_string(i), count, size);
      if (r.hub.stats().budget_refusals == 0) accepted += bytes;
    }
    CHECK(accepted >= 256 * 1024);
    CHECK(greedy.errors == 1);
    CHECK(r.hub.stats().charged_bytes <= 8 * mib);
    CHECK(growth() < 24 * mib);
    r.wait(100);
    CHECK(growth() < 10 * mib);

    member other{r, "o"};
    CHECK(r.presence.update(other.id, "r", json::literal(R"({"mood":1})")));
  }
  r.wait(100);
  CHECK(r.hub.stats().charged_bytes == 0);
  CHECK(growth() < mib);
}

TEST_CASE("a field that shrinks gives its memory back", "[.heap]") {
  if (!support::heap_in_use()) support::skip("this allocator does not say how much is in use");
  room r{{.any_client_field = true}, {.max_connection_memory = 65536}};
  const counter client{r, user("a")};
  client.ask("subscribe");
  r.wait();
  const auto before = support::heap_in_use();
  for (int i = 0; i < 128; ++i) {
    client.set("r", json::object{}.add(std::to_string(i), std::string(8000, 'x')));
    client.set("r", json::object{}.add(std::to_string(i), 0));
  }
  r.wait();
  CHECK(r.hub.stats().budget_refusals == 0);
  CHECK(*support::heap_in_use() < *before + 65536);
}

TEST_CASE("fields that outlast their tab are charged to the user's other") {
  room r{{.any_client_field = true}, {.max_connection_memory = 20'000}};
  const auto large = json::object{}.add("large", std::string(6000, 'x'));
  counter stays{r, user("a")};
  for (const char* topic : {"r", "s"}) stays.ask("subscribe", topic);
  {
    const counter goes{r, user("a")};
    goes.ask("subscribe");
    goes.set("r", large);
  }
  CHECK(r.presence.update(stays.id, "s", large).error().code == errc::limit_reached);
  CHECK(stays.errors == 1);
  stays.set("r", json::literal(R"({"large":0})"));
  CHECK(r.presence.update(stays.id, "s", large));
}

}  // namespace presence_service_bounds_test

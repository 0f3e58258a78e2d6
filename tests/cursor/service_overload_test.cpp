// A thread that cannot write all its rooms' flushes, with writes that take virtual time.

#include <roomwire/cursor/service.hpp>
#include <roomwire/server/pressure.hpp>

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/counting_peer.hpp"
#include "support/cursor_room.hpp"

namespace cursor_service_overload_test {

using namespace roomwire;
using namespace std::chrono_literals;
using support::counting_peer;

/// Flushes that take 30 ms may have 85% of the thread.
constexpr double paced_rate = 0.85 / 0.030;

struct busy_hub : support::cursor_room {
  /// A write takes `write_time`: in the hub's call, or afterwards, as the transport then reports.
  explicit busy_hub(bool writes_later = false) : writes_later_{writes_later} {}

  /// Gives one of its subscribers.
  counting_peer& add_room(std::size_t subscribers) {
    topics_.push_back("room" + std::to_string(topics_.size()));
    for (std::size_t i = 0; i < subscribers; ++i) {
      peers_.emplace_back(hub).ask("cursor-snapshot", topics_.back());
      peers_.back().on_send = [this](const message& /*out*/) {
        if (writes_later_) return void(unwritten_ += write_time);
        hub.clock().set_time(hub.clock().now() + write_time);
      };
    }
    return peers_.back();
  }

  /// A cursor in each room keeps moving. Gives how many flushes a second `who` got.
  double run_for(duration length, const counting_peer& who) {
    const std::size_t before = who.messages;
    const time_point start = hub.clock().now();
    while (hub.clock().now() < start + length) {
      for (const std::string& each : topics_)
        cursors.place(each, "k", {}, json::literal("1")).value();
      hub.advance(hub.next_deadline().value());
      hub.add_write_time(unwritten_);
      hub.clock().set_time(hub.clock().now() + std::exchange(unwritten_, {}));
    }
    return static_cast<double>(who.messages - before) /
           std::chrono::duration<double>{hub.clock().now() - start}.count();
  }

  duration write_time = 100us;
  pressure_monitor pressure{hub};

 private:
  bool writes_later_;
  duration unwritten_{};
  std::vector<std::string> topics_;
  std::deque<counting_peer> peers_;
};

TEST_CASE(
    "a room that the thread cannot keep up with is slowed until it can, and pressure says so") {
  busy_hub server{GENERATE(false, true)};
  const counting_peer& in_large = server.add_room(300);  // 30 ms a flush.
  const counting_peer& in_small = server.add_room(2);
  server.run_for(2s, in_large);
  const double rate = server.run_for(2s, in_large);
  CHECK(std::abs(rate - paced_rate) < 1.5);
  // The small room waits for the large one's writes, and for nothing else.
  const std::uint64_t stretched_before = server.hub.stats().stretched_flushes;
  const std::size_t large_before = in_large.messages;
  CHECK(server.run_for(1s, in_small) > 20);
  CHECK(server.hub.stats().stretched_flushes - stretched_before ==
        in_large.messages - large_before);
  CHECK(server.pressure.latest().reason == pressure_reason::capacity);
  CHECK(server.pressure.latest().flush_stretch > 1);
  server.write_time = 10us;
  server.run_for(2s, in_large);
  CHECK(server.run_for(1s, in_large) > 60);
  CHECK(server.pressure.latest().reason == pressure_reason::none);
}

TEST_CASE("rooms that are too many together are all slowed, and a much smaller one is not") {
  busy_hub server;
  const counting_peer& in_one = server.add_room(20);
  for (int i = 1; i < 15; ++i) server.add_room(20);
  const counting_peer& in_small = server.add_room(2);
  server.run_for(2s, in_one);
  const double rate = server.run_for(2s, in_one);
  CHECK(std::abs(rate - paced_rate) < 1.5);
  const std::uint64_t stretched_before = server.hub.stats().stretched_flushes;
  const std::uint64_t flushes_before = server.cursors.stats().flushes;
  const std::size_t small_before = in_small.messages;
  CHECK(server.run_for(1s, in_small) > 20);
  CHECK(server.hub.stats().stretched_flushes - stretched_before ==
        server.cursors.stats().flushes - flushes_before - (in_small.messages - small_before));
}

TEST_CASE("a thread that keeps up slows nothing") {
  busy_hub server;
  const counting_peer& who = server.add_room(90);
  CHECK(server.run_for(2s, who) > 60);
  CHECK(server.hub.stats().stretched_flushes == 0);
}

TEST_CASE("a host that advances the clock late is not taken for a busy one") {
  support::cursor_room room;
  std::deque<counting_peer> crowd;
  while (crowd.size() < 100) crowd.emplace_back(room.hub).ask("cursor-snapshot", "b");
  for (int ms = 0; ms < 3000; ms += 100) {
    room.cursors.place("b", "k", {}, json::literal("1")).value();
    room.hub.advance(support::at(ms));
  }
  CHECK(room.cursors.stats().flushes == 30);
  CHECK(room.hub.stats().stretched_flushes == 0);
}

}  // namespace cursor_service_overload_test

#include <roomwire/cursor/service.hpp>
#include <roomwire/testing/memory_transport.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <new>
#include <string>

#include "simulation/seeds.hpp"
#include "simulation/world.hpp"
#include "support/catch.hpp"
#include "support/cursor_room.hpp"

namespace memory_test {

/// What this thread has taken with `new`, and not given back.
thread_local std::size_t live_bytes = 0;

struct alignas(std::max_align_t) block_header {
  std::size_t size;
};

}  // namespace memory_test

// These serve the whole program.

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  using memory_test::block_header;
  auto* const header = static_cast<block_header*>(std::malloc(sizeof(block_header) + size));
  if (header == nullptr) return nullptr;
  memory_test::live_bytes += header->size = size;
  return header + 1;
}

void* operator new(std::size_t size) {
  void* const block = operator new(size, std::nothrow);
  if (block == nullptr) throw std::bad_alloc{};
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  if (block == nullptr) return;
  auto* const header = static_cast<memory_test::block_header*>(block) - 1;
  memory_test::live_bytes -= header->size;
  std::free(header);
}

void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }

namespace memory_test {

using namespace simulation;

/// Tells one story on one hub again and again, under new topic names. Working buffers stay, but
/// stop growing. Anything that is left behind grows whenever the number of rounds doubles.
void expect_steady_memory(std::uint64_t seed) {
  // Mostly the first page of each table of connections.
  constexpr std::size_t most_kept = 65536;
  plan story{seed};
  node server{story, seed, 0};
  const std::size_t at_start = live_bytes;
  std::size_t at_last_doubling = at_start;
  for (unsigned round = 1; round <= 64; ++round) {
    for (std::string& topic : story.topics) topic = topic[0] + std::to_string(100 + round);
    server.luck = dice{seed};
    world{story, seed, server}.run();
    if ((round & (round - 1)) != 0) continue;
    expect(live_bytes > at_start, "allocations are not being counted");
    expect(live_bytes - at_start <= most_kept, "an empty hub keeps ", live_bytes - at_start,
           " bytes");
    if (live_bytes <= at_last_doubling) return;
    at_last_doubling = live_bytes;
  }
  fail("an empty hub goes on growing, by ", live_bytes - at_start, " bytes so far");
}

TEST_CASE("memory returns to where it was when all have left", "[memory]") {
  for_each_seed(40, expect_steady_memory);
  // One whose subscribes meet a cap, and are tried again.
  CHECK_NOTHROW(expect_steady_memory(69));
}

TEST_CASE("a million moves cost a subscriber that never drains no more than a thousand") {
  using namespace roomwire;
  constexpr std::size_t cap = 1000;
  constexpr std::size_t movers = 10;
  support::cursor_room room{{.backpressure = {{cap}}}};
  support::cursor_peer watcher{room, "W"};
  watcher.socket.stall();
  std::deque<support::peer> peers;
  while (peers.size() < movers) peers.emplace_back(room.hub);

  std::size_t moves = 0;
  const auto move_until = [&](std::size_t total) {
    for (; moves < total; ++moves) {
      // The shortest data there is, since reading it is most of what a move costs.
      const char digit = static_cast<char>('0' + (moves / movers % 10));
      room.cursors.move(peers[moves % movers].id, "b", json::view::unchecked({&digit, 1})).value();
      if (moves % 100 == 99) room.run_until(static_cast<long long>(moves));
    }
  };
  move_until(1000);
  const std::size_t queued = watcher.socket.buffered_amount();
  const std::size_t held = live_bytes;
  move_until(1'000'000);
  const std::size_t held_after = live_bytes;
  CHECK(held_after == held);
  CHECK(queued > cap);
  CHECK(watcher.socket.buffered_amount() == queued);

  watcher.socket.resume();
  static_cast<void>(watcher.events());
  room.hub.drained(watcher.id);
  CHECK(watcher.events().size() == 1);
}

}  // namespace memory_test

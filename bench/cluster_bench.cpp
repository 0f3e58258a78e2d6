// What a move costs on the backplane, on the node that sends it and on each node that hears it.

#include <roomwire/cluster/node.hpp>

#include <benchmark/benchmark.h>

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/allocations.hpp"
#include "support/copying_socket.hpp"
#include "support/figure.hpp"

namespace cluster_bench {
namespace {

namespace rw = roomwire;
using stopwatch = std::chrono::steady_clock;

/// Keeps what is published until it is passed on, in buffers that it reuses.
class held_backplane final : public rw::cluster::backplane {
 public:
  void attach(rw::cluster::backplane_listener* listener) override {
    listener_ = listener;
    if (listener != nullptr) listener->on_linked();
  }
  bool publish(std::string_view /*channel*/, std::string_view bytes) override {
    if (count_ == held_.size()) held_.emplace_back();
    held_[count_++] = bytes;
    return true;
  }
  void subscribe(std::string_view /*channel*/) override {}
  void unsubscribe(std::string_view /*channel*/) override {}

  void begin_listening() { listener_->on_listening(channel); }

  void pass_to(held_backplane& other) {
    for (std::size_t at = 0; at < count_; ++at) other.listener_->on_message(channel, held_[at]);
    count_ = 0;
  }

 private:
  static constexpr std::string_view channel = "c:b";

  rw::cluster::backplane_listener* listener_ = nullptr;
  std::vector<std::string> held_;
  std::size_t count_ = 0;
};

/// One viewer, and movers who do not watch, so that fan-out stays out of the figures.
struct server {
  server(std::uint64_t seed, bool is_node, std::size_t mover_count) : hub{rw::seed{seed}} {
    if (is_node) node.emplace(hub, link, rw::cluster::services{&cursors});
    const rw::connection_id viewer = hub.opened(socket);
    hub.received(viewer, rw::message_kind::text,
                 R"({"type":"hello","caps":["cursor.protocol:2","cursor.protocol:3"]})");
    cursors.snapshot(viewer, "b").value();
    while (movers.size() < mover_count) movers.push_back(hub.opened(socket));
    if (is_node) link.begin_listening();
  }

  bench::copying_socket socket;
  held_backplane link;
  rw::hub<> hub;
  rw::cursor::service cursors{hub, [](rw::no_user /*user*/) { return rw::json::literal("{}"); }};
  std::optional<rw::cluster::node> node;
  std::vector<rw::connection_id> movers;
};

/// Movers on one node, over a board of 4,000 by 3,000, and a viewer on another.
class pair_of_nodes {
 public:
  struct timing {
    std::chrono::duration<double> sending;
    std::chrono::duration<double> applying;
  };

  pair_of_nodes(std::size_t movers, bool is_whole, bool is_joined)
      : from_{1, is_joined, movers}, to_{2, is_joined, 0} {
    rw::random_stream dice{rw::seed{3}};
    const auto coordinate = [&](double size) {
      const double at = dice.fraction() * size;
      return is_whole ? std::floor(at) : at;
    };
    while (positions_.size() < (2 * movers) + 1) {
      const double x = coordinate(4000);
      positions_.emplace_back(rw::json::object{}.add("x", x).add("y", coordinate(3000)));
    }
    for (int warming = 0; warming < 4; ++warming) flush();
  }

  /// Everyone moves, and both nodes flush.
  timing flush() {
    now_ += std::chrono::milliseconds{16};
    from_.hub.clock().set_time(now_);
    to_.hub.clock().set_time(now_);
    const auto start = stopwatch::now();
    for (const rw::connection_id each : from_.movers) {
      from_.cursors.move(each, "b", positions_[next_++ % positions_.size()]).value();
    }
    from_.hub.advance(now_);
    const auto sent = stopwatch::now();
    from_.link.pass_to(to_.link);
    to_.hub.advance(now_);
    const auto applied = stopwatch::now();
    to_.link.pass_to(from_.link);
    return {sent - start, applied - sent};
  }

  [[nodiscard]] bool agree() const {
    const auto here = from_.cursors.list("b");
    const auto there = to_.cursors.list("b");
    if (here.size() != from_.movers.size() || there.size() != here.size()) return false;
    for (std::size_t at = 0; at < here.size(); ++at) {
      if (here[at].key != there[at].key || here[at].data.str() != there[at].data.str())
        return false;
    }
    return true;
  }

  [[nodiscard]] std::uint64_t bytes_sent() const {
    return from_.node ? from_.node->stats().bytes_out : 0;
  }

 private:
  server from_;
  server to_;
  std::vector<rw::json::text> positions_;
  std::size_t next_ = 0;
  rw::time_point now_;
};

enum class timed : std::uint8_t { alone, sending, applying };

/// Its arguments are the number of movers, and whether they stay on whole pixels.
void time_flushes(benchmark::State& state, timed part) {
  const auto movers = static_cast<std::size_t>(state.range(0));
  pair_of_nodes nodes{movers, state.range(1) == 1, part != timed::alone};
  const std::uint64_t bytes_before = nodes.bytes_sent();
  const bench::allocation_counter allocations;
  for ([[maybe_unused]] const auto iteration : state) {
    const auto took = nodes.flush();
    state.SetIterationTime((part == timed::applying ? took.applying : took.sending).count());
  }
  const std::size_t allocated = allocations.count();
  if (part != timed::alone && !nodes.agree()) return state.SkipWithError("the nodes differ");
  const auto moves = static_cast<double>(state.iterations()) * static_cast<double>(movers);
  state.counters["bytes_a_move"] = static_cast<double>(nodes.bytes_sent() - bytes_before) / moves;
  state.counters["allocations_a_move"] = static_cast<double>(allocated) / moves;
}

void cluster_alone(benchmark::State& state) { time_flushes(state, timed::alone); }
void cluster_send(benchmark::State& state) { time_flushes(state, timed::sending); }
void cluster_apply(benchmark::State& state) { time_flushes(state, timed::applying); }

BENCHMARK(cluster_alone)->UseManualTime()->Args({221, 1})->Args({1, 1});
BENCHMARK(cluster_send)->UseManualTime()->Args({221, 1})->Args({221, 0})->Args({1, 1});
BENCHMARK(cluster_apply)->UseManualTime()->Args({221, 1})->Args({221, 0})->Args({1, 1});

const bench::headline bytes({"cluster_bytes_a_move",
                             "backplane bytes for each of 221 movers on whole pixels",
                             bench::counter{"cluster_send/221/1", "bytes_a_move"},
                             bench::at_most(8)});

const bench::headline sending({"cluster_send_over_alone",
                               "a flush of those moves on a node, against a hub by itself",
                               bench::time_ratio{"cluster_send/221/1", "cluster_alone/221/1"}});

const bench::headline applying({"cluster_apply_over_alone",
                                "the same flush on another node, against a hub by itself",
                                bench::time_ratio{"cluster_apply/221/1", "cluster_alone/221/1"}});

}  // namespace
}  // namespace cluster_bench

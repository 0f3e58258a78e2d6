#include <roomwire/server/hub.hpp>

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/figure.hpp"
#include "support/heap.hpp"
#include "support/instant_transport.hpp"

// What connections cost while they do nothing: in memory, and to a publish that is not for them.
namespace {

constexpr std::size_t million = 1'000'000;
constexpr std::size_t room_size = 10;
constexpr std::size_t audience = 100;

/// An in-memory transport that keeps only a count, so that all of the heap is the library's.
struct counting_socket : support::instant_transport {
  roomwire::send_status send(const roomwire::message& /*out*/) noexcept {
    ++messages;
    return roomwire::send_status::written;
  }

  std::size_t messages = 0;
};

/// Clients that have said `hello` and subscribed to one topic each. Most are in rooms of ten. The
/// audience of `together` connected first, and that of `scattered` is spread among all the rest.
class idle_hub {
 public:
  explicit idle_hub(std::size_t connections) : sockets_(connections) {
    const auto before = support::heap_in_use();
    hub_ = std::make_unique<roomwire::hub<>>(roomwire::seed{1});
    for (std::size_t i = 0; i < audience; ++i) join(sockets_[i], "together");
    const std::size_t stride = (connections - audience) / audience;
    for (std::size_t i = audience; i < connections; ++i) {
      const bool is_scattered = (connections - 1 - i) % stride == 0;
      join(sockets_[i], is_scattered ? "scattered" : "board:" + std::to_string(i / room_size));
    }
    if (before) bytes_ = *support::heap_in_use() - *before;
  }

  void time_publishes(benchmark::State& state, std::string_view topic) {
    const std::uint64_t sent_before = hub_->stats().messages_out;
    for ([[maybe_unused]] const auto iteration : state) {
      hub_->publish(topic, "tick", roomwire::json::literal("1")).value();
    }
    const roomwire::hub_stats& stats = hub_->stats();
    const auto published = static_cast<std::uint64_t>(state.iterations());
    if (stats.subscriptions != sockets_.size() ||
        stats.messages_out != sent_before + (published * audience)) {
      state.SkipWithError("a subscription or an event is missing");
    }
  }

  /// Zero where the allocator does not say.
  [[nodiscard]] double bytes_each() const {
    return static_cast<double>(bytes_) / static_cast<double>(sockets_.size());
  }

 private:
  void join(counting_socket& socket, const std::string& topic) {
    constexpr auto text = roomwire::message_kind::text;
    const roomwire::connection_id id = hub_->opened(socket);
    hub_->received(id, text, R"({"type":"hello","caps":["batch","cursor.protocol:2"]})");
    hub_->received(id, text, R"({"type":"subscribe","topic":")" + topic + R"("})");
  }

  std::vector<counting_socket> sockets_;
  std::unique_ptr<roomwire::hub<>> hub_;
  std::size_t bytes_ = 0;
};

/// Filled once, for every repetition.
template <std::size_t Connections>
idle_hub& filled() {
  static idle_hub hub{Connections};
  return hub;
}

void publish_alone(benchmark::State& state) {
  filled<2 * audience>().time_publishes(state, "together");
}

void publish_in_a_million(benchmark::State& state) {
  filled<million>().time_publishes(state, "together");
  const double bytes = filled<million>().bytes_each();
  if (bytes > 0) state.counters["bytes_each"] = bytes;
}

/// The same work, but each subscriber is on pages of its own.
void publish_scattered_in_a_million(benchmark::State& state) {
  filled<million>().time_publishes(state, "scattered");
}

BENCHMARK(publish_alone);
BENCHMARK(publish_in_a_million);
BENCHMARK(publish_scattered_in_a_million);

const bench::headline memory({"idle_bytes_per_connection",
                              "a million idle connections with one subscription each, in bytes",
                              bench::counter{"publish_in_a_million", "bytes_each"},
                              bench::at_most(512)});

const bench::headline together({"publish_million_vs_alone",
                                "a publish to 100 in a hub of a million, against a hub of 200",
                                bench::time_ratio{"publish_in_a_million", "publish_alone"},
                                bench::at_most(1.25)});

const bench::headline scattered(
    {"publish_scattered_vs_alone", "the same, with the 100 spread evenly through the million",
     bench::time_ratio{"publish_scattered_in_a_million", "publish_alone"}, bench::at_most(1.25)});

}  // namespace

// A crowd connects within two seconds. Each subscribes, asks for both snapshots and moves once.

#include <roomwire/cursor/service.hpp>
#include <roomwire/presence/service.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/copying_socket.hpp"
#include "support/figure.hpp"
#include "support/instant_transport.hpp"
#include "support/peer.hpp"
#include "support/witness.hpp"

namespace join_storm_bench {
namespace {

/// Copies each message into one buffer, as a write to the kernel would, and counts them.
struct counting_socket : support::instant_transport {
  roomwire::send_status send(const roomwire::message& out) {
    ++messages;
    return kernel->send(out);
  }

  bench::copying_socket* kernel = nullptr;
  std::size_t messages = 0;
};

struct lecture {
  static roomwire::json::object user_of(std::size_t number) {
    return roomwire::json::object{}.add("id", number).add("name", "User " + std::to_string(number));
  }

  void say(roomwire::connection_id id, std::string_view text) {
    hub.received(id, roomwire::message_kind::text, text);
  }

  /// With the cursor tokens and the `batch` of our own clients.
  template <class Socket>
  roomwire::connection_id watch(Socket& socket, std::size_t number, std::string_view more_tokens) {
    const roomwire::connection_id id = hub.opened(socket, number);
    say(id, R"({"type":"hello","caps":["batch","cursor.protocol:2","cursor.protocol:3",)"
            R"("cursor.protocol:4","cursor.protocol:5")" +
                std::string{more_tokens} + "]}");
    say(id, R"({"type":"cursor-snapshot","topic":"hall"})");
    return id;
  }

  void arrive(counting_socket& socket, std::size_t number) {
    const roomwire::connection_id id = watch(socket, number, R"(,"presence.protocol:1")");
    say(id, R"({"type":"subscribe","topic":"hall","ref":1})");
    say(id, R"({"type":"presence-snapshot","topic":"hall"})");
    say(id,
        R"({"type":"cursor","topic":"hall","data":{"x":)" + std::to_string(number) + R"(,"y":7}})");
  }

  roomwire::hub<std::size_t> hub{roomwire::seed{1}};
  roomwire::cursor::service cursors{hub, user_of};
  roomwire::presence::service presence{hub, user_of};
};

void join_storm(benchmark::State& state) {
  const auto size = static_cast<std::size_t>(state.range(0));
  bench::copying_socket kernel;
  std::vector<counting_socket> sockets(size, {{}, &kernel});
  bench::witness first;
  lecture hall;
  hall.watch(first, size, "");
  for ([[maybe_unused]] const auto iteration : state) {
    const long long gap_ms = 2000 / state.range(0);
    long long now_ms = 0;
    for (std::size_t i = 0; i < size; ++i) {
      support::run_until(hall.hub, now_ms += gap_ms);
      hall.arrive(sockets[i], i);
    }
    support::run_until(hall.hub, now_ms + 10'000);
  }
  if (first.positions.size() != size || hall.presence.stats().members != size) {
    return state.SkipWithError("someone is missing");
  }
  const auto by_messages = [](const auto& a, const auto& b) { return a.messages < b.messages; };
  state.counters["most_messages"] =
      static_cast<double>(std::max_element(sockets.begin(), sockets.end(), by_messages)->messages);
  state.counters["bytes"] = static_cast<double>(hall.hub.stats().bytes_out);
}
BENCHMARK(join_storm)->Arg(200)->Arg(2000)->Iterations(1);

const bench::headline messages(
    {"join_storm_messages", "the most that any of 2,000 gets, when they join within two seconds",
     bench::counter{"join_storm/2000", "most_messages"}, bench::at_most(100)});

const bench::headline tenfold({"tenfold_join_storm",
                               "2,000 joining, against 200: each must hear of all, so 100 is par",
                               bench::time_ratio{"join_storm/2000", "join_storm/200"}});

}  // namespace
}  // namespace join_storm_bench

#pragma once

#include <roomwire/adapters/detail/socket_url.hpp>
#include <roomwire/base/scheduler.hpp>
#include <roomwire/base/seed.hpp>
#include <roomwire/client/backoff.hpp>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/ip/tcp.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "load/latencies.hpp"
#include "load/ledger.hpp"
#include "load/settings.hpp"
#include "websocket_client.hpp"

namespace roomwire::tool {

inline constexpr backoff_options quick_retries{.interval = std::chrono::milliseconds{200},
                                               .max_interval = std::chrono::seconds{2},
                                               .stable_after = std::chrono::seconds{1}};

inline duration from_seconds(double seconds) {
  return std::chrono::duration_cast<duration>(std::chrono::duration<double>{seconds});
}

inline double to_seconds(duration span) { return std::chrono::duration<double>{span}.count(); }

/// What the clients of a run share.
class load_context {
 public:
  load_context(boost::asio::any_io_executor loop, const load_settings& chosen, run_latencies& timed)
      : executor{std::move(loop)}, settings{chosen}, delays{timed} {
    clock.set_timekeeper({.now = [] { return std::chrono::steady_clock::now(); }, .wake_at = {}});
  }

  /// Every server's URL for the user at `index`, starting with server `first`.
  [[nodiscard]] std::vector<std::string> urls_of(std::size_t index, std::size_t first) const {
    std::vector<std::string> urls;
    for (std::size_t i = 0; i < settings.urls.size(); ++i) {
      const std::string& url = settings.urls[(first + i) % settings.urls.size()];
      urls.push_back(
          with_query(url, "id=" + truth.id_of(index) + "&name=Load+" + std::to_string(index)));
    }
    return urls;
  }

  /// Each server is looked up once. Empty if that failed.
  const std::vector<boost::asio::ip::tcp::endpoint>& addresses_of(const detail::socket_url& url) {
    for (const server& each : servers_) {
      if (each.authority == url.authority) return each.addresses;
    }
    using resolver = boost::asio::ip::tcp::resolver;
    boost::system::error_code ignored;
    const auto found = resolver{executor}.resolve(url.host, std::to_string(url.port),
                                                  resolver::numeric_service, ignored);
    servers_.push_back({url.authority, {found.begin(), found.end()}});
    return servers_.back().addresses;
  }

  boost::asio::any_io_executor executor;
  const load_settings& settings;
  run_latencies& delays;
  scheduler clock;
  random_stream random{seed{std::random_device{}}};
  /// It keeps ten seconds of moves. The last index is the greedy client's.
  ledger truth{std::random_device{}(), settings.clients + 1,
               static_cast<std::size_t>(std::clamp(settings.moves_a_second * 10, 16.0, 1024.0))};

 private:
  struct server {
    std::string authority;
    std::vector<boost::asio::ip::tcp::endpoint> addresses;
  };

  std::vector<server> servers_;
};

}  // namespace roomwire::tool

#pragma once

#include <roomwire/server/metrics.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace roomwire::tool {

/// The latest metrics of each thread, so that any of them can answer for the process.
class metrics_board {
 public:
  explicit metrics_board(std::size_t threads) : latest_(threads) {}

  void post(std::size_t thread, metrics own) {
    const std::scoped_lock lock{mutex_};
    latest_[thread] = std::move(own);
  }

  /// Counters and connections add up. Other gauges count what threads hold in common, such as a
  /// topic's cursors, so they give the highest.
  [[nodiscard]] metrics combined() const {
    std::map<std::string, metric> by_name;
    const std::scoped_lock lock{mutex_};
    for (const metrics& thread : latest_) {
      for (const metric& each : thread) {
        const auto [at, is_new] = by_name.try_emplace(each.name, each);
        double& value = at->second.value;
        if (!is_new) value = adds_up(each) ? value + each.value : (std::max)(value, each.value);
      }
    }
    metrics all;
    for (const auto& [name, each] : by_name) {
      each.type == metric::kind::counter ? all.counter(name, each.value)
                                         : all.gauge(name, each.value);
    }
    return all;
  }

 private:
  static bool adds_up(const metric& each) {
    return each.type == metric::kind::counter || each.name.ends_with(".connections") ||
           each.name.ends_with(".subscriptions") || each.name.ends_with(".viewports_reported");
  }

  mutable std::mutex mutex_;
  std::vector<metrics> latest_;
};

}  // namespace roomwire::tool

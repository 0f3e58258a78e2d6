#pragma once

#include <roomwire/base/detail/string_map.hpp>
#include <roomwire/server/pressure_sample.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

namespace roomwire::detail {

/// Counts the publishes of each topic over one interval.
class topic_meter {
 public:
  topic_meter(const seed& key, std::size_t max_topics) : totals_{key}, max_topics_{max_topics} {}

  /// False if the topic is new and the table is full.
  bool count(std::string_view topic, std::size_t size) {
    total* sum = totals_.get(topic);
    if (sum == nullptr) {
      if (totals_.size() >= max_topics_) return false;
      sum = &totals_.emplace(topic, total{}).first->second;
    }
    ++sum->messages;
    sum->bytes += size;
    return true;
  }

  /// Ends the interval. Gives its topics, busiest first and by name among equals.
  std::vector<topic_rate> take(double seconds) {
    std::vector<topic_rate> rates;
    rates.reserve(totals_.size());
    for (const auto& [name, sum] : totals_) {
      rates.push_back({name, static_cast<double>(sum.messages) / seconds,
                       static_cast<double>(sum.bytes) / seconds});
    }
    totals_.clear();
    std::sort(rates.begin(), rates.end(), [](const topic_rate& a, const topic_rate& b) {
      return std::tie(b.messages_per_second, a.topic) < std::tie(a.messages_per_second, b.topic);
    });
    return rates;
  }

 private:
  struct total {
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;
  };

  string_map<total> totals_;
  std::size_t max_topics_;
};

}  // namespace roomwire::detail

#pragma once

#include <roomwire/base/time.hpp>
#include <roomwire/server/detail/token_bucket.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <string_view>

namespace roomwire::presence::detail {

/// Limits how often one connection is sent the `state` of each topic: a few at once, and then one
/// an interval. It outlasts the connection's subscriptions, so leaving a topic resets nothing.
class state_throttle {
 public:
  /// The earliest time for the topic's next `state`.
  [[nodiscard]] time_point next_allowed(std::string_view topic, time_point now) {
    if (now >= next_sweep_) {
      std::erase_if(buckets_, [now](const auto& each) { return each.second.is_full(now); });
      next_sweep_ = now + rate.interval;
    }
    const auto found = buckets_.find(hash(topic));
    if (found == buckets_.end()) return buckets_.size() < max_topics ? now : next_sweep_;
    return found->second.next_token(now, rate);
  }

  void note_sent(std::string_view topic, time_point now) { buckets_[hash(topic)].take(now, rate); }

 private:
  static constexpr roomwire::detail::token_rate rate{std::chrono::milliseconds{250}, 4};
  static constexpr std::size_t max_topics = 4096;

  /// Names that collide only slow the connection that chose them.
  static std::size_t hash(std::string_view topic) noexcept {
    return std::hash<std::string_view>{}(topic);
  }

  /// For each recent topic.
  std::map<std::size_t, roomwire::detail::token_bucket> buckets_;
  time_point next_sweep_{};
};

}  // namespace roomwire::presence::detail

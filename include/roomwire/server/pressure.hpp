#pragma once

#include <roomwire/server/detail/topic_meter.hpp>
#include <roomwire/server/plugin.hpp>
#include <roomwire/server/pressure_sample.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace roomwire {

/// A signal fires at or above its threshold. An empty threshold turns it off.
struct pressure_options {
  /// At least 100 ms.
  duration sample_interval = std::chrono::seconds{1};

  std::optional<double> memory_ratio = 0.85;
  std::optional<double> publish_rate = 10'000;
  std::optional<double> subscriber_ratio = 50;

  // For `on_publish_rate`, in messages and bytes a second.
  std::optional<double> topic_publish_rate = 5'000;
  std::optional<double> topic_byte_rate = 10 << 20;

  /// Topics measured in one interval. Further ones count only towards `publish_rate`.
  std::size_t max_topics = 65536;

  /// Asked once for each sample. Without it, or if it throws, memory reads as 0.
  std::function<memory_reading()> read_memory{};
};

/// Names the first option that is out of range.
inline result<void> validate(const pressure_options& options) noexcept {
  const auto refuse = [](const char* message) { return error{errc::invalid_option, message}; };
  const auto bad = [](std::optional<double> threshold) { return !(threshold.value_or(1) > 0); };
  if (options.sample_interval < std::chrono::milliseconds{100} ||
      options.sample_interval > max_delay) {
    return refuse("sample_interval must be from 100 ms to a year");
  }
  if (bad(options.memory_ratio)) return refuse("memory_ratio must be above 0");
  if (bad(options.publish_rate)) return refuse("publish_rate must be above 0");
  if (bad(options.subscriber_ratio)) return refuse("subscriber_ratio must be above 0");
  if (bad(options.topic_publish_rate)) return refuse("topic_publish_rate must be above 0");
  if (bad(options.topic_byte_rate)) return refuse("topic_byte_rate must be above 0");
  return {};
}

/// Samples the load on a hub, so that the host can shed work in time. Each sample looks at every
/// connection's queue. Callbacks may call the hub, and add or remove callbacks.
class pressure_monitor final : public plugin {
 public:
  enum class callback_id : std::uint64_t {};

  /// Throws `failure` for options that `validate` refuses.
  explicit pressure_monitor(hub_base& hub, pressure_options options = {})
      : plugin{hub}, options_{std::move(options)} {
    validate(options_).value();
    start_interval();
  }

  /// The latest sample; all zero before the first. Valid until the next `advance`.
  [[nodiscard]] const pressure_sample& latest() const noexcept { return latest_; }

  /// Calls `hear` after each sample whose `reason` differs from the one before.
  callback_id on_change(std::function<void(const pressure_sample&)> hear) {
    return add(on_change_, std::move(hear));
  }

  /// Calls `hear` after each sample in which topics reached either threshold for a topic.
  callback_id on_publish_rate(std::function<void(std::span<const topic_rate>)> hear) {
    return add(on_rate_, std::move(hear));
  }

  void remove(callback_id id) {
    on_change_.erase(id);
    on_rate_.erase(id);
  }

  /// Raises `value` to at least `level`, from 0 to 1, for a backlog that the hub cannot see. The
  /// peak halves after each sample.
  void note_backlog(double level) noexcept {
    if (level > backlog_) backlog_ = (std::min)(level, 1.0);
  }

 private:
  static constexpr std::size_t top_count = 5;

  template <class Arg>
  using callbacks = std::map<callback_id, std::function<void(Arg)>>;

  template <class Callbacks, class Hear>
  callback_id add(Callbacks& all, Hear hear) {
    return all.emplace(callback_id{++callbacks_made_}, std::move(hear)).first->first;
  }

  template <class Callbacks, class Value>
  void tell(const Callbacks& all, const Value& value) {
    for (const auto& each : all) {
      after_turn([&all, id = each.first, value] {
        const auto found = all.find(id);
        if (found == all.end()) return;
        const auto hear = found->second;  // A copy, since it may remove itself.
        hear(value);
      });
    }
  }

  [[nodiscard]] std::uint64_t drops() const noexcept {
    return parts().stats.dropped_over_backpressure + parts().stats.dropped_by_transport;
  }

  void start_interval() {
    started_ = parts().clock.now();
    publishes_before_ = parts().stats.publishes;
    drops_before_ = drops();
    timer_.arm(started_ + options_.sample_interval);
  }

  void sample() {
    // The time that has passed, so that a late timer does not read as a burst.
    const double seconds = std::chrono::duration<double>{parts().clock.now() - started_}.count();
    pressure_sample next = measure(seconds);
    start_interval();
    judge(next);

    const std::vector<topic_rate> rates = meter_.take(seconds);
    std::copy_n(rates.begin(), (std::min)(rates.size(), top_count),
                std::back_inserter(next.top_publishers));
    std::vector<topic_rate> hot;
    std::copy_if(rates.begin(), rates.end(), std::back_inserter(hot), [this](const topic_rate& it) {
      return reaches(it.messages_per_second, options_.topic_publish_rate) ||
             reaches(it.bytes_per_second, options_.topic_byte_rate);
    });

    if (next.reason != latest_.reason) tell(on_change_, next);
    if (!hot.empty()) tell(on_rate_, hot);
    latest_ = std::move(next);
  }

  pressure_sample measure(double seconds) {
    const hub_stats& stats = parts().stats;
    memory_reading memory;
    if (options_.read_memory) parts().turns.guarded([&] { memory = options_.read_memory(); });

    pressure_sample next;
    next.memory_ratio = memory.used_ratio > 0 ? memory.used_ratio : 0;
    next.memory_mb = static_cast<double>(memory.resident_bytes) / 0x1p20;
    next.publish_rate = static_cast<double>(stats.publishes - publishes_before_) / seconds;
    next.subscriber_ratio =
        stats.connections == 0 ? 0 : ratio(stats.subscriptions, stats.connections);
    next.dropped_frames = drops() - drops_before_;
    parts().connections.for_each([&next](const connection& client) {
      const std::size_t queued = client.buffered_amount();
      next.max_buffered_bytes = (std::max)(next.max_buffered_bytes, queued);
      if (queued > 0) ++next.backpressured_connections;
    });
    return next;
  }

  void judge(pressure_sample& next) {
    const std::size_t queue_limit = (std::max)(parts().options.max_backpressure, std::size_t{1});
    double worst = (std::max)(backlog_, ratio(next.max_buffered_bytes, queue_limit));
    backlog_ /= 2;
    const auto weigh = [&](double level, std::optional<double> threshold, pressure_reason reason) {
      if (threshold) worst = (std::max)(worst, level / *threshold);
      if (next.active || !reaches(level, threshold)) return;
      next.active = true;
      next.reason = reason;
    };
    weigh(next.memory_ratio, options_.memory_ratio, pressure_reason::memory);
    weigh(next.publish_rate, options_.publish_rate, pressure_reason::publish_rate);
    weigh(next.subscriber_ratio, options_.subscriber_ratio, pressure_reason::subscribers);
    next.value = (std::min)(worst, 1.0);
  }

  static double ratio(std::size_t part, std::size_t whole) noexcept {
    return static_cast<double>(part) / static_cast<double>(whole);
  }

  static bool reaches(double level, std::optional<double> threshold) noexcept {
    return threshold && level >= *threshold;
  }

  void on_broadcast(const topic& channel, std::size_t size) override {
    if (!meter_.count(channel.name(), size)) ++unmetered_;
  }

  void on_report(metrics& out) const override {
    out.gauge("pressure.active", latest_.active);
    out.gauge("pressure.value", latest_.value);
    out.gauge("pressure.memory_ratio", latest_.memory_ratio);
    out.gauge("pressure.memory_mb", latest_.memory_mb);
    out.gauge("pressure.publish_rate", latest_.publish_rate);
    out.gauge("pressure.subscriber_ratio", latest_.subscriber_ratio);
    out.gauge("pressure.max_buffered_bytes", latest_.max_buffered_bytes);
    out.gauge("pressure.backpressured_connections", latest_.backpressured_connections);
    out.counter("pressure.unmetered_publishes", unmetered_);
  }

  pressure_options options_;
  detail::topic_meter meter_{parts().seed.derive("pressure"), options_.max_topics};
  timer timer_{parts().clock, [this] { sample(); }};
  pressure_sample latest_;
  time_point started_;
  std::uint64_t publishes_before_ = 0;
  std::uint64_t drops_before_ = 0;
  std::uint64_t unmetered_ = 0;
  double backlog_ = 0;
  callbacks<const pressure_sample&> on_change_;
  callbacks<std::span<const topic_rate>> on_rate_;
  std::uint64_t callbacks_made_ = 0;
};

}  // namespace roomwire

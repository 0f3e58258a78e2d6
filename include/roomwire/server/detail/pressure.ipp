#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/server/pressure.hpp>

#include <iterator>

namespace roomwire {

ROOMWIRE_DECL pressure_monitor::pressure_monitor(hub_base& hub, pressure_options options)
    : plugin{hub}, options_{std::move(options)} {
  validate(options_).value();
  start_interval();
}

ROOMWIRE_DECL pressure_monitor::callback_id pressure_monitor::on_change(
    std::function<void(const pressure_sample&)> hear) {
  return add(on_change_, std::move(hear));
}

ROOMWIRE_DECL pressure_monitor::callback_id pressure_monitor::on_publish_rate(
    std::function<void(std::span<const topic_rate>)> hear) {
  return add(on_rate_, std::move(hear));
}

ROOMWIRE_DECL void pressure_monitor::remove(callback_id id) {
  on_change_.erase(id);
  on_rate_.erase(id);
}

ROOMWIRE_DECL std::uint64_t pressure_monitor::drops() const noexcept {
  return parts().stats.dropped_over_backpressure + parts().stats.dropped_by_transport;
}

ROOMWIRE_DECL void pressure_monitor::start_interval() {
  started_ = parts().clock.now();
  publishes_before_ = parts().stats.publishes;
  drops_before_ = drops();
  timer_.arm(started_ + options_.sample_interval);
}

ROOMWIRE_DECL void pressure_monitor::sample() {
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

ROOMWIRE_DECL pressure_sample pressure_monitor::measure(double seconds) {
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
  next.flush_stretch = parts().pacer.stretch(parts().clock.now());
  parts().connections.for_each([&next](const connection& client) {
    const std::size_t queued = client.buffered_amount();
    next.max_buffered_bytes = (std::max)(next.max_buffered_bytes, queued);
    if (queued > 0) ++next.backpressured_connections;
  });
  return next;
}

ROOMWIRE_DECL void pressure_monitor::judge(pressure_sample& next) {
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
  weigh(next.flush_stretch, options_.flush_stretch, pressure_reason::capacity);
  weigh(next.publish_rate, options_.publish_rate, pressure_reason::publish_rate);
  weigh(next.subscriber_ratio, options_.subscriber_ratio, pressure_reason::subscribers);
  next.value = (std::min)(worst, 1.0);
}

ROOMWIRE_DECL void pressure_monitor::on_broadcast(const topic& channel, std::size_t size) {
  if (!meter_.count(channel.name(), size)) ++unmetered_;
}

ROOMWIRE_DECL void pressure_monitor::on_report(metrics& out) const {
  out.gauge("pressure.active", latest_.active);
  out.gauge("pressure.value", latest_.value);
  out.gauge("pressure.memory_ratio", latest_.memory_ratio);
  out.gauge("pressure.memory_mb", latest_.memory_mb);
  out.gauge("pressure.publish_rate", latest_.publish_rate);
  out.gauge("pressure.subscriber_ratio", latest_.subscriber_ratio);
  out.gauge("pressure.flush_stretch", latest_.flush_stretch);
  out.gauge("pressure.max_buffered_bytes", latest_.max_buffered_bytes);
  out.gauge("pressure.backpressured_connections", latest_.backpressured_connections);
  out.counter("pressure.unmetered_publishes", unmetered_);
}

}  // namespace roomwire

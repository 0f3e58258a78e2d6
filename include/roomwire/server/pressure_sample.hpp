#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace roomwire {

/// The signals of pressure. `memory` is the most urgent, then `capacity`, then the others in order.
enum class pressure_reason : std::uint8_t { none, memory, publish_rate, subscribers, capacity };

/// The reference implementation's name for a reason, such as `PUBLISH_RATE`.
constexpr std::string_view to_string(pressure_reason reason) noexcept {
  switch (reason) {
    case pressure_reason::memory: return "MEMORY";
    case pressure_reason::publish_rate: return "PUBLISH_RATE";
    case pressure_reason::subscribers: return "SUBSCRIBERS";
    case pressure_reason::capacity: return "CAPACITY";
    default: return "NONE";
  }
}

/// What the host knows of its memory.
struct memory_reading {
  /// Memory in use over the most that the process should use.
  double used_ratio = 0;
  /// Only reported, as `pressure_sample::memory_mb`. No threshold applies to it.
  std::uint64_t resident_bytes = 0;
};

/// How busy one topic was. Bytes count once for each publish, however many it reached.
struct topic_rate {
  /// A topic or a channel.
  std::string topic;
  /// @{
  /// Means over the sample's interval.
  double messages_per_second = 0;
  double bytes_per_second = 0;
  /// @}
};

/// The load on a hub over one interval.
struct pressure_sample {
  /// Whether any signal has reached its threshold.
  bool active = false;
  /// From 0 to 1: the worst of each signal over its threshold, of the fullest send queue over
  /// `max_backpressure`, and of any backlog that has been reported. It can be high while `reason`
  /// is `none`.
  double value = 0;
  /// The most urgent signal that has reached its threshold.
  pressure_reason reason = pressure_reason::none;

  /// @{
  /// From `pressure_options::read_memory`: the used ratio, and the resident size in MiB.
  double memory_ratio = 0;
  double memory_mb = 0;
  /// @}
  /// Broadcasts a second.
  double publish_rate = 0;
  /// Subscriptions for each connection.
  double subscriber_ratio = 0;
  /// The longest send queue of any connection, when the sample was taken.
  std::size_t max_buffered_bytes = 0;
  /// Connections that have bytes queued.
  std::size_t backpressured_connections = 0;
  /// Frames dropped in the interval.
  std::uint64_t dropped_frames = 0;
  /// The five topics with the most messages, busiest first.
  std::vector<topic_rate> top_publishers;
  /// By how much the slowest room's flush period has been stretched, because the thread could not
  /// write it all: 0 is not at all, and 1 is to twice as long.
  double flush_stretch = 0;
};

}  // namespace roomwire

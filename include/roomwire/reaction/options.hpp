#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/base/time.hpp>
#include <roomwire/wire/names.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace roomwire::reaction {

/// The longest identity that `select` may give.
inline constexpr std::size_t max_identity_bytes = 8192;

/// The options of `reaction::service`. A sender is told of each reaction that a limit refuses.
struct options {
  /// The names that clients may send. Empty, they may send any.
  std::vector<std::string> events{};

  /// The steady rate for each connection, over all its rooms, from 0.001 to a million.
  double per_second = 10;
  /// Reactions that a connection may send at once after a rest, from 1 to 1,000.
  std::uint32_t burst = 20;
  /// The longest frame, up to 64 KiB. The hub's limit on control frames applies as well.
  std::size_t max_reaction_bytes = 1024;

  /// The least time between two flushes of one room.
  duration topic_throttle = std::chrono::milliseconds{50};
  /// The reactions in one flush, from 1 to 1,000. It is also full once they come to 256 KiB.
  std::size_t max_per_flush = 32;
  /// A subscriber that has more than this queued misses reactions, which leaves the rest of its
  /// queue for what cannot be missed.
  std::size_t max_buffered_bytes = 65536;
};

/// Names the first option that is out of range.
inline result<void> validate(const options& chosen) noexcept {
  const auto refuse = [](const char* message) { return error{errc::invalid_option, message}; };
  for (const std::string& name : chosen.events) {
    if (!check_name(name)) return refuse("events holds a name that cannot go on the wire");
  }
  if (!(chosen.per_second >= 1e-3 && chosen.per_second <= 1e6)) {
    return refuse("per_second must be from 0.001 to a million");
  }
  if (chosen.burst == 0 || chosen.burst > 1000) return refuse("burst must be from 1 to 1,000");
  if (chosen.max_reaction_bytes == 0 || chosen.max_reaction_bytes > 65536) {
    return refuse("max_reaction_bytes must be from 1 to 65,536");
  }
  if (!is_valid_delay(chosen.topic_throttle) || chosen.topic_throttle == duration::zero()) {
    return refuse("topic_throttle must be above 0 and at most a year");
  }
  if (chosen.max_per_flush == 0 || chosen.max_per_flush > 1000) {
    return refuse("max_per_flush must be from 1 to 1,000");
  }
  return {};
}

}  // namespace roomwire::reaction

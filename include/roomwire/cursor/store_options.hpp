#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/base/time.hpp>
#include <roomwire/client/store_change.hpp>

#include <chrono>

namespace roomwire::cursor {

/// The options of `cursor::store`.
struct store_options {
  /// The least time between two sends of one's own cursor and viewport. The latest always goes.
  duration send_interval = std::chrono::milliseconds{16};
  /// A cursor that has not moved for this long is hidden until it moves again. 0 is never.
  duration max_age{};
  /// Whether `drawn_at` interpolates between stamped positions.
  bool smooth = false;
  /// What a server may make the store keep.
  store_limits limits{};
  /// Whether a cursor that the server says is `out_of_view` stays in `list`, as for a minimap.
  bool keep_out_of_view = false;
};

/// Names the first option that is out of range.
constexpr result<void> validate(const store_options& chosen) noexcept {
  const auto refuse = [](const char* message) { return error{errc::invalid_option, message}; };
  if (!is_valid_delay(chosen.send_interval)) {
    return refuse("send_interval must be from 0 to a year");
  }
  if (!is_valid_delay(chosen.max_age)) return refuse("max_age must be from 0 to a year");
  return {};
}

}  // namespace roomwire::cursor

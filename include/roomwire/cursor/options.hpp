#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/base/time.hpp>
#include <roomwire/cursor/backpressure.hpp>
#include <roomwire/cursor/format.hpp>
#include <roomwire/cursor/point.hpp>
#include <roomwire/cursor/viewport.hpp>
#include <roomwire/json/view.hpp>
#include <roomwire/wire/control.hpp>
#include <roomwire/wire/names.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace roomwire::cursor {

/// Cursor data and users nest at most this deep, which allows for the envelope around them.
inline constexpr std::size_t max_data_depth = 64;

/// The longest key of a cursor.
inline constexpr std::size_t max_key_bytes = 256;

/// The options of `cursor::service`.
struct options {
  /// The least time between two broadcasts of one cursor.
  duration throttle = std::chrono::milliseconds{16};
  /// The least time between two flushes of one topic. With 0, each move is sent at once.
  duration topic_throttle = std::chrono::milliseconds{16};

  // The reducers, each off by default.

  /// A move of less than this along both axes is held back until the cursor comes to rest, unless
  /// it changes another member of the data too and `position` is unset.
  double min_move = 0;
  /// Set, a watcher that reports a rect is sent only the cursors in or near it.
  std::optional<viewport_options> viewport{};
  /// Set, a watcher whose queue is long is skipped until it drains.
  std::optional<backpressure_options> backpressure{};

  /// Finds the point in cursor data, for `min_move` and `viewport`; unset, it is `x` and `y`. Data
  /// for which it gives nothing, or throws, goes to everyone.
  std::function<std::optional<point>(json::view data)> position{};

  /// Off, everyone gets JSON.
  bool binary = true;
  /// Off, binary clients get schema 1.
  bool dictionary = true;
  /// The highest schema to serve, whatever a client asks for.
  schema max_schema = schema::extended;

  /// Goes before the number in each key, to keep the keys of several hubs apart.
  std::string key_prefix{};

  /// A move whose data, or whose user, is longer than this is refused. At most 512 KiB.
  std::size_t max_data_bytes = 8192;
  /// Bulks and catalogs are split to stay under this. At most 1 MiB, which clients take.
  std::size_t max_frame_bytes = max_message_bytes;

  /// @{
  /// At each of these the newcomer is refused, which is told and counted.
  std::size_t max_connections = 1'000'000;
  std::size_t max_topics = 1'000'000;
  std::size_t max_cursors_per_topic = 1'000'000;
  std::size_t max_topics_per_connection = 1024;
  /// @}
};

/// Names the first option that is out of range.
inline result<void> validate(const options& chosen) {
  const auto is_distance = [](double value) { return detail::is_finite(value) && value >= 0; };
  const viewport_options view = chosen.viewport.value_or(viewport_options{});
  const struct {
    bool holds;
    const char* message;
  } rules[] = {
      {is_valid_delay(chosen.throttle), "throttle must be from 0 to a year"},
      {is_valid_delay(chosen.topic_throttle), "topic_throttle must be from 0 to a year"},
      {is_distance(chosen.min_move), "min_move must be finite and not negative"},
      {is_distance(view.padding), "viewport.padding must be finite and not negative"},
      {is_distance(view.cell) && view.cell > 0, "viewport.cell must be finite and above 0"},
      {!chosen.backpressure || chosen.backpressure->max_buffered_bytes > 0,
       "backpressure.max_buffered_bytes must be above 0"},
      {detail::is_known(chosen.max_schema), "max_schema must be from 1 to 4, or extended"},
      {check_name(chosen.key_prefix) && chosen.key_prefix.size() <= max_key_bytes / 2,
       "key_prefix must be at most 128 bytes, with no control character, quote or backslash"},
      {chosen.max_data_bytes > 0 && chosen.max_data_bytes <= max_message_bytes / 2,
       "max_data_bytes must be from 1 to 512 KiB"},
      {chosen.max_frame_bytes > 0 && chosen.max_frame_bytes <= max_message_bytes,
       "max_frame_bytes must be from 1 to 1 MiB"},
      {chosen.max_connections > 0, "max_connections must be above 0"},
      {chosen.max_topics > 0, "max_topics must be above 0"},
      {chosen.max_cursors_per_topic > 0, "max_cursors_per_topic must be above 0"},
      {chosen.max_topics_per_connection > 0, "max_topics_per_connection must be above 0"},
  };
  for (const auto& rule : rules) {
    if (!rule.holds) return error{errc::invalid_option, rule.message};
  }
  return {};
}

}  // namespace roomwire::cursor

#pragma once

#include <roomwire/base/scheduler.hpp>
#include <roomwire/cursor/detail/service/cursor_data.hpp>
#include <roomwire/cursor/jitter.hpp>
#include <roomwire/cursor/throttle.hpp>
#include <roomwire/json/build.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace roomwire::cursor::detail {

/// A cursor's index in its room. It is also its dictionary id on connections with no other room.
using cursor_id = std::uint32_t;

/// Whether subscribers have yet to hear that it has joined, or that it has left.
enum class cursor_phase : std::uint8_t { joining, present, leaving };

/// One cursor in one room. A move is first `latest`, then `released`, and then `flushed`.
struct cursor_state {
  enum class delay : std::uint8_t { none, throttle, jitter };

  cursor_state(std::string_view name, std::uint64_t hash, json::view who, const options& chosen)
      : key{name},
        key_hash{hash},
        quoted_key{json::to_text(name)},
        user{who},
        pace{chosen.throttle},
        jitter{chosen.min_move} {}

  /// No other connection ever gets a closed one's key.
  [[nodiscard]] bool is_last_use_of_key() const noexcept { return key_users.use_count() == 1; }

  std::string key;
  std::uint64_t key_hash;
  json::text quoted_key;
  json::text user;
  cursor_id id = 0;
  /// Counts the room's joins, from 1.
  std::uint64_t join_number = 0;
  cursor_phase phase = cursor_phase::joining;
  /// Whether it belongs to a connection of this hub.
  bool is_local = true;
  /// A client may still hold a position from this key's last visit, anywhere at all.
  bool is_returning = false;
  /// A subscriber has its join from a `batch`, which binds no id. Its next plain move does that.
  bool is_unbound = false;
  /// It has a new user, which is waiting to be announced.
  bool is_renamed = false;
  /// Held by the key's connection and each of its cursors. Null for a placed cursor.
  std::shared_ptr<const void> key_users;

  /// As received, for snapshots and `list`.
  cursor_data latest;
  /// Past the throttle and the jitter filter, and waiting for a flush, if the table has it as
  /// dirty.
  cursor_data released;
  /// As of the last flush: what every subscriber converges on.
  cursor_data flushed;

  throttle pace;
  jitter_filter jitter;
  /// What `latest` is waiting for, on the timer.
  delay delayed_by = delay::none;
  std::optional<timer> delay_timer;
  /// A snapshot has carried a value that is being delayed, so a broadcast must follow.
  bool is_previewed = false;
};

}  // namespace roomwire::cursor::detail

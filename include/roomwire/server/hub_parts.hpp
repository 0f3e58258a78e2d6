#pragma once

#include <roomwire/base/scheduler.hpp>
#include <roomwire/base/seed.hpp>
#include <roomwire/base/turn_queue.hpp>
#include <roomwire/server/assertions.hpp>
#include <roomwire/server/connection_table.hpp>
#include <roomwire/server/delivery.hpp>
#include <roomwire/server/detail/flush_pacer.hpp>
#include <roomwire/server/detail/refusal_table.hpp>
#include <roomwire/server/gate.hpp>
#include <roomwire/server/listener.hpp>
#include <roomwire/server/memory_budget.hpp>
#include <roomwire/server/options.hpp>
#include <roomwire/server/stats.hpp>
#include <roomwire/server/topic_table.hpp>

#include <chrono>
#include <cstdint>
#include <string>

namespace roomwire {

/// What a hub is made of, and all that a plug-in needs. Unlike the hub's own calls, these act at
/// once, so those that change or send anything are for use during a turn.
struct hub_parts {
  /// Only the hub makes one: this is not for users, and may change.
  hub_parts(const roomwire::seed& key, const hub_options& chosen) : seed{key}, options{chosen} {}

  /// The time of day, counted on from the host's latest reading.
  [[nodiscard]] wall_time wall_now() {
    const duration since_origin = clock.now().time_since_epoch();
    return wall_at_origin + std::chrono::duration_cast<wall_time::duration>(since_origin);
  }

  /// What to put before the number in a key, for a plug-in whose options ask for `chosen`.
  [[nodiscard]] const std::string& key_prefix(const std::string& chosen) const noexcept {
    return node_prefix.empty() ? chosen : node_prefix;
  }

  /// @{
  /// What the hub was made with.
  const roomwire::seed seed;
  const hub_options options;
  /// @}
  /// Empty, unless the hub is a node of a cluster. Then it starts each key that the hub makes up,
  /// in place of any `key_prefix`, and a seq means nothing without its epoch.
  std::string node_prefix;
  /// For `plugin_api::next_key_number`: this is not for users, and may change.
  std::uint64_t keys_made = 0;
  /// @{
  /// What the hub's `stats` and `assertions` give.
  hub_stats stats;
  assertion_log assertions;
  /// @}
  /// The hub's time. A `timer` on it fires as a turn.
  scheduler clock;
  /// The time of day at which `clock` read zero.
  wall_time wall_at_origin;
  /// Keeps the hub from being re-entered.
  turn_queue turns;
  /// @{
  /// For the hub itself: these are not for users, and may change.
  detail::transport_faults faults{options, clock, turns, stats};
  detail::limit_notices limits{clock, turns};
  /// @}
  /// The plug-ins, to give them notices.
  listener_list listeners{turns};
  /// To find, visit and close connections.
  connection_table connections{seed, options, turns, stats};
  /// To find, join and leave topics.
  topic_table topics{seed, options, listeners, stats};
  /// To send encoded messages.
  roomwire::delivery delivery{options, connections, listeners, limits, turns, stats};
  /// @{
  /// For `plugin_api` and `room_service`: these are not for users, and may change.
  detail::flush_pacer pacer{stats};
  memory_budget budget{options, connections, delivery, clock, stats};
  detail::refusal_table refusals{seed, options, delivery, budget, clock, turns, stats};
  /// @}
  /// To ask the host's check.
  roomwire::gate gate{options, topics, refusals, turns, stats};
};

}  // namespace roomwire

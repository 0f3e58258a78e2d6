#pragma once

#include <roomwire/cursor/detail/service/sender.hpp>
#include <roomwire/cursor/event.hpp>
#include <roomwire/cursor/observer.hpp>
#include <roomwire/cursor/options.hpp>
#include <roomwire/cursor/service_stats.hpp>
#include <roomwire/cursor/spatial_index.hpp>
#include <roomwire/json/build.hpp>
#include <roomwire/server/detail/observer_list.hpp>
#include <roomwire/server/plugin_api.hpp>

#include <array>
#include <utility>
#include <vector>

namespace roomwire::cursor::detail {

/// Rooms flush one at a time, so they share this, and a room of five costs no more than its five.
struct working_space {
  spatial_index index;
  /// The movers' entries, in the order of the index.
  std::vector<encoded_entry> indexed_entries;
  std::vector<movement> movements;
  std::vector<cursor_id> movers;
  std::vector<cursor_id> unculled_movers;
  std::vector<cursor_id> selection;
  std::vector<cursor_id> candidates;
  std::vector<track_pair> next_tracks;
  std::vector<keyed_value> observed;
  std::string batch;
  std::string entries;
  std::string gathered;
  std::array<std::string, 2> states;
};

/// What all the rooms of a service share.
struct context {
  context(plugin_api api, cursor::options chosen) : hub{api}, options{std::move(chosen)} {}

  /// Whether the backpressure reducer passes this subscriber over.
  [[nodiscard]] bool skips(const subscription& channel) const {
    return options.backpressure && options.backpressure->skips(channel.client().buffered_amount());
  }

  /// Whether it is worth encoding anything for this subscriber now.
  [[nodiscard]] bool would_take(const subscription& channel) const {
    return !skips(channel) && hub.delivery().would_take(channel.client());
  }

  [[nodiscard]] splitter splitter_of(const cursor_table& table, value_kind values,
                                     const topic& channel) const noexcept {
    return {table, values, channel.name(), options.max_frame_bytes};
  }

  /// Sends the start of a snapshot, if that is pending, and says whether it is no longer.
  bool send_time_and_you(subscriber& to) {
    using part = pending_events::snapshot_part;
    const auto send = [&](event_kind kind, json::view data) {
      return would_take(*to.channel) && sender.send(to, kind, data);
    };
    if (to.pending.snapshot == part::time) {
      if (!send(event_kind::time, json::object{}.add("t", sender.now_ms()))) return false;
      to.pending.snapshot = part::you;
    }
    if (to.pending.snapshot == part::you) {
      if (!send(event_kind::you, json::object{}.add("key", to.client->key))) return false;
      to.pending.snapshot = part::bulk;
    }
    return true;
  }

  /// Gives the event's seq, or 0 for one that differs from one subscriber to the next.
  std::uint64_t count_broadcast(topic& channel, std::size_t size, bool is_for_all) const {
    hub.delivery().count_broadcast(channel, size);
    return is_for_all ? channel.next_seq() : 0;
  }

  /// Calls `send(const message_body&, std::span<Item> part)` for each `batch` that it takes to have
  /// `event_of(item)` for every item, until that returns false. Gives how many items were taken.
  template <class Item, class EventOf, class Send>
  std::size_t for_each_batch(const topic& channel, std::span<Item> items, EventOf event_of,
                             Send send) {
    std::size_t done = 0;
    while (done < items.size()) {
      const std::size_t count = json_batch(scratch.batch, channel.name(), items.subspan(done),
                                           event_of, options.max_frame_bytes);
      if (!send(hub.delivery().body(scratch.batch), items.subspan(done, count))) break;
      done += count;
    }
    return done;
  }

  /// Buffers stay as large as the largest room has needed, until there is no room.
  void free_buffers() {
    sender = detail::sender{hub};
    scratch = {};
  }

  template <class Notice, class... Args>
  void tell_observers(Notice notice, const Args&... args) const {
    observers.tell(hub, notice, args...);
  }

  plugin_api hub;
  const cursor::options options;
  service_stats stats;
  /// The subscribers that are `catching_up`. While there is none, a drain needs no lookup.
  std::size_t catch_ups = 0;
  roomwire::detail::observer_list<observer> observers;
  detail::sender sender{hub};
  working_space scratch;
};

}  // namespace roomwire::cursor::detail

#pragma once

#include <roomwire/cursor/detail/service/announcer.hpp>
#include <roomwire/cursor/detail/service/catch_up.hpp>
#include <roomwire/cursor/detail/service/culled_flush.hpp>
#include <roomwire/cursor/detail/service/event_subscribers.hpp>
#include <roomwire/server/topic_table.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>

namespace roomwire::cursor::detail {

/// Takes a room's joins, moves and removes to its `event_subscribers`, each as its state says.
/// Whoever misses one is `catching_up`, and is served when the broadcast is over.
class fan_out {
 public:
  fan_out(context& service, const cursor_table& table, topic_hold channel) noexcept
      : service_{&service}, table_{&table}, channel_{std::move(channel)}, list_{service, table} {}

  [[nodiscard]] std::span<subscriber* const> subscribers() const noexcept { return list_.all(); }
  [[nodiscard]] bool has_culled() const noexcept { return culled_count_ > 0; }

  void add(subscriber& who) { list_.add(who); }

  void remove(subscriber& who) {
    clear_viewport(who);
    list_.remove(who);
  }

  /// Must come before a change to the form of its connection, or to its number of rooms.
  void unshare(subscriber& who) {
    if (!who.extended) list_.apply(who, subscriber_event::diverged);
  }

  /// For a connection that may now use the room's ids, and has heard of cursors without them.
  void bind_room_ids(subscriber& who) {
    if (who.client->form < schema::dictionary || who.client->has_own_ids ||
        who.joins_ever_seen == 0)
      return;
    list_.apply(who, subscriber_event::fell_behind);
    who.pending.catalog = true;
  }

  void send_snapshot(subscriber& to) {
    list_.apply(to, subscriber_event::fell_behind);
    catch_up{*service_, *table_, to}.add_snapshot();
    resume(to);
  }

  /// Goes on with its catch-up, if it is in one.
  void resume(subscriber& to) {
    if (to.state != subscriber_state::catching_up || !service_->would_take(*to.channel)) return;
    service_->sender.read_clock();
    if (catch_up{*service_, *table_, to}.run()) list_.route(to);
  }

  /// Says whether it needs a flush.
  bool pan(subscriber& who, const region& to) {
    if (!who.view.is_culled()) ++culled_count_;
    list_.apply(who, subscriber_event::viewport_set);
    who.view.pan(to);
    return who.view.has_panned();
  }

  /// Only for a subscriber that is leaving, or a room with no cursor.
  void clear_viewport(subscriber& who) {
    if (!who.view.is_culled()) return;
    --culled_count_;
    who.view = subscriber_view{table_->last_flush()};
    list_.apply(who, subscriber_event::viewport_cleared);
  }

  void announce(const pending_changes::applied& changes) {
    announcer{*service_, *table_, list_, *channel_}.run(changes);
    list_.for_each_unshared([this](subscriber& each) { resume(each); });
  }

  /// Sends the moves that the table has just committed, if any, and answers pans.
  void send_moves(std::span<cursor_id> movers) {
    if (movers.empty()) return answer_pans();
    service_->sender.read_clock();
    broadcast_moves(movers);
    std::optional<culled_flush> culled;
    if (culled_count_ > 0) {
      culled.emplace(*service_, *table_, splitter_of(value_kind::flushed), movers);
    }
    list_.for_each_unshared([&](subscriber& each) {
      if (each.state == subscriber_state::individual) {
        each.view.note_flush(table_->last_flush());
        each.end_previews(*table_, true);
        return list_.route(each);
      }
      if (service_->skips(*each.channel)) {
        ++service_->stats.bp_skips;
      } else if (each.view.is_culled() && send_culled(each, *culled, movers.size())) {
        return;
      }
      list_.apply(each, subscriber_event::fell_behind);
      resume(each);
    });
  }

 private:
  [[nodiscard]] splitter splitter_of(value_kind values) const noexcept {
    return service_->splitter_of(*table_, values, *channel_);
  }

  /// To all who are `shared` or `individual`.
  void broadcast_moves(std::span<cursor_id> movers) {
    // Such a flush differs from one subscriber to the next, so it is not in the topic's sequence.
    const bool is_per_subscriber = service_->options.backpressure || culled_count_ > 0;
    splitter_of(value_kind::flushed).for_each_part(movers, true, [&](outgoing& part) {
      part.seq = service_->count_broadcast(*channel_, part.ids.size() * table_->widest_entry(),
                                           !is_per_subscriber);
      part.binds = table_->flush_binds();
      if (culled_count_ == subscribers().size()) return true;
      list_.send_shared(part);
      list_.for_each_unshared([&](subscriber& each) {
        if (each.state == subscriber_state::individual) list_.offer(each, part);
      });
      return true;
    });
    list_.note_flush();
  }

  /// False if the subscriber needs a catch-up instead, or as well.
  bool send_culled(subscriber& to, culled_flush& culled, std::size_t mover_count) {
    to.end_previews(*table_, false);
    const bool is_steady = to.state == subscriber_state::culled && !to.view.has_panned();
    if (is_steady && to.pending.positions.empty()) return culled.send(to);
    if (!service_->would_take(*to.channel)) return false;

    to.review(*table_, service_->scratch.candidates);
    const std::span<const cursor_id> pending = to.pending.positions.ids();
    const auto sent = std::count_if(pending.begin(), pending.end(), [this](cursor_id id) {
      return table_->moves()[id].flush == table_->last_flush();
    });
    service_->stats.culled_entries_dropped += mover_count - static_cast<std::size_t>(sent);
    return false;
  }

  /// A pan may have become part of a catch-up since it scheduled this flush.
  void answer_pans() {
    list_.for_each_unshared([this](subscriber& each) {
      if (each.view.has_panned()) list_.apply(each, subscriber_event::fell_behind);
      resume(each);
    });
  }

  context* service_;
  const cursor_table* table_;
  topic_hold channel_;
  event_subscribers list_;
  /// Those with a viewport, whether `culled` or `catching_up`.
  std::size_t culled_count_ = 0;
};

}  // namespace roomwire::cursor::detail

#pragma once

#include <roomwire/cursor/detail/service/room_tracks.hpp>
#include <roomwire/cursor/detail/service/subscriber_list.hpp>

#include <cstdint>
#include <memory>
#include <span>

namespace roomwire::cursor::detail {

/// All that a broadcast reads of a `shared` subscriber.
struct recipient {
  subscription* channel = nullptr;
  std::uint64_t stamp = 0;
  std::uint32_t own_track_count = 0;
  wire_form form;
};

/// The subscribers that take a room's events, as JSON or in schemas 1 to 4, and the broadcast to
/// those that are `shared`. The own view, joins, clock and tracks of such a one are out of date.
class event_subscribers final : public subscriber_list<recipient> {
 public:
  event_subscribers(context& service, const cursor_table& table) noexcept
      : subscriber_list{service}, table_{&table} {}

  /// For a subscriber that is up to date: moves it on to the state that serves it best.
  void route(subscriber& who) {
    apply(who, subscriber_event::caught_up);
    if (who.view.is_culled()) return apply(who, subscriber_event::viewport_set);
    if (can_share(who)) apply(who, subscriber_event::matched);
  }

  /// Sends a broadcast to those that are `shared`. One that cannot take it leaves the state.
  void send_shared(outgoing& event) {
    if (!has_shared()) return;
    if (!event.is_rich && tracks_.is_used()) apply_exceptions(event.ids);
    const bool has_tracks = !event.is_rich && tracks_.is_used() && has_positions(event.kind);
    if (has_tracks) {
      tracks_.copy(event.ids, service().scratch.next_tracks);
      service().sender.encode_with_room_tracks(event, service().scratch.next_tracks);
    }
    for (auto next = recipients().begin(); next != recipients().end();) {
      next = next->channel == nullptr ? next + 1 : send_to_alike(next, event);
    }
    if (has_tracks) tracks_.commit(event.ids, service().scratch.next_tracks);
  }

  /// Sends a broadcast to one subscriber, as `sender::send` can, and says whether it is on its way.
  template <class Event>
  bool offer(subscriber& to, Event& event) {
    if (to.state == subscriber_state::catching_up) return false;
    if (!service().skips(*to.channel) && service().sender.send(to, event)) return true;
    apply(to, subscriber_event::fell_behind);
    return false;
  }

  // What all who are still `shared` have been sent.

  void note_joins(std::uint64_t last) noexcept { joins_sent_ = last; }
  void note_flush() noexcept { flush_sent_ = table_->last_flush(); }
  void add_tracks(const cursor_state& cursor) { tracks_.add(cursor); }
  void remove_tracks(const cursor_state& cursor) noexcept { tracks_.remove(cursor.id); }

  /// For cursors that leave with no binary `remove`, so that every decoder keeps their tracks.
  void leave_tracks_behind(std::span<const std::unique_ptr<cursor_state>> left) {
    for (subscriber* const each : all()) {
      own_keys& keys = each->client->keys;
      if (each->client->has_own_ids && each->client->form >= schema::dictionary) keys.forget_ids();
      if (each->client->form != schema::packed) continue;
      recipient& as_shared = recipients()[each->index];
      for (const auto& cursor : left) {
        if (cursor->is_last_use_of_key()) {
          keys.abandon(cursor->key_hash);
        } else if (as_shared.form == schema::packed) {
          tracks_.copy_to(keys, cursor->id);
        }
      }
      as_shared.own_track_count = static_cast<std::uint32_t>(keys.track_count());
    }
    for (const auto& cursor : left) remove_tracks(*cursor);
    for (const recipient& each : recipients()) {
      if (each.form != schema::packed || can_share(subscriber_of(each))) continue;
      apply(subscriber_of(each), subscriber_event::diverged);
    }
  }

 private:
  using iterator = std::span<recipient>::iterator;

  bool can_share(subscriber& who) {
    const wire_form form = service().sender.form_of(who);
    if (!who.previews.empty() || (form && !who.client->is_form_fixed)) return false;
    if (form >= schema::dictionary && who.client->has_own_ids) return false;
    return form != schema::packed ||
           who.client->keys.can_take(table_->id_count(), table_->id_count());
  }

  recipient start_sharing(subscriber& who) override {
    const wire_form form = service().sender.form_of(who);
    if (form == schema::packed) tracks_.merge(who.client->keys);
    const auto own_track_count = static_cast<std::uint32_t>(who.client->keys.track_count());
    return {who.channel, who.client->stamp, own_track_count, form};
  }

  void stop_sharing(subscriber& who, const recipient& was) override {
    if (was.form >= schema::stamped) who.client->stamp = was.stamp;
    if (was.form == schema::packed) {
      tracks_.split(was.channel->client().is_open() ? &who.client->keys : nullptr);
    }
    who.view.note_flush(flush_sent_);
    who.note_joins_through(joins_sent_);
  }

  /// What a flush left out can be worked out only until the next one.
  void start_catching_up(subscriber& who) override {
    who.review(*table_, service().scratch.candidates);
  }

  /// Sends to `next` and the run after it that has the same form and clock, which is usually all of
  /// them, and gives the end of that run.
  iterator send_to_alike(iterator next, outgoing& event) {
    const auto [channel, stamp, own_track_count, form] = *next;
    const auto [body, head, elapsed] =
        service().sender.prepare(event, channel->topic(), form, stamp);
    const context& shared = service();
    delivery& out = shared.hub.delivery();
    for (const auto end = recipients().end(); next != end; ++next) {
      if (next->channel == nullptr || next->stamp != stamp || next->form != form) break;
      if (!shared.skips(*next->channel) &&
          is_accepted(head == nullptr ? out.send_text(*next->channel, *body, false)
                                      : out.send_frame(*next->channel, *body, *head))) [[likely]] {
        next->stamp = stamp + elapsed;
      } else {
        apply(subscriber_of(*next), subscriber_event::fell_behind);
      }
    }
    return next;
  }

  /// Whoever has tracks of its own for one of these cursors takes this event individually.
  void apply_exceptions(std::span<const cursor_id> ids) {
    for (const cursor_id id : ids) {
      const std::uint64_t hash = tracks_.take_exception(id);
      if (hash == 0) continue;
      for (const recipient& each : recipients()) {
        if (each.form != schema::packed) continue;
        if (each.own_track_count + table_->id_count() > max_ids ||
            (each.own_track_count > 0 && subscriber_of(each).client->keys.find(hash) != nullptr)) {
          apply(subscriber_of(each), subscriber_event::diverged);
        }
      }
    }
  }

  const cursor_table* table_;
  room_tracks tracks_;
  std::uint64_t flush_sent_ = 0;
  std::uint64_t joins_sent_ = 0;
};

}  // namespace roomwire::cursor::detail

#pragma once

#include <roomwire/base/detail/string_map.hpp>
#include <roomwire/base/scheduler.hpp>
#include <roomwire/cursor/detail/service/extended/fan_out.hpp>
#include <roomwire/cursor/detail/service/fan_out.hpp>
#include <roomwire/cursor/detail/service/pending_changes.hpp>
#include <roomwire/json/equal.hpp>
#include <roomwire/server/burst_window.hpp>

#include <algorithm>
#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire::cursor::detail {

/// The timing of one topic: when each move is released, when the topic flushes, when joins and
/// leaves are announced, and when a snapshot is sent.
class room {
  /// Calls `action` with the fan-out that serves the subscriber.
  template <class Action>
  auto with_fan_out(const subscriber& who, Action action) {
    return who.extended ? action(extended_) : action(fan_out_);
  }

 public:
  room(context& service, std::string_view name)
      : placed{service.hub.seed_for("placed cursors")},
        service_{&service},
        topic_{name},
        table_{coarse_scale{service.options.viewport.value_or(viewport_options{}).cell}},
        fan_out_{service, table_, service.hub.hold(std::string{channel_prefix} + topic_)},
        bursts_{service.options.topic_throttle} {}

  [[nodiscard]] std::string_view topic() const noexcept { return topic_; }
  [[nodiscard]] const pending_changes& cursors() const noexcept { return changes_; }
  [[nodiscard]] std::uint64_t last_flush() const noexcept { return table_.last_flush(); }
  [[nodiscard]] fan_out& events() noexcept { return fan_out_; }

  /// Adds the cursor of `owner`, or a placed one. Fails if the user or the room's size forbids.
  result<cursor_state*> add(std::string_view key, json::view user, const data_view& first,
                            const connection_state* owner) {
    if (changes_.cursor_count() >= service_->options.max_cursors_per_topic) {
      ++service_->stats.cap_refusals;
      return error{errc::limit_reached, "the topic is at max_cursors_per_topic"};
    }
    ROOMWIRE_CHECK(check_user(user));
    cursor_state& cursor = changes_.add(std::make_unique<cursor_state>(
        key, service_->sender.hash_of(key), user, service_->options));
    cursor.is_local = owner != nullptr;
    // A placed key may have been here before, or on another hub.
    cursor.is_returning = owner == nullptr || owner->has_left_before;
    if (owner != nullptr) cursor.key_users = owner->key_users;
    cursor.delay_timer.emplace(clock(), [this, &cursor] { end_delay(cursor); });
    store(cursor, first);
    ++service_->stats.cursors;
    if (changes_.cursor_count() == 1) ++service_->stats.active_topics_total;
    if (cursor.is_local) service_->tell_observers(&observer::on_join, topic(), key, user);
    announce_in_time();
    return &cursor;
  }

  void move(cursor_state& cursor, const data_view& to) {
    store(cursor, to);
    if (cursor.phase == cursor_phase::joining) return;
    const time_point now = clock().now();
    // Another hub has throttled and filtered its own cursors already.
    if (cursor.is_local && !cursor.jitter.passes(to.at) && !has_new_state(cursor)) {
      ++service_->stats.jitter_dropped;
      return delay(cursor, cursor_state::delay::jitter, now + rest_period());
    }
    if (const time_point next = cursor.pace.next(now); cursor.is_local && next > now) {
      return delay(cursor, cursor_state::delay::throttle, next);
    }
    release(cursor);
    flush_in_time();
  }

  /// Fails, and keeps the old user, as `add` would.
  result<void> set_user(cursor_state& cursor, json::view user) {
    if (user.str() == cursor.user.str()) return {};
    ROOMWIRE_CHECK(check_user(user));
    cursor.user = user;
    if (cursor.is_local) service_->tell_observers(&observer::on_join, topic(), cursor.key, user);
    if (changes_.rename(cursor)) announce_in_time();
    return {};
  }

  /// The reference is of no further use.
  void remove(cursor_state& cursor) {
    cursor.delay_timer->cancel();
    if (cursor.is_local) service_->tell_observers(&observer::on_remove, topic(), cursor.key);
    const bool was_announced = changes_.remove(cursor);
    --service_->stats.cursors;
    if (changes_.cursor_count() == 0) --service_->stats.active_topics_total;
    if (was_announced) announce_in_time();
  }

  /// It gets nothing until its `snapshot`.
  void subscribe(subscriber& who) {
    if (who.client->is_extended && service_->hub.delivery().reserve_topic_id(*who.channel)) {
      who.extended = std::make_unique<extended_view>();
    }
    with_fan_out(who, [&](auto& out) { out.add(who); });
  }

  void resume(subscriber& who) {
    with_fan_out(who, [&](auto& out) { out.resume(who); });
  }

  void unsubscribe(subscriber& who) {
    const time_point now = clock().now();
    if (who.pending.snapshot != pending_events::snapshot_part::not_begun &&
        who.next_snapshot > now) {
      time_point& end = who.client->intervals_end;
      end = std::clamp(end, now, now + subscriber::tolerance) + (who.next_snapshot - now);
    }
    with_fan_out(who, [&](auto& out) { out.remove(who); });
    if (subscriber_count() == 0) announce();
  }

  /// The next flush answers it, so a flood of rects costs one.
  void pan(subscriber& who, const rect& viewport) {
    if (!service_->options.viewport) return;
    const region area = service_->options.viewport->region_of(viewport);
    if (with_fan_out(who, [&](auto& out) { return out.pan(who, area); })) schedule_flush();
  }

  void snapshot(subscriber& to) {
    to.awaits_snapshot = true;
    serve_in_time(to);
  }

  /// Paces what costs a whole catalog: a snapshot, and the return to the room's ids of a connection
  /// that has left its other rooms.
  void serve_in_time(subscriber& to) {
    const bool awaits_ids = to.client->has_own_ids && to.client->rooms_watched == 1;
    if (!to.awaits_snapshot && !awaits_ids) return;
    const time_point now = clock().now();
    if (to.next_snapshot > now) {
      if (snapshot_timer_.armed() && snapshot_due_ <= to.next_snapshot) return;
      return snapshot_timer_.arm(snapshot_due_ = to.next_snapshot);
    }
    const auto size = static_cast<duration::rep>(table_.size());
    to.next_snapshot = now + std::clamp(size * snapshot_interval_each, shortest_snapshot_interval,
                                        longest_snapshot_interval);
    if (awaits_ids) {
      to.client->has_own_ids = false;
      to.client->keys.forget_ids();
      fan_out_.bind_room_ids(to);
    }
    if (!std::exchange(to.awaits_snapshot, false)) return;
    with_fan_out(to, [&](auto& out) { out.send_snapshot(to); });
  }

  /// Removes the placed cursors, which must be all that are left, and forgets rects and timers.
  void clear() {
    std::vector<cursor_state*> all;
    changes_.for_each_cursor([&](cursor_state& each) { all.push_back(&each); });
    for (cursor_state* const each : all) remove(*each);
    announce();
    placed.clear();
    for (subscriber* const each : fan_out_.subscribers()) fan_out_.clear_viewport(*each);
    extended_.send_moves({});
    for (subscriber* const each : extended_.subscribers()) extended_.clear_viewport(*each);
    rest_timer_.cancel();
    flush_timer_.cancel();
    next_flush_ = {};
    service_->tell_observers(&observer::on_cleared, topic());
  }

  /// How many connections are watching or moving here.
  std::size_t participants = 0;
  /// The cursors that belong to no connection, by key.
  roomwire::detail::string_map<cursor_state*> placed;

 private:
  // The least time between two snapshots for one subscriber grows with the cursors in them.
  static constexpr duration snapshot_interval_each = std::chrono::microseconds{100};
  static constexpr duration shortest_snapshot_interval = std::chrono::milliseconds{50};
  static constexpr duration longest_snapshot_interval = std::chrono::seconds{1};

  [[nodiscard]] scheduler& clock() const noexcept { return service_->hub.clock(); }

  [[nodiscard]] std::size_t subscriber_count() const noexcept {
    return fan_out_.subscribers().size() + extended_.subscribers().size();
  }

  result<void> check_user(json::view user) {
    auto checked = check_value(user, service_->options);
    if (!checked) ++service_->stats.invalid_moves;
    return checked;
  }

  /// Whether its latest data differs from the last released in more than `x` and `y`. With a point
  /// of the host's own, that cannot be told.
  [[nodiscard]] bool has_new_state(const cursor_state& cursor) const {
    const cursor_data& last = table_.last_released(cursor);
    if (service_->options.position || (cursor.latest.plain && last.plain)) return false;
    auto& [first, second] = service_->scratch.states;
    return state_of(cursor.latest.text, first).str() != state_of(last.text, second).str();
  }

  static void store(cursor_state& cursor, const data_view& to) {
    cursor.latest.text = to.text;
    cursor.latest.at = to.at;
    cursor.latest.plain = to.plain;
  }

  /// How long a cursor must be still before a move that the jitter filter held back is sent.
  [[nodiscard]] duration rest_period() const noexcept {
    const duration period = service_->options.throttle;
    return period > duration::zero() ? period : std::chrono::milliseconds{16};
  }

  static void delay(cursor_state& cursor, cursor_state::delay reason, time_point until) {
    // A broadcast that is due already will carry the latest data.
    if (cursor.delayed_by == cursor_state::delay::throttle) return;
    cursor.delayed_by = reason;
    cursor.delay_timer->arm(until);
  }

  void end_delay(cursor_state& cursor) {
    const bool came_to_rest = std::exchange(cursor.delayed_by, {}) == cursor_state::delay::jitter;
    const cursor_data& last = table_.last_released(cursor);
    if (came_to_rest && !cursor.is_previewed && json::equal(cursor.latest.text, last.text)) return;
    release(cursor);
    flush_in_time();
  }

  void release(cursor_state& cursor) {
    cursor.delay_timer->cancel();
    cursor.delayed_by = cursor_state::delay::none;
    cursor.is_previewed = false;
    cursor.pace.mark(clock().now());
    cursor.jitter.mark(cursor.latest.at);
    if (!table_.is_dirty()) ++service_->stats.dirty_topics_current;
    table_.release(cursor);
  }

  void announce_in_time() {
    const time_point now = clock().now();
    const time_point due = bursts_.add(now, subscriber_count());
    if (due <= now) return announce();
    if (announce_timer_.armed()) return;
    announce_timer_.arm(due);
    announces_with_flush_ = due - now <= service_->options.topic_throttle;
  }

  void announce() {
    announce_timer_.cancel();
    const bool was_dirty = table_.is_dirty();
    const pending_changes::applied changes = changes_.apply();
    if (was_dirty && !table_.is_dirty()) --service_->stats.dirty_topics_current;
    // Dirty before anyone hears of it, so that a snapshot in progress counts it as a preview.
    for (const cursor_id id : changes.joined) release(*table_.at(id));
    fan_out_.announce(changes);
    extended_.announce(changes);
    if (!changes.joined.empty() || extended_.is_dirty()) flush_in_time();
  }

  void flush_in_time() {
    if (service_->options.topic_throttle == duration::zero()) return flush();
    schedule_flush();
  }

  void schedule_flush() {
    if (flush_timer_.armed()) return;
    flush_due_ = (std::max)(clock().now(), next_flush_);
    flush_timer_.arm(flush_due_);
  }

  /// How many messages a flush would send, pans aside.
  [[nodiscard]] std::size_t messages_due() const {
    if (table_.is_dirty()) return subscriber_count();
    const auto rest = extended_.next_rest();
    const bool has_entries = extended_.is_dirty() || (rest && *rest <= clock().now());
    return has_entries ? extended_.subscribers().size() : 0;
  }

  void flush_on_time() {
    const time_point now = clock().now();
    const time_point due = flush_due_;
    if (announce_timer_.armed() && announces_with_flush_) announce();
    flush_timer_.cancel();
    const duration period =
        service_->hub.flush_period(service_->options.topic_throttle, messages_due());
    // Lateness does not add up, and a stall is not followed by a burst.
    next_flush_ = (now - due < period ? due : now) + period;
    if (table_.is_dirty()) {
      service_stats& stats = service_->stats;
      const double late = std::chrono::duration<double, std::milli>{now - due}.count();
      stats.drift_mean_ms += (late - stats.drift_mean_ms) / static_cast<double>(stats.flushes + 1);
      stats.drift_max_ms = (std::max)(stats.drift_max_ms, late);
    }
    flush();
  }

  void flush() {
    if (table_.is_dirty()) {
      ++service_->stats.flushes;
      --service_->stats.dirty_topics_current;
      if (service_->options.backpressure || fan_out_.has_culled() || extended_.has_culled()) {
        ++service_->stats.per_subscriber_flushes;
      }
    }
    table_.commit(service_->scratch.movers);
    fan_out_.send_moves(service_->scratch.movers);
    extended_.send_moves(service_->scratch.movers);
    if (const auto rest = extended_.next_rest()) {
      rest_timer_.arm(*rest);
    } else {
      rest_timer_.cancel();
    }
    if (!service_->observers.empty()) report_local_movers();
  }

  void report_local_movers() {
    std::vector<keyed_value>& moves = service_->scratch.observed;
    moves.clear();
    for (const cursor_id id : service_->scratch.movers) {
      const cursor_state& cursor = *table_.at(id);
      if (!cursor.is_local || cursor.phase == cursor_phase::leaving) continue;
      moves.push_back({cursor.key, cursor.flushed.text});
    }
    if (!moves.empty()) service_->tell_observers(&observer::on_moves, topic(), moves);
  }

  void serve_all() {
    for (subscriber* const each : fan_out_.subscribers()) serve_in_time(*each);
    for (subscriber* const each : extended_.subscribers()) serve_in_time(*each);
  }

  context* service_;
  std::string topic_;
  cursor_table table_;
  pending_changes changes_{table_};
  fan_out fan_out_;
  extended_fan_out extended_{*service_, table_};
  burst_window bursts_;
  time_point next_flush_;
  time_point flush_due_;
  time_point snapshot_due_;
  /// A window no longer than the flush period ends at a flush, so that joins go with their moves.
  bool announces_with_flush_ = false;
  timer announce_timer_{clock(), [this] { announce(); }};
  timer flush_timer_{clock(), [this] { flush_on_time(); }};
  timer snapshot_timer_{clock(), [this] { serve_all(); }};
  timer rest_timer_{clock(), [this] { schedule_flush(); }};
};

}  // namespace roomwire::cursor::detail

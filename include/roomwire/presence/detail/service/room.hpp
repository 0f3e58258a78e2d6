#pragma once

#include <roomwire/presence/detail/service/fan_out.hpp>
#include <roomwire/presence/detail/service/member_charges.hpp>
#include <roomwire/presence/key.hpp>
#include <roomwire/presence/roster.hpp>
#include <roomwire/server/burst_window.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire::presence::detail {

/// The members and subscribers of one topic. Observers hear each change at once, and subscribers at
/// the next flush, or for the joins and leaves of a crowd at the end of its `burst_window`. It
/// lives until a flush finds it empty.
class room {
 public:
  room(context& shared, std::string_view topic)
      : shared_{&shared}, name_{topic}, members_{shared.hub.seed_for("presence"), shared.chosen} {}

  [[nodiscard]] std::string_view name() const noexcept { return name_; }
  [[nodiscard]] const roster& members() const noexcept { return members_; }

  [[nodiscard]] std::vector<connection_id> owners(std::string_view key) const {
    return charges_.owners(key);
  }

  // Members.

  /// Whether there is space for a user, or with no key for an anonymous member.
  [[nodiscard]] result<void> check_space(const std::optional<std::string>& key) const {
    if (members_.size() < shared_->chosen->max_members || (key && members_.find(*key))) return {};
    return topic_is_full;
  }

  result<void> join(std::string_view key, connection& owner, json::view identity) {
    const auto add_owner = [&]() -> result<void> {
      ROOMWIRE_CHECK(charges_.reserve(key, owner, name_, members_.footprint_after(key, identity)));
      ROOMWIRE_CHECK(members_.join(key, owner.number(), identity));
      charges_.add_owner(key, owner.id());
      return {};
    };
    ROOMWIRE_CHECK(edit(key, add_owner));
    note_membership(key);
    end_grace_period(key);
    return {};
  }

  /// The fields' stamps count, as in `roster::restore`.
  result<void> update(std::string_view key, connection& owner, std::span<const field> fields) {
    return edit(key, [&]() -> result<void> {
      ROOMWIRE_CHECK(charges_.reserve(key, owner, name_, members_.footprint_after(key, fields)));
      return members_.restore(key, owner.number(), fields);
    });
  }

  void clear_own_fields(std::string_view key, const connection& owner) {
    alter(key, [&] { members_.clear_own_fields(key, owner.number()); });
  }

  void leave(const std::string& key, const connection& owner) {
    const duration grace = shared_->chosen->grace;
    if (!owner.is_open()) {
      begin_grace_period(key, owner.is_replaced() ? (std::max)(grace, replaced_grace) : grace);
    }
    charges_.remove_owner(key, owner.id());
    remove_owner(key, owner.number());
  }

  void end_grace_period(std::string_view key) {
    const auto found = grace_timers_.find(key);
    if (found == grace_timers_.end()) return;
    remove_owner(key, grace_owner);
    grace_timers_.erase(found);
  }

  void end_grace_periods() {
    while (!grace_timers_.empty()) end_grace_period(grace_timers_.begin()->first);
  }

  result<void> apply(std::uint64_t node, std::string_view key, const share& theirs) {
    ROOMWIRE_CHECK(edit(key, [&] { return members_.apply(node, key, theirs); }));
    note_membership(key);
    return {};
  }

  void withdraw(std::uint64_t node, std::string_view key) {
    if (members_.remote_share(node, key) == nullptr) return;
    alter(key, [&] { members_.withdraw(node, key); });
  }

  /// The roster keeps those who leave until the flush, so the walk is safe.
  void drop(std::uint64_t node) {
    members_.walk(roster_start, [&](std::uint64_t /*ordinal*/, const entry& item) {
      withdraw(node, item.key);
      return true;
    });
  }

  // Subscribers.

  void add(subscriber& who, subscription& channel, connection_state& owner) {
    fan_out_.add(who, channel, owner);
  }

  void remove(subscriber& who) {
    fan_out_.remove(who);
    note_change();
  }

  void resume(subscriber& who) {
    if (fan_out_.resume(who)) schedule();
  }

  void send_state(subscriber& who, bool is_request) {
    note_change();
    fan_out_.send_state(who, is_request, announce_at_ > shared_->hub.clock().now());
  }

  [[nodiscard]] bool is_large() const noexcept { return fan_out_.is_large(); }

  // The flush. The service's `flush_queue` says when a room may send.

  void schedule() { schedule_at(shared_->hub.clock().now() + shared_->chosen->topic_throttle); }

  /// Makes all that is waiting due, a crowd's joins and leaves too.
  void flush_soon() {
    announce_at_.reset();
    make_due();
  }

  /// A large roster's heartbeat lists only keys, which is enough to keep members from expiring. Now
  /// and then it has the values, for a client that has expired some all the same.
  void beat() {
    constexpr unsigned whole_every = 4;
    if (next_in_heartbeat_ != roster_end) return;
    next_in_heartbeat_ = roster_start;
    beats_keys_only_ = is_large() && ++large_beats_ % whole_every != 0;
    make_ready();
  }

  /// Sends what is due, until the turn is full. False if the room is finished with, and must go.
  bool serve() {
    if (!send_due()) {
      shared_->queue.move(queued_, status::ready);
    } else if (flush_timer_.armed()) {
      shared_->queue.move(queued_, status::scheduled);
    } else if (fan_out_.empty() && members_.size() == 0) {
      shared_->queue.remove(queued_);
      return false;
    } else {
      shared_->queue.move(queued_, status::idle);
    }
    return true;
  }

 private:
  using status = flush_queue::status;

  void make_ready() {
    if (queued_.status != status::ready) shared_->queue.move(queued_, status::ready);
  }

  void schedule_at(time_point due) {
    due = (std::max)(due, earliest_flush_);
    if (is_due_ || (flush_timer_.armed() && flush_at_ <= due)) return;
    flush_timer_.arm(flush_at_ = due);
    if (queued_.status == status::idle) shared_->queue.move(queued_, status::scheduled);
  }

  void make_due() {
    flush_timer_.cancel();
    is_due_ = true;
    make_ready();
  }

  bool send_due() {
    bool is_sent = fan_out_.send();
    // A heartbeat goes first, since its values would wipe the window's transient fields.
    while (is_sent && next_in_heartbeat_ != roster_end) {
      next_in_heartbeat_ = fan_out_.begin_heartbeat(next_in_heartbeat_, beats_keys_only_);
      is_sent = fan_out_.send();
    }
    return is_sent && (!std::exchange(is_due_, false) || flush());
  }

  /// Closes the window and starts to send it. Says whether all has gone.
  bool flush() {
    const time_point now = shared_->hub.clock().now();
    if (announce_at_ <= now || fan_out_.empty()) announce_at_.reset();
    const auto changes = announce_at_ ? members_.take_updates() : members_.take_changes();
    const std::optional<time_point> next_state = fan_out_.begin_changes(changes);
    earliest_flush_ =
        now + shared_->hub.flush_period(shared_->chosen->topic_throttle, fan_out_.message_count());
    if (announce_at_) schedule_at(*announce_at_);
    if (next_state) schedule_at(*next_state);

    const bool is_sent = fan_out_.send();
    tell_host(changes);
    if (members_.release_changes()) schedule_at(now + idle_after);
    return is_sent;
  }

  void tell_host(std::span<const change> changes) {
    for (const change& each : changes) {
      if (!shared_->on_change || each.kind == change_kind::reverted) continue;
      shared_->hub.after_turn([&hook = shared_->on_change, topic = name_, kind = each.kind,
                               key = std::string{each.key}, value = json::text{each.value},
                               fields = json::text{each.fields}] {
        if (hook) hook(topic, {kind, key, value, fields});
      });
    }
  }

  /// Call after an edit that may have been a join, a leave or a new identity.
  void note_membership(std::string_view key) {
    if (!members_.has_changed_membership(key)) return;
    const time_point due = bursts_.add(shared_->hub.clock().now(), fan_out_.size());
    announce_at_ = (std::min)(announce_at_.value_or(due), due);
  }

  /// A flush with no changes then frees the buffers that large updates have used.
  static constexpr duration idle_after = std::chrono::seconds{1};
  /// Owns a member through its grace period. Connections are numbered from 1.
  static constexpr std::uint64_t grace_owner = 0;
  /// The client of a replaced connection is back already, and about to subscribe.
  static constexpr duration replaced_grace = std::chrono::seconds{5};

  /// Every change to a member goes through here.
  template <class Edit>
  result<void> edit(std::string_view key, Edit change_it) {
    const std::size_t size_before = members_.size();
    const std::uint64_t version_before = members_.local_version();
    members_.stamp_after(shared_->wall_count());
    const result<void> outcome = change_it();
    charges_.update(key, members_.footprint(key));
    ROOMWIRE_CHECK(outcome);
    shared_->stats.members = shared_->stats.members - size_before + members_.size();

    // A topic is occupied before its first share, and vacated after its last withdrawal.
    if (!is_occupied_) note_change();
    if (!shared_->observers.empty() && members_.local_version() != version_before) {
      if (const share* const held = members_.local_share(key)) {
        shared_->observers.tell(shared_->hub, &observer::on_share, name(), key, *held);
      } else {
        shared_->observers.tell(shared_->hub, &observer::on_withdrawn, name(), key);
      }
    }
    note_change();
    return {};
  }

  void note_change() {
    schedule();
    const bool is_occupied = !fan_out_.empty() || members_.local_size() > 0;
    if (std::exchange(is_occupied_, is_occupied) == is_occupied) return;
    const auto notice = is_occupied ? &observer::on_occupied : &observer::on_vacated;
    shared_->observers.tell(shared_->hub, notice, name());
  }

  /// An `edit` that cannot fail.
  template <class Edit>
  void alter(std::string_view key, Edit change_it) {
    static_cast<void>(edit(key, [&] {
      change_it();
      return result<void>{};
    }));
    note_membership(key);
  }

  void remove_owner(std::string_view key, std::uint64_t owner) {
    alter(key, [&] { members_.leave(key, owner); });
  }

  /// An anonymous member cannot come back, so it gets none.
  void begin_grace_period(const std::string& key, duration grace) {
    if (grace == duration::zero() || key.starts_with(anonymous_prefix)) return;
    if (members_.owner_count(key) > 1) return;
    const json::text identity = members_.local_share(key)->identity;
    if (!members_.join(key, grace_owner, identity)) return;
    const auto expire = [this, key] { end_grace_period(key); };
    grace_timers_.try_emplace(key, shared_->hub.clock(), expire).first->second.arm_after(grace);
  }

  /// It is destroyed before the rooms when the service goes, so no destructor may use it.
  context* shared_;
  std::string name_;
  roster members_;
  fan_out fan_out_{*shared_, members_};
  std::map<std::string, timer, std::less<>> grace_timers_;
  member_charges charges_{shared_->hub};
  bool is_occupied_ = false;

  flush_queue::entry queued_ = shared_->queue.add(*this);
  timer flush_timer_{shared_->hub.clock(), [this] { make_due(); }};
  time_point flush_at_{};
  /// Later than the last flush by the room's period, which stretches under overload.
  time_point earliest_flush_{};
  bool is_due_ = false;

  burst_window bursts_{shared_->chosen->topic_throttle};
  /// When the joins and leaves in the roster's window are to go, if there are any.
  std::optional<time_point> announce_at_;

  std::uint64_t next_in_heartbeat_ = roster_end;
  unsigned large_beats_ = 0;
  bool beats_keys_only_ = false;
};

}  // namespace roomwire::presence::detail

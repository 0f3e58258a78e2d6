#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/json/detail/assign_compact.hpp>
#include <roomwire/presence/detail/store/with_fields.hpp>
#include <roomwire/presence/store.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace roomwire::presence {

ROOMWIRE_DECL store::store(client& owner, std::string_view topic, const store_options& chosen)
    : channel_follower{owner, topic},
      max_age_{(validate(chosen).value(), chosen.max_age)},
      entries_{*this, chosen.limits} {
  if (!owner.has_codec(channel_prefix)) register_codec(owner).value();
}

ROOMWIRE_DECL store::~store() = default;

ROOMWIRE_DECL void store::on_change(std::function<void(std::span<const store_change>)> hook) {
  entries_.on_change(std::move(hook));
}

ROOMWIRE_DECL result<void> store::update(json::view fields) {
  if (!fields.is_object()) return error{errc::wrong_shape, "fields must be a JSON object"};
  const json::object frame = update_frame(fields);
  ROOMWIRE_CHECK(check_frame(frame));
  ROOMWIRE_CHECK(own_->set(fields, clock().now()));
  const std::weak_ptr<const void> alive = own_;
  if (!send_control(frame) && !alive.expired()) send_own_fields_soon();
  return {};
}

ROOMWIRE_DECL json::object store::update_frame(json::view fields) const {
  return control_frame("presence-update").add("topic", topic()).add("fields", fields);
}

/// For when a send has failed. If that was for want of a connection, the next `state` will do.
ROOMWIRE_DECL void store::send_own_fields_soon() {
  constexpr std::chrono::milliseconds wait{250};
  if (is_connected() && !resend_timer_.armed()) resend_timer_.arm_after(wait);
}

/// Each has a frame of its own, so that they always fit, and one that is refused harms no other.
ROOMWIRE_DECL void store::send_own_fields() {
  bool is_sent = true;
  own_->for_each(clock().now(), [&](std::string_view name, json::view value, auto age) {
    const json::object plain = update_frame(json::object{}.add(name, value));
    const json::object aged = json::object{plain}.add("age", age);
    is_sent = is_sent && send_control(check_frame(aged) ? aged : plain);
  });
  if (!is_sent) send_own_fields_soon();
}

ROOMWIRE_DECL void store::on_event(const event& message) {
  has_lost_access_ = false;
  now_ = clock().now();
  if (message.kind == event_kind::state) start_roster(message.members);
  for (const entry& each : message.leaves) {
    if (slot* const held = entries_.find(each.key)) entries_.erase(*held);
  }
  for (const entry& each : message.members) {
    slot* const held = message.keys_only ? entries_.find(each.key) : set(each);
    if (held != nullptr) held->named_at = now_;
  }
  merge(message.updates);
  if (message.kind == event_kind::diff) {
    own_->note_diff(message.members);
    own_->note_diff(message.updates);
  }
  report_changes();
}

/// Leaves only those that are listed, in the list's order.
ROOMWIRE_DECL void store::start_roster(std::span<const entry> members) {
  has_snapshot_ = true;
  send_own_fields();
  for (const entry& each : members) {
    if (slot* const held = entries_.find(each.key)) held->is_listed = true;
  }
  entries_.for_each([this](slot& held) {
    if (!held.is_listed) entries_.erase(held);
  });
  for (const entry& each : members) {
    slot* const held = entries_.find(each.key);
    if (held == nullptr) {
      set(each);
    } else if (std::exchange(held->is_listed, false)) {
      entries_.move_to_back(*held);
    }
  }
}

ROOMWIRE_DECL store::slot* store::set(const entry& member) {
  slot* const held = entries_.find_or_add(member.key);
  if (held == nullptr) return nullptr;
  if (!entries_.resize(*held, member.value.str().size())) {
    if (!held->is_shown()) entries_.erase(*held);
    return nullptr;
  }
  if ((*held)->value.str() != member.value.str()) {
    roomwire::detail::assign_compact((*held)->value, member.value);
    entries_.mark_changed(*held);
  }
  entries_.show(*held, true);
  return held;
}

/// Of a repeated key only the last counts, so that each value is rebuilt once at most.
ROOMWIRE_DECL void store::merge(std::span<const entry> updates) {
  for (const entry& each : updates) {
    if (slot* const held = entries_.find(each.key)) held->last_update = &each;
  }
  for (const entry& each : updates) {
    slot* const held = entries_.find(each.key);
    if (held == nullptr || held->last_update != &each) continue;
    if (!each.value.is_object() || !(*held)->value.view().is_object()) continue;
    held->named_at = now_;
    set({each.key, detail::with_fields((*held)->value, each.value)});
  }
}

ROOMWIRE_DECL void store::sweep() {
  const time_point oldest = clock().now() - max_age_;
  entries_.for_each([&](slot& held) {
    if (held.named_at < oldest) entries_.erase(held);
  });
  report_changes();
}

ROOMWIRE_DECL void store::report_changes() {
  if (max_age_ > duration::zero() && !sweep_timer_.armed() && !entries_.empty()) {
    sweep_timer_.arm_after(roomwire::detail::sweep_period(max_age_));
  }
  entries_.notify();
}

}  // namespace roomwire::presence

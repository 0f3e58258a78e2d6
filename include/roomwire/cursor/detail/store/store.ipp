#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/cursor/store.hpp>

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <variant>

namespace roomwire::cursor {

ROOMWIRE_DECL store::store(client& owner, std::string_view topic, const store_options& chosen)
    : channel_follower{owner, topic},
      max_age_{(validate(chosen).value(), chosen.max_age)},
      table_{*this, chosen},
      sender_{*this, chosen.send_interval} {
  if (!owner.has_codec(channel_prefix)) register_codec(owner, schema::extended).value();
}

ROOMWIRE_DECL store::~store() = default;

ROOMWIRE_DECL void store::on_change(std::function<void(std::span<const store_change>)> hook) {
  table_.entries.on_change(std::move(hook));
}

ROOMWIRE_DECL std::optional<point> store::drawn_at(const store_entry& which) {
  if (!which.exact || !table_.motion) return which.exact;
  return table_.motion->at(which.key, clock().now()).value_or(*which.exact);
}

ROOMWIRE_DECL result<void> store::move(point to) { return move(to, empty_state); }

ROOMWIRE_DECL result<void> store::move(point to, json::view state) {
  if (!narrow(to.x, to.y)) return error{errc::not_finite, "position is not finite"};
  if (!state.is_object()) return error{errc::wrong_shape, "a cursor's state must be an object"};
  own_data_.clear();
  write_data(own_data_, {change_kind::move, {}, to, state});
  return sender_.move(json::view::unchecked(own_data_));
}

// It fails only for a topic that leaves no room in a frame, where no move can have been sent.
ROOMWIRE_DECL void store::hide() { static_cast<void>(sender_.move({})); }

ROOMWIRE_DECL result<void> store::move_data(json::view data) { return sender_.move(data); }

ROOMWIRE_DECL result<void> store::set_viewport(const rect& shown) {
  return sender_.set_viewport(shown);
}

ROOMWIRE_DECL void store::on_snapshot_requested() {
  has_snapshot_ = false;
  own_key_.clear();
  table_.mark_unconfirmed();
  sender_.resend();
}

ROOMWIRE_DECL void store::on_event(const detail::store_event& message) {
  has_lost_access_ = false;
  if (const auto* const changes = std::get_if<extended_event>(&message)) {
    has_snapshot_ = has_snapshot_ || changes->is_snapshot;
    table_.apply(*changes, clock().now());
  } else if (const auto* const single = std::get_if<event>(&message)) {
    if (single->kind == event_kind::you) own_key_ = single->key;
    has_snapshot_ = has_snapshot_ || single->kind == event_kind::catalog;
    table_.apply(*single, clock().now());
  }
  report_changes();
}

ROOMWIRE_DECL void store::sweep() {
  table_.expire_before(clock().now() - max_age_);
  report_changes();
}

ROOMWIRE_DECL void store::report_changes() {
  if (max_age_ > duration::zero() && !sweep_timer_.armed() && !table_.entries.empty()) {
    sweep_timer_.arm_after(roomwire::detail::sweep_period(max_age_));
  }
  table_.entries.notify();
}

}  // namespace roomwire::cursor

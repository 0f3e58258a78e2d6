#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/client/channel.hpp>
#include <roomwire/client/detail/core.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace roomwire {

ROOMWIRE_DECL client_channel::client_channel(client& owner, std::string_view prefix,
                                             std::string_view topic, std::string_view snapshot_type,
                                             const void* event_type)
    : core_{owner.core_.get()}, topic_{topic} {
  check_topic(topic, {detail::client_side::max_topic_length, true, false}).value();
  const auto request_snapshot = [this, snapshot_type] {
    core_->out.send_control(control_frame(snapshot_type).add("topic", topic_));
    on_snapshot_requested();
  };
  detail::client_side::listener follower{
      .handler = [this](const envelope& arrived) { on_envelope(arrived); },
      .event_type = event_type,
      .decoded_handler = [this](const void* event) { on_decoded(event); },
      .request_snapshot = request_snapshot,
      .access_lost = [this](bool is_subscribed) { on_access_lost(is_subscribed); },
      .refusal_ended = [this] { on_refusal_ended(); }};
  const std::string channel = std::string{prefix} + topic_;
  subscription_ = {owner.core_, channel, core_->topics.add(channel, std::move(follower)).value()};
}

ROOMWIRE_DECL scheduler& client_channel::clock() const noexcept { return core_->shared.clock; }

ROOMWIRE_DECL seed client_channel::hash_seed() const { return core_->shared.key.derive("store"); }

ROOMWIRE_DECL bool client_channel::is_connected() const noexcept { return core_->out.is_open(); }

ROOMWIRE_DECL std::size_t client_channel::buffered_amount() const { return core_->out.buffered(); }

ROOMWIRE_DECL result<void> client_channel::send_control(json::view text) const {
  return core_->send_control(text);
}

ROOMWIRE_DECL result<void> client_channel::check_frame(json::view text) const noexcept {
  return core_->check_frame(text);
}

ROOMWIRE_DECL void client_channel::report_refused(std::size_t count) const {
  core_->shared.stats.refused += count;
  const auto report = [&shared = core_->shared](std::string_view name) {
    const error cause{errc::limit_reached, "a store is at one of its limits"};
    shared.notify(shared.on_error, client_error{cause, name});
  };
  core_->in_turn(report, std::string_view{topic_});
}

ROOMWIRE_DECL bool client_channel::deliver_decoded(client& owner, std::string_view channel,
                                                   const void* event_type, const void* event) {
  return owner.core_->events.deliver_decoded(channel, event_type, event);
}

ROOMWIRE_DECL void client_channel::deliver_json(client& owner, const envelope& event,
                                                const void* decoded_type) {
  owner.core_->events.deliver_json(event, decoded_type);
}

ROOMWIRE_DECL void client_channel::report_undecodable(const error& cause,
                                                      std::string_view channel) const {
  core_->shared.report_undecodable(cause, channel);
}

ROOMWIRE_DECL void client_channel::run_callback(const std::function<void()>& callback) const {
  detail::client_side::context& shared = core_->shared;
  shared.act([&] { shared.notify(callback); });
}

}  // namespace roomwire

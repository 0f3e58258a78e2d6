#pragma once

#include <roomwire/cluster/detail/event_sink.hpp>
#include <roomwire/cluster/detail/publishing_channel.hpp>
#include <roomwire/server/detail/gap_fill.hpp>

#include <algorithm>
#include <optional>

namespace roomwire::cluster::detail {

/// The published events of one topic: a source while this node has lately published to it, and a
/// sink while it has subscribers.
class event_channel final : public publishing_channel, event_sink::target {
 public:
  static constexpr lane carried = lane::events;

  using publishing_channel::publishing_channel;

  void publish(const envelope& event, const publish_options& options) {
    const bool has_room = has_source() || shared().kept_topics < shared().options.max_kept_topics;
    source().publish(event, options);
    if (!has_room) end_source();
    wake_by(has_room ? source().next_deadline() : shared().now());
  }

  void on_subscribed() {
    sink_ends_at_ = never;
    if (sink_) return;
    sink_.emplace(shared(), topic(), static_cast<target&>(*this));
    set_listening(true);
  }

  /// The topic has lost its last subscriber.
  void on_unsubscribed() {
    sink_ends_at_ = shared().now() + shared().options.linger;
    wake_by(shared().now() + shared().options.gather);
  }

  void on_linked(duration outage) override {
    publishing_channel::on_linked(outage);
    // A source may have begun and ended meanwhile, with no message to show it.
    if (sink_ && outage >= shared().options.expiry - shared().options.heartbeat) sink_->truncate();
  }

 private:
  void on_source_message(const message& in) override {
    if (sink_) wake_by(sink_->on_message(in));
  }

  void take(const event_entry& event) override {
    shared().accepts(shared().host.publish(topic(), event.name, event.data, event.options));
  }

  /// Subscribers are told, and those who are away will be.
  void on_gap() override {
    ++shared().stats.truncations;
    hub_parts& hub = shared().hub;
    const auto tell = [&] {
      roomwire::topic* const found = hub.topics.find(topic());
      if (found == nullptr) return;
      hub.topics.renew_epoch(*found);
      roomwire::detail::gap_fill_stats uncounted;
      for (const subscription* const member : found->subscribers()) {
        roomwire::detail::gap_fill{hub, uncounted, member->client(), topic()}.truncated();
      }
    };
    hub.turns.in_turn() ? tell() : hub.turns.take_turn(tell);
  }

  time_point on_time(time_point now) override {
    const time_point source_due = advance_source(now);
    if (sink_ends_at_ != never) end_sink_if_due(now);
    if (!sink_) return source_due;
    // A sink with nothing to wait for must still not be freed.
    return (std::min)({source_due, sink_->on_time(now), sink_ends_at_, now + max_delay});
  }

  /// A topic that has gone with its subscribers has no history to keep whole.
  void end_sink_if_due(time_point now) {
    roomwire::topic* const held = shared().hub.topics.find(topic());
    if (held != nullptr && sink_ends_at_ > now) return;
    if (held != nullptr) shared().hub.topics.renew_epoch(*held);
    sink_.reset();
    set_listening(false);
    sink_ends_at_ = never;
  }

  std::optional<event_sink> sink_;
  time_point sink_ends_at_ = never;
};

}  // namespace roomwire::cluster::detail

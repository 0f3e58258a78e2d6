#pragma once

#include <roomwire/cluster/backplane.hpp>
#include <roomwire/cluster/detail/channel_table.hpp>
#include <roomwire/cluster/detail/event_channel.hpp>
#include <roomwire/cluster/detail/relays.hpp>
#include <roomwire/cluster/node_stats.hpp>
#include <roomwire/cluster/options.hpp>
#include <roomwire/server/plugin.hpp>

#include <optional>
#include <string>

namespace roomwire::cluster {

/// The services whose rooms span the cluster. Either may be null.
struct services {
  cursor::service* cursors = nullptr;
  presence::service* presence = nullptr;
};

/// Makes a hub one of several that serve the same rooms: its publishes, cursors and members reach
/// the others' clients, and theirs reach its own.
///
///     roomwire::cluster::node node{hub, backplane, {&cursors, &presence}};
///
/// Once the backplane carries messages again, every node has every live node's cursors and members,
/// whatever was lost. Events arrive once, and each node's in order, or else subscribers are told
/// `truncated`. A node's id comes from its hub's seed, so each hub needs its own, and a new one
/// each time it starts.
class node final : public plugin {
 public:
  /// Make it before the hub's first connection opens. The backplane and the services must outlive
  /// it. Throws `failure` for options that `validate` refuses, a hub that has had a connection or a
  /// node, a backplane that has a node, and another hub's service.
  node(hub_base& hub, backplane& link, services shared, const options& chosen = {})
      : plugin{hub}, shared_{hub, parts(), link, chosen} {
    validate(chosen).value();
    check_wiring(shared).value();
    parts().node_prefix = detail::key_prefix_of(shared_.id);
    if (shared.cursors != nullptr) cursors_.emplace(channels_, *shared.cursors);
    if (shared.presence != nullptr) presence_.emplace(channels_, *shared.presence);
    link.attach(&channels_);
    link.has_node_ = true;
  }

  /// Tells the other nodes, whose clients see this hub's users and cursors leave at once. It
  /// touches no connection, so it is for when the hub itself is about to go.
  ~node() override {
    channels_.sign_off();
    shared_.link.attach(nullptr);
    shared_.link.has_node_ = false;
  }

  /// Twelve hex digits. With a colon, they start this hub's cursor keys and anonymous members'
  /// keys.
  [[nodiscard]] std::string id() const { return detail::to_hex(shared_.id); }

  [[nodiscard]] const node_stats& stats() const noexcept { return shared_.stats; }

 private:
  [[nodiscard]] result<void> check_wiring(services shared) const noexcept {
    const auto refuse = [](const char* message) { return error{errc::invalid_option, message}; };
    const auto is_foreign = [this](const plugin* it) {
      return it != nullptr && !it->extends(host());
    };
    if (parts().stats.opened > 0 || !parts().node_prefix.empty()) {
      return refuse("a hub gets its one node before its first connection");
    }
    if (shared_.link.has_node_) return refuse("each node needs a backplane of its own");
    if (is_foreign(shared.cursors) || is_foreign(shared.presence)) {
      return refuse("a node's services must be its own hub's");
    }
    return {};
  }

  void on_subscribed(subscription& member, json::view /*recover*/) override {
    channels_.open<detail::event_channel>(member.topic().name()).on_subscribed();
  }

  void on_subscription_ended(subscription& member) override {
    if (!member.topic().subscribers().empty()) return;
    if (auto* const heard = channels_.find<detail::event_channel>(member.topic().name())) {
      heard->on_deserted();
    }
  }

  void on_published(topic& channel, const envelope& event, const publish_options& how) override {
    if (how.relay) channels_.open<detail::event_channel>(channel.name()).publish(event, how);
  }

  void on_report(metrics& out) const override {
    shared_.stats.report(out);
    out.counter("cluster.dropped", shared_.link.dropped());
  }

  detail::context shared_;
  detail::channel_table channels_{shared_};
  std::optional<detail::cursor_relay> cursors_;
  std::optional<detail::presence_relay> presence_;
};

}  // namespace roomwire::cluster

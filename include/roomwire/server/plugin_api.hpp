#pragma once

#include <roomwire/server/hub_parts.hpp>
#include <roomwire/wire/detail/room_names.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace roomwire {

/// What a plug-in may ask of its hub. It is small: pass it by value, and keep it no longer
/// than the plug-in. Calls act at once, so those that change or send anything belong in a turn.
class plugin_api {
 public:
  /// Only a plug-in makes one: this is not for users, and may change.
  plugin_api(hub_parts& hub, const void* owner, const std::string& service) noexcept
      : hub_{&hub}, owner_{owner}, service_{&service} {}

  // Time and names.

  /// The present time. A `timer` on it fires as a turn.
  [[nodiscard]] scheduler& clock() const noexcept { return hub_->clock; }
  /// The time of day, counted on from the host's latest `set_wall_time`.
  [[nodiscard]] wall_time wall_now() const { return hub_->wall_now(); }

  /// The plug-in's name, as in `access_request::service`.
  [[nodiscard]] std::string_view service() const noexcept { return *service_; }

  /// The hub's seed for one purpose, such as a table keyed by clients' strings.
  [[nodiscard]] seed seed_for(std::string_view purpose) const { return hub_->seed.derive(purpose); }

  /// What to start a made-up key with: `chosen`, unless the hub is a node of a cluster.
  [[nodiscard]] const std::string& key_prefix(const std::string& chosen) const noexcept {
    return hub_->key_prefix(chosen);
  }

  /// The number to end such a key with. None comes twice, nor in another run with a random seed.
  [[nodiscard]] std::uint64_t next_key_number() const noexcept {
    // Clients keep keys through a restart, so each run starts somewhere else. A node has its prefix
    // for that, and a test's seed counts from 1.
    constexpr std::uint64_t twelve_digits = 100'000'000'000;
    const std::uint64_t count = ++hub_->keys_made;
    if (!hub_->node_prefix.empty() || hub_->seed.is_small()) return count;
    return twelve_digits + (seed_for("keys").hash("first") % (8 * twelve_digits)) + count;
  }

  /// Whether a client may name this topic. A channel is refused.
  [[nodiscard]] result<void> check_client_topic(std::string_view name) const noexcept {
    return detail::check_client_room(name, hub_->options.topics);
  }

  /// The same for the host, whose topics need not be ASCII.
  [[nodiscard]] result<void> check_host_topic(std::string_view name) const noexcept {
    return detail::check_host_room(name, hub_->options.topics);
  }

  // Connections and channels.

  /// The open connection of an id from the host. A stale one is counted, and fails with `closed`.
  [[nodiscard]] result<connection*> connection_of(connection_id id) const noexcept {
    return (hub_->connections.require)(id);
  }

  /// The same for an id that may well have closed: null then, and not counted.
  [[nodiscard]] connection* find_connection(connection_id id) const noexcept {
    return hub_->connections.find(id);
  }

  /// Calls `visit(connection&)` for each open connection, in no particular order.
  template <class Visit>
  void for_each_connection(Visit visit) const {
    hub_->connections.for_each(visit);
  }

  /// Closes the connection that has this session id, with 4409, since its client has made a new one
  /// elsewhere. Says whether there was one. It takes constant time.
  bool close_session(std::string_view session_id) const {
    connection* const old = hub_->connections.find_session(session_id);
    if (old != nullptr) hub_->connections.close_replaced(*old);
    return old != nullptr;
  }

  /// Declares that `prefix` + T is a channel of topic T, which a connection leaves along with T.
  /// When the plug-in goes, so does every subscription to such a channel.
  void add_channel_prefix(std::string_view prefix) const {
    hub_->topics.add_channel_prefix(prefix, owner_);
  }

  /// Keeps a channel and its seq alive without subscribers.
  [[nodiscard]] topic_hold hold(std::string_view channel) const {
    return hub_->topics.hold(channel);
  }

  /// Subscribes with no check, notice or ack. Null at the hub's `max_subscriptions`.
  [[nodiscard]] subscription* subscribe(connection& client, std::string_view channel) const {
    return hub_->topics.join(client, channel);
  }

  /// Every plug-in, the caller too, gets `on_subscription_ended` at once.
  void unsubscribe(subscription& member) const { hub_->topics.leave(member); }

  /// Sends bytes that are already encoded.
  [[nodiscard]] roomwire::delivery& delivery() const noexcept { return hub_->delivery; }

  /// For a room that is about to flush `messages`: how long to wait until its next flush. That is
  /// `wanted`, or up to a second while the thread cannot write all that its rooms want to send.
  [[nodiscard]] duration flush_period(duration wanted, std::size_t messages) const {
    return hub_->pacer.period_after(hub_->clock.now(), wanted, messages);
  }

  /// Where to charge what it keeps for a client.
  [[nodiscard]] memory_budget& budget() const noexcept { return hub_->budget; }

  /// For a client's frame that has failed. If it was `too_large` or `too_deep`, the client and the
  /// host are told, as by `delivery::report_limit`.
  void report_if_oversized(connection& client, std::string_view topic, const error& cause) const {
    if (cause.code != errc::too_large && cause.code != errc::too_deep) return;
    hub_->delivery.report_limit(client, {topic, service(), cause.message});
  }

  // The host.

  /// For `hub.on_limit` alone, at most once a second. `message` is a string literal.
  void report_limit_to_host(const connection& client, std::string_view topic,
                            const char* message) const {
    hub_->limits.tell_host(client.id(), {topic, service(), message});
  }

  /// Asks the host's check. `done` is called once, in this turn or a later one, while the
  /// connection still exists. A close, unsubscribe or revoke meanwhile makes the answer a denial.
  /// A failure is passed on as well: it is `room_service::ask` that tries again.
  void ask(const connection& client, std::string_view name, access wants,
           gate::answer_handler done) const {
    (hub_->gate.check)(client, name, wants, owner_, std::move(done), service());
  }

  /// Whether such a check, of any plug-in or of the hub, is waiting for its answer, or has failed
  /// and will be asked again.
  [[nodiscard]] bool is_pending(connection_id id, std::string_view name, access wants) const {
    return hub_->gate.is_pending(id, name, wants) || hub_->refusals.is_retried(id, name, wants);
  }

  /// For a frame taken in `on_unparsed`: whether every plug-in `admits` it.
  [[nodiscard]] bool admit(connection& client, std::string_view type) const {
    return hub_->listeners.admit(client, type);
  }

  /// Calls the host's code now, and says whether it completed. What it throws is rethrown by the
  /// outermost call to the hub.
  template <class Work>
  bool guarded(Work&& work) const noexcept {
    return hub_->turns.guarded(std::forward<Work>(work));
  }

  /// Runs `task` when this turn has ended, where calls to the hub act at once.
  void after_turn(std::function<void()> task) const {
    hub_->turns.postpone(owner_, std::move(task));
  }

 private:
  hub_parts* hub_;
  const void* owner_;
  const std::string* service_;
};

}  // namespace roomwire

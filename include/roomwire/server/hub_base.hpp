#pragma once

#include <roomwire/server/broadcast.hpp>
#include <roomwire/server/host_events.hpp>
#include <roomwire/server/hub_parts.hpp>
#include <roomwire/wire/detail/in_turn.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire {

namespace detail {
class inbound;
class membership;
}  // namespace detail

/// All of a `hub` that does not depend on the host's user type. Plug-ins and adapters take this.
///
/// **Threads.** One hub belongs to one thread.
///
/// **Re-entrancy.** Every call may be made from any callback, and from a transport's own `send`.
/// From the host's `on_...` callbacks, walks and timers it acts at once. From anything that runs in
/// the middle of the hub's work (a transport, a check, a plug-in) it waits, and acts in order
/// before the outermost call returns; `close`, `closed` and `revoke` still stop the sending at
/// once, but for what `send`, `send_raw` and `send_to` were given before a `close`. A call that
/// waits reports success unless its arguments are wrong, and a send reports `queued`.
///
/// **Exceptions.** When a callback throws, the hub finishes what it was doing, and the outermost
/// call then rethrows.
class hub_base {
 public:
  hub_base(const hub_base&) = delete;
  hub_base& operator=(const hub_base&) = delete;

  // What the host's event loop reports.

  /// One whole message from a client.
  void received(connection_id id, message_kind kind, std::string_view bytes);

  /// The connection's queue has shrunk, or its transport has room again after a drop.
  void drained(connection_id id);

  /// The socket has gone. The hub does not touch its transport after this call.
  void closed(connection_id id, std::uint16_t code = close_code::abnormal,
              std::string_view reason = {});

  /// Moves the clock to `now`, and does all that is due.
  void advance(time_point now);

  /// Time that a transport has spent writing outside the hub's calls. With the time that `advance`
  /// takes on the clock, it decides whether large rooms must flush less often.
  void add_write_time(duration spent) noexcept { parts_.pacer.add_busy_time(spent); }

  /// When to call `advance` next. Any call to the hub or a plug-in may change it.
  [[nodiscard]] std::optional<time_point> next_deadline() const noexcept {
    return parts_.clock.next_deadline();
  }

  /// For `set_time` before other calls, or a `timekeeper` that makes that needless, and for the
  /// host's timers, from which calls act at once.
  [[nodiscard]] scheduler& clock() noexcept { return host_clock_; }

  /// Tells the hub the time of day at its present time. Stamps count on from there.
  void set_wall_time(wall_time now) { parts_.wall_at_origin += now - parts_.wall_now(); }

  // Sending. A connection that is over `max_backpressure` misses the message.

  /// Sends an event to every subscriber of `topic`. Fails as `check_event` does.
  result<void> publish(std::string_view topic, std::string_view event, json::view data = {},
                       const publish_options& options = {});

  /// Sends an event with no seq to one connection, subscribed or not, compressed by default.
  result<send_status> send(connection_id id, std::string_view topic, std::string_view event,
                           json::view data = {}, const send_options& options = {});

  /// Sends a message of the host's own protocol as it is, uncompressed by default. Text must be
  /// UTF-8.
  result<send_status> send_raw(connection_id id, message_kind kind, std::string_view bytes,
                               const send_options& options = {});

  /// Closes the transport, after what is queued, and takes the connection out of every topic. A
  /// code that may not be sent goes as 1011 (1005 as 1000), and the reason is made UTF-8 and cut to
  /// fit.
  void close(connection_id id, std::uint16_t code = close_code::normal,
             std::string_view reason = {});

  // Membership.

  /// Puts a connection in a topic on the host's word, with no check and no ack.
  result<void> subscribe(connection_id id, std::string_view topic);

  /// Ends all that a connection has of a topic: its subscription, its cursor and presence channels,
  /// and its pending checks. Nothing more of the topic is sent. It may ask again, and is checked.
  void revoke(connection_id id, std::string_view topic);

  /// @{
  /// Says that the connection's permissions may have changed, in every topic or in one. The check
  /// is asked again about all that it has allowed or denied: what it now denies ends, what it now
  /// allows begins, and the rest is untouched. Until a check has answered, its old answer holds.
  /// What the host has done on its own word, by `subscribe` or `revoke`, is not asked about.
  void recheck(connection_id id);
  void recheck(connection_id id, std::string_view topic);
  /// @}

  /// Says that the connection's `User` has changed, as by a new name. Each service calls its
  /// `select` again, and others see the new identity with no leave or join.
  void identity_changed(connection_id id);

  /// Answers a check that was put off. For one that has been cancelled, a counted no-op.
  void resolve(const ticket& asked, const verdict& answer);

  // Looking.

  /// False from the moment either end closes, which is before `on_close`.
  [[nodiscard]] bool is_open(connection_id id) const noexcept {
    return parts_.connections.find(id) != nullptr;
  }

  /// False from the moment the connection closes or is revoked. `topic` may be a channel.
  [[nodiscard]] bool is_subscribed(connection_id id, std::string_view topic) const;

  /// On this hub alone, without other nodes' subscribers; 0 for a topic that it does not know.
  [[nodiscard]] std::size_t subscriber_count(std::string_view topic) const;

  /// Bytes queued for a connection; 0 once it has closed.
  [[nodiscard]] std::size_t buffered_amount(connection_id id) const {
    const connection* const client = parts_.connections.find(id);
    return client == nullptr ? 0 : client->buffered_amount();
  }

  /// Those that it was made with.
  [[nodiscard]] const hub_options& options() const noexcept { return parts_.options; }
  /// The hub's own counters, which go on changing. Copy them to keep a reading.
  [[nodiscard]] const hub_stats& stats() const noexcept { return parts_.stats; }
  /// Where the hub and its plug-ins count broken invariants.
  [[nodiscard]] assertion_log& assertions() noexcept { return parts_.assertions; }

  /// Every counter and gauge of the hub and its plug-ins.
  [[nodiscard]] roomwire::metrics metrics() const;

 protected:
  /// @cond
  // For `hub`, the one class that derives from this.

  hub_base(const seed& key, const hub_options& options);
  ~hub_base();

  /// `attach(id)` stores the host's value before anything can ask for it.
  template <class Attach>
  connection_id open(transport_ref socket, Attach attach) {
    struct undoer {
      ~undoer() {
        if (hub != nullptr) hub->abandon(socket, id);
      }
      hub_base* hub;
      transport_ref socket;
      connection_id id{};
    } if_thrown{this, socket};

    if_thrown.id = parts_.connections.add(socket, parts_.clock.now(), parts_.faults).id();
    attach(if_thrown.id);
    if_thrown.hub = nullptr;
    greet(if_thrown.id);
    return if_thrown.id;
  }

  void send_to_each(std::vector<connection_id> ids, const envelope& event, bool compress);

  /// Visits the subscribers of this moment that are still subscribed when they are reached.
  template <class Visit>
  void walk_subscribers(std::string_view topic, Visit visit) {
    const topic_hold walked = parts_.topics.hold(topic);
    std::vector<connection_id> ids;
    ids.reserve(walked->subscribers().size());
    for (const subscription* member : walked->subscribers()) ids.push_back(member->client().id());
    parts_.turns.enter([&] {
      for (const connection_id id : ids) {
        if (is_subscribed(id, walked->name())) visit(id);
      }
    });
  }

  template <class Visit>
  void walk_connections(Visit visit) {
    const std::uint64_t newest = parts_.stats.opened;
    parts_.turns.enter([&] {
      parts_.connections.for_each([&](const connection& each) {
        if (each.number() <= newest) visit(each.id());
      });
    });
  }

  void set_check(std::function<verdict(const access_request&)> check);

  void set_refusal_hook(std::function<void(connection_id, const refusal&)> hook) {
    parts_.refusals.host_hook = std::move(hook);
  }

  void set_limit_hook(std::function<void(connection_id, const limit_notice&)> hook) {
    parts_.limits.host_hook = std::move(hook);
  }

  [[nodiscard]] detail::host_hooks& hooks() noexcept { return hooks_; }
  /// @endcond

 private:
  friend class plugin;

  template <class Work, class... Args>
  auto in_turn(Work work, const Args&... args) -> decltype(work(args...)) {
    return detail::in_turn(parts_.turns, this, work, args...);
  }

  void abandon(transport_ref socket, connection_id id) noexcept;
  void greet(connection_id id);
  void welcome(connection_id id);
  void finish_closing(connection& client, std::uint16_t code, const std::string& reason);
  send_status deliver(connection_id id, message_kind kind, const message_body& body, bool compress);

  hub_parts parts_;
  scheduler host_clock_{&parts_.clock};
  detail::host_hooks hooks_;
  std::unique_ptr<detail::membership> members_;
  std::unique_ptr<detail::inbound> inbound_;
  /// Turns never nest, so one buffer serves every envelope.
  std::string text_;
};

}  // namespace roomwire

#ifndef ROOMWIRE_SEPARATE_COMPILATION
#include <roomwire/server/detail/hub_base.ipp>
#endif

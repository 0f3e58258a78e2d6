#pragma once

#include <roomwire/client/codec.hpp>
#include <roomwire/client/detail/core.hpp>
#include <roomwire/client/link.hpp>
#include <roomwire/client/options.hpp>
#include <roomwire/client/request.hpp>
#include <roomwire/client/status.hpp>
#include <roomwire/client/subscription.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

namespace roomwire {

namespace detail::client_side {
struct back_door;
}  // namespace detail::client_side

/// The client end of the protocol. It does no I/O: it asks its host for a socket, hears of that
/// socket through a `client_link`, and is given the time by `advance`. It reconnects by itself, and
/// then subscribes again and recovers what it missed.
///
///     roomwire::client client{roomwire::seed{std::random_device{}}};
///     const auto chat = client.subscribe("chat", [](const roomwire::envelope& said) { ... });
///
/// **Threads.** One client belongs to one thread.
///
/// **Re-entrancy.** Every call may be made from any callback; `connect`, `close` and `advance` then
/// act as soon as the client's present work ends. A callback must not destroy the client, nor
/// replace itself. What a callback is passed is valid until it returns.
///
/// **Exceptions.** When a callback throws, the client finishes what it was doing, and the outermost
/// call then rethrows.
class client {
 public:
  /// Throws `failure` for options that `validate` refuses.
  explicit client(const seed& key, const client_options& options = {})
      : core_{std::make_shared<core>(key, options)} {}
  client(const client&) = delete;
  client& operator=(const client&) = delete;
  /// It does not touch its socket.
  ~client() = default;

  // The connection.

  /// Starts connecting. `dial` is called for each attempt: it starts opening a WebSocket, and
  /// reports through the link how that goes, failure included.
  void connect(std::function<void(client_link)> dial) {
    core_->in_turn([this, dial = std::move(dial)] {
      core_->dial = [this, dial] { dial(client_link{core_}); };
      core_->connect();
    });
  }

  /// Tries now, with the same `dial`, unless it is connected or connecting: for when the network
  /// is back, or after `failed` or `close`.
  void connect() {
    core_->in_turn([this] {
      if (core_->dial) core_->connect();
    });
  }

  /// Closes the socket and stays closed. Subscriptions and queued messages are kept.
  void close(std::uint16_t code = close_code::normal, std::string_view reason = {}) {
    core_->in_turn([this, code](std::string_view why) { core_->close(code, why); }, reason);
  }

  /// Moves the clock to `now`, and does all that is due.
  void advance(time_point now) {
    detail::advance_in_turns(core_->shared.turns, this, clock(), now);
  }

  /// When to call `advance` next. Any call to the client or a store may change it.
  [[nodiscard]] std::optional<time_point> next_deadline() const noexcept {
    return core_->shared.clock.next_deadline();
  }

  /// For `set_time` before other calls, or a `timekeeper` that makes that needless, and for timers.
  [[nodiscard]] scheduler& clock() noexcept { return core_->shared.clock; }

  // Receiving.

  /// Wants `topic` for as long as the result lives. Topics are counted, and those that are new go
  /// together at the next `advance` or send. After a reconnect `handler` gets the events that it
  /// missed, in order, or else `on_gap` is called. A `__` topic is only listened to. Fails for a
  /// name that cannot go on the wire.
  result<client_subscription> subscribe(std::string_view topic,
                                        std::function<void(const envelope&)> handler = {}) {
    return listen(topic, {.handler = std::move(handler)});
  }

  /// Reads the binary frames of topics that start with `prefix`; the longest prefix wins. It
  /// replaces the prefix's codec, though a stateful one that is in use finishes its connection.
  result<void> register_codec(std::string_view prefix, client_codec codec) {
    ROOMWIRE_CHECK(core_->codecs.add(prefix, std::move(codec)));
    core_->shared.act([this] { core_->say_hello(); });
    return {};
  }

  // Sending. Text must be UTF-8.

  /// Sends now or not at all: fails with `errc::closed` or, past `max_buffered_bytes`,
  /// `errc::limit_reached`.
  result<void> send(json::view value) { return core_->send(message_kind::text, value.str()); }
  result<void> send(message_kind kind, std::string_view bytes) {
    ROOMWIRE_CHECK(detail::client_side::outbox::check(kind, bytes));
    return core_->send(kind, bytes);
  }

  /// Sends now if it can, and otherwise when it can, in order. What a socket has taken is not sent
  /// again on the next.
  result<void> send_queued(json::view value) {
    return send_queued(message_kind::text, value.str());
  }
  result<void> send_queued(message_kind kind, std::string_view bytes) {
    ROOMWIRE_CHECK(detail::client_side::outbox::check(kind, bytes));
    return core_->shared.act([&] {
      core_->topics.flush();
      return core_->out.send_queued(kind, bytes);
    });
  }

  // Callbacks, one of each.

  /// For each change of `status`.
  void on_status(std::function<void(const status_change&)> hook) {
    core_->shared.on_status = std::move(hook);
  }

  /// For every event, of any topic, after the topic's own handlers.
  void on_event(std::function<void(const envelope&)> hook) {
    core_->shared.on_event = std::move(hook);
  }

  /// For each message that is not this protocol's.
  void on_message(std::function<void(message_kind, std::string_view bytes)> hook) {
    core_->shared.on_message = std::move(hook);
  }

  /// The server has refused a topic, which is asked for again on the next connection. RATE_LIMITED
  /// is first retried six times.
  void on_denied(std::function<void(std::string_view topic, std::string_view reason)> hook) {
    core_->shared.on_denied = std::move(hook);
  }

  /// Events of a topic may have been missed for good, so whatever they built should be reloaded.
  void on_gap(std::function<void(std::string_view topic)> hook) {
    core_->shared.on_gap = std::move(hook);
  }

  /// For what could not be decoded, was over a limit, or was refused by the server.
  void on_error(std::function<void(const client_error&)> hook) {
    core_->shared.on_error = std::move(hook);
  }

  /// Without a hook, requests go unanswered. If it throws, the server is told only that it failed.
  void on_request(std::function<void(const server_request&)> hook) {
    core_->texts.on_request = [this, hook = std::move(hook)](json::view ref, std::string_view name,
                                                             json::view data) {
      const server_request asked{core_, ref, name, data};
      if (hook && !core_->shared.turns.guarded([&] { hook(asked); })) {
        static_cast<void>(asked.fail("the handler failed"));
      }
    };
  }

  // Looking.

  [[nodiscard]] client_status status() const noexcept { return core_->status(); }

  /// Whether subscribes are waiting for the server's lease.
  [[nodiscard]] bool is_degraded() const noexcept { return core_->topics.is_held_back(); }

  /// From the present connection's `welcome`; empty until then.
  [[nodiscard]] std::string_view session_id() const noexcept { return core_->texts.session_id; }

  [[nodiscard]] std::size_t buffered_amount() const { return core_->out.buffered(); }
  [[nodiscard]] const client_options& options() const noexcept { return core_->shared.options; }
  [[nodiscard]] const client_stats& stats() const noexcept { return core_->shared.stats; }

 private:
  friend struct detail::client_side::back_door;
  using core = detail::client_side::core;

  result<client_subscription> listen(std::string_view topic, detail::client_side::listener who) {
    ROOMWIRE_TRY(id, core_->topics.add(topic, std::move(who)));
    return client_subscription{core_, topic, id};
  }

  std::shared_ptr<core> core_;
};

}  // namespace roomwire

#pragma once

#include <roomwire/base/scheduler.hpp>
#include <roomwire/base/seed.hpp>
#include <roomwire/client/codec.hpp>
#include <roomwire/client/link.hpp>
#include <roomwire/client/options.hpp>
#include <roomwire/client/request.hpp>
#include <roomwire/client/status.hpp>
#include <roomwire/client/subscription.hpp>
#include <roomwire/wire/envelope.hpp>
#include <roomwire/wire/refusal.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

namespace roomwire {

/// The client end of the protocol. It does no I/O: it asks its host for a socket, learns of that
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
  explicit client(const seed& key, const client_options& options = {});
  client(const client&) = delete;
  client& operator=(const client&) = delete;
  /// It does not touch its socket.
  ~client() = default;

  // The connection.

  /// Starts connecting. `dial` is called for each attempt: it starts opening a WebSocket, and
  /// reports through the link how that goes, failure included.
  void connect(std::function<void(client_link)> dial);

  /// Tries now, with the same `dial`, unless it is connected or connecting: for when the network
  /// is back, or after `failed` or `close`.
  void connect();

  /// Closes the socket and stays closed. Subscriptions and queued messages are kept.
  void close(std::uint16_t code = close_code::normal, std::string_view reason = {});

  /// `close` without a call of `on_status`, for an adapter's destructor, by when what that hook
  /// refers to may have gone.
  void close_silently() noexcept;

  /// Moves the clock to `now`, and does all that is due.
  void advance(time_point now);

  /// When to call `advance` next. Any call to the client or a store may change it.
  [[nodiscard]] std::optional<time_point> next_deadline() const noexcept;

  /// For `set_time` before other calls, or a `timekeeper` that makes that needless, and for timers.
  [[nodiscard]] scheduler& clock() noexcept;

  // Receiving.

  /// Wants `topic` for as long as the result lives. Topics are counted, and those that are new go
  /// together at the next `advance` or send. After a reconnect `handler` gets the events that it
  /// missed, in order, or else `on_gap` is called. A `__` topic is only listened to. Fails for a
  /// name that cannot go on the wire.
  result<client_subscription> subscribe(std::string_view topic,
                                        std::function<void(const envelope&)> handler = {});

  /// Reads the binary frames of topics that start with `prefix`; the longest prefix wins. It
  /// replaces the prefix's codec, though a stateful one that is in use finishes its connection.
  result<void> register_codec(std::string_view prefix, client_codec codec);

  /// Whether a codec is registered for exactly this prefix.
  [[nodiscard]] bool has_codec(std::string_view prefix) const noexcept;

  // Sending. Text must be UTF-8.

  /// @{
  /// Sends now or not at all: fails with `errc::closed` or, past `max_buffered_bytes`,
  /// `errc::limit_reached`.
  result<void> send(json::view value);
  result<void> send(message_kind kind, std::string_view bytes);
  /// @}

  /// @{
  /// Sends now if it can, and otherwise when it can, in order. What a socket has taken is not sent
  /// again on the next.
  result<void> send_queued(json::view value);
  result<void> send_queued(message_kind kind, std::string_view bytes);
  /// @}

  // Callbacks, one of each.

  /// For each change of `status`.
  void on_status(std::function<void(const status_change&)> hook);

  /// For every event, of any topic, after the topic's own handlers.
  void on_event(std::function<void(const envelope&)> hook);

  /// For each message that is not this protocol's.
  void on_message(std::function<void(message_kind, std::string_view bytes)> hook);

  /// The server has refused a topic, which is asked for again on the next connection. RATE_LIMITED
  /// is first retried six times.
  void on_denied(std::function<void(std::string_view topic, std::string_view reason)> hook);

  /// A roomwire server does not grant a subscribe, or the watching or writing of a room's cursors,
  /// presence or reactions: it is denied, the room is full, or the host's check has failed. For
  /// each change.
  void on_refusal(std::function<void(const refusal&)> hook);

  /// A refusal no longer holds: the request has been granted or withdrawn, or the connection is
  /// new.
  void on_refusal_ended(std::function<void(const request_name&)> hook);

  /// Events of a topic may have been missed for good, so whatever they built should be reloaded.
  void on_gap(std::function<void(std::string_view topic)> hook);

  /// For what could not be decoded, was over a limit, or was refused by the server.
  void on_error(std::function<void(const client_error&)> hook);

  /// Without a hook, requests go unanswered. If it throws, the server is told only that it failed.
  void on_request(std::function<void(const server_request&)> hook);

  // Looking.

  /// The state of the connection. `on_status` reports its changes.
  [[nodiscard]] client_status status() const noexcept;

  /// Whether a subscription or a store wants the events of this topic or channel.
  [[nodiscard]] bool is_listening(std::string_view topic) const;

  /// The refusal of this request, if it has one. Its views last until the client next receives or
  /// connects.
  [[nodiscard]] std::optional<refusal> refusal_of(const request_name& asked) const;

  /// Whether subscribes are waiting for the server's lease.
  [[nodiscard]] bool is_degraded() const noexcept;

  /// From the present connection's `welcome`; empty until then.
  [[nodiscard]] std::string_view session_id() const noexcept;

  /// Bytes that the socket has accepted and not yet written, without what `send_queued` keeps.
  [[nodiscard]] std::size_t buffered_amount() const;
  /// Those that it was made with.
  [[nodiscard]] const client_options& options() const noexcept;
  /// The client's own counters, which go on changing. Copy them to keep a reading.
  [[nodiscard]] const client_stats& stats() const noexcept;

 private:
  friend class client_channel;

  std::shared_ptr<detail::client_side::core> core_;
};

}  // namespace roomwire

#ifndef ROOMWIRE_SEPARATE_COMPILATION
#include <roomwire/client/detail/client.ipp>
#endif

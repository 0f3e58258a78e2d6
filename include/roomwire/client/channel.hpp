#pragma once

#include <roomwire/client/client.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace roomwire {

/// What a store may do with its client: the part of `channel_follower` that is the same for every
/// format. From an event or a timer, only `notify` calls the application at once.
class client_channel {
 public:
  client_channel(const client_channel&) = delete;
  client_channel& operator=(const client_channel&) = delete;

  /// The topic, without the channel's prefix.
  [[nodiscard]] const std::string& topic() const noexcept { return topic_; }

  /// The client's time, and the scheduler for a store's `timer`s.
  [[nodiscard]] scheduler& clock() const noexcept;

  /// A secret to hash the server's keys with.
  [[nodiscard]] seed hash_seed() const;

  /// Whether the client has an open socket.
  [[nodiscard]] bool is_connected() const noexcept;
  /// As `client::buffered_amount`.
  [[nodiscard]] std::size_t buffered_amount() const;

  /// Sends a control frame now, or fails as `check_frame` or `client::send` does. Subscribes and
  /// snapshot requests that are due go first, so `on_snapshot_requested` may be called meanwhile.
  result<void> send_control(json::view text) const;

  /// Fails for text that is past the client's `max_control_frame_bytes`.
  [[nodiscard]] result<void> check_frame(json::view text) const noexcept;

  /// Calls one of the application's functions, unless there is none, under the client's rules for
  /// callbacks. It may destroy the store, so this must be the caller's last use of that; the shared
  /// pointer keeps the function alive meanwhile.
  template <class... Params, class... Args>
  void notify(std::shared_ptr<std::function<void(Params...)>> hook, const Args&... args) const {
    if (!hook || !*hook) return;
    const auto call = [&] { (*hook)(args...); };
    run_callback(std::cref(call));
  }

  /// Adds entries that were over the store's limits to `client_stats::refused`, and has `on_error`
  /// called once.
  void report_refused(std::size_t count) const;

 protected:
  /// The server has taken the topic away, or denied watching it, and so may have stopped sending
  /// the channel. A further event shows that it has not. It must not call the application.
  virtual void on_access_lost(bool /*is_still_subscribed*/) {}

  /// A refusal in this topic has ended. The server may have dropped what was sent meanwhile, so a
  /// store should send its own state again. It must not call the application.
  virtual void on_refusal_ended() {}

 private:
  template <class Format>
  friend class channel_follower;

  client_channel(client& owner, std::string_view prefix, std::string_view topic,
                 std::string_view snapshot_type, const void* event_type);
  ~client_channel() = default;

  virtual void on_envelope(const envelope& arrived) = 0;
  virtual void on_decoded(const void* event) = 0;
  virtual void on_snapshot_requested() = 0;

  static bool deliver_decoded(client& owner, std::string_view channel, const void* event_type,
                              const void* event);
  static void deliver_json(client& owner, const envelope& event, const void* decoded_type);
  void report_undecodable(const error& cause, std::string_view channel) const;
  void run_callback(const std::function<void()>& callback) const;

  detail::client_side::core* core_;
  std::string topic_;
  client_subscription subscription_;
};

}  // namespace roomwire

#ifndef ROOMWIRE_SEPARATE_COMPILATION
#include <roomwire/client/detail/channel.ipp>
#endif

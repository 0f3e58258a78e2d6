#pragma once

#include <roomwire/client/detail/core.hpp>
#include <roomwire/wire/transport.hpp>

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

namespace roomwire {

/// One attempt to connect, through which the host reports on that attempt's socket. It may be
/// copied, and may outlive its client. Once the attempt is over its calls do nothing, so a late
/// report from an old socket cannot disturb a new one.
///
/// Its calls may be made from any callback, and from inside the transport's `send` or `close`,
/// which must call nothing else of the client.
class client_link {
 public:
  /// A link that is over.
  client_link() = default;

  /// False once `closed` has been reported, or the client has hung up or gone.
  [[nodiscard]] bool is_current() const noexcept {
    const auto owner = core_.lock();
    return owner && owner->attempt() == attempt_;
  }

  /// The WebSocket is open. The transport must stay where it is until the host reports `closed`, or
  /// the client calls its `close` or goes. If the attempt is over already, it is closed at once.
  void opened(transport_ref socket) const {
    if (!is_current()) return socket.close(close_code::normal, {});
    core_.lock()->offer(socket);
    if_current([](core& owner) { owner.opened(); });
  }

  /// One whole message from the server.
  void received(message_kind kind, std::string_view bytes) const {
    const auto read = [kind](core& owner, std::string_view whole) {
      if (owner.status() == client_status::open) owner.received(kind, whole);
    };
    if_current(read, bytes);
  }

  /// The socket's queue has shrunk, or it has room again after a drop.
  void drained() const {
    if_current([](core& owner) { owner.out.flush(); });
  }

  /// The socket has gone, or never opened.
  void closed(std::uint16_t code = close_code::abnormal, std::string_view reason = {}) const {
    // At once, even if the rest must wait for a turn, so that the host may free the transport.
    if (is_current()) core_.lock()->withdraw();
    if_current([code](core& owner, std::string_view why) { owner.lost(code, why); }, reason);
  }

 private:
  friend class client;
  using core = detail::client_side::core;

  explicit client_link(const std::shared_ptr<core>& owner) noexcept
      : core_{owner}, attempt_{owner->attempt()} {}

  template <class Work, class... Args>
  void if_current(Work work, const Args&... args) const {
    const auto owner = core_.lock();
    if (!owner) return;
    const auto checked = [work, &it = *owner, attempt = attempt_](Args... kept) {
      if (it.attempt() == attempt) work(it, kept...);
    };
    owner->in_turn(checked, args...);
  }

  std::weak_ptr<core> core_;
  std::uint64_t attempt_ = 0;
};

}  // namespace roomwire

#pragma once

#include <roomwire/server/hub.hpp>
#include <roomwire/server/plugin.hpp>
#include <roomwire/testing/memory_transport.hpp>

#include <cstddef>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire::testing::detail {

/// One connection, as the hub has seen it.
struct visit {
  connection_id id;
  std::vector<recorded_message> messages{};
  std::optional<std::size_t> buffered_at_last_drain{};
  std::optional<close_info> closed{};

  // Run inside the hub's callbacks.
  std::function<void()> when_message{};
  std::function<void()> when_drained{};
};

/// Records what an adapter tells a hub. It lives and dies on the hub's thread.
class hub_probe final : public plugin {
 public:
  std::list<visit> visits;
  std::function<void(connection_id)> when_opened;

  explicit hub_probe(hub<>& watched) : plugin{watched}, watched_{&watched} {
    // So that a transport which keeps a view of a short message fails a check, and does not crash.
    shown_.reserve(4096);
    watched.on_open([this](connection_id id, no_user&) {
      visits.push_back({id});
      if (when_opened) when_opened(id);
    });
    watched.on_message([this](connection_id id, no_user&, const client_message& arrived) {
      with(id, [&](visit& seen) {
        seen.messages.push_back({arrived.kind, false, std::string{arrived.bytes}});
        if (seen.when_message) seen.when_message();
      });
    });
    watched.on_drain([this](connection_id id, no_user&) {
      with(id, [&](visit& seen) {
        seen.buffered_at_last_drain = host().buffered_amount(id);
        if (seen.when_drained) seen.when_drained();
      });
    });
    watched.on_close([this](connection_id id, no_user&, const close_info& info) {
      with(id, [&](visit& seen) { seen.closed = info; });
    });
  }

  ~hub_probe() override {
    watched_->on_open({});
    watched_->on_message({});
    watched_->on_drain({});
    watched_->on_close({});
  }

  using plugin::host;

  /// Sends `out` with its first `head_size` bytes as the head, and then spoils the bytes that the
  /// transport was shown, as the hub's next message would.
  send_status send(connection_id id, const recorded_message& out, std::size_t head_size = 0) {
    return parts().turns.take_turn([&] {
      connection* const client = parts().connections.find(id);
      if (client == nullptr) return send_status::closed;
      const std::string_view shown = shown_.assign(out.bytes);
      const message_body body = parts().delivery.body(shown.substr(head_size));
      const send_status status = parts().delivery.send(
          *client, {out.kind, out.compress, shown.substr(0, head_size), body});
      shown_.assign(shown_.size(), '?');
      return status;
    });
  }

  void after(duration delay, std::function<void()> callback) {
    timers_.emplace_back(host().clock(), std::move(callback)).arm_after(delay);
  }

 private:
  template <class Act>
  void with(connection_id id, Act act) {
    for (visit& seen : visits) {
      if (seen.id == id) act(seen);
    }
  }

  hub<>* watched_;
  std::string shown_;
  std::list<timer> timers_;
};

}  // namespace roomwire::testing::detail

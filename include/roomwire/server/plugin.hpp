#pragma once

#include <roomwire/server/hub_base.hpp>
#include <roomwire/server/hub_parts.hpp>
#include <roomwire/server/listener.hpp>
#include <roomwire/server/plugin_api.hpp>
#include <roomwire/wire/detail/in_turn.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire {

/// The base of everything that extends a hub. Cursors, presence, leases and history are plug-ins
/// with no other access than this, so a host's own can do all that they do.
///
/// A plug-in overrides the notices of `listener`, and works through `hub_api()`. Notices, check
/// answers and timers on `hub_api().clock()` already run as turns; each public call that changes or
/// sends anything wraps itself in `in_turn`. The hub must outlive its plug-ins, and none may be
/// made or destroyed during a turn.
class plugin : protected listener {
 public:
  /// Drops its postponed tasks and pending checks, and ends the subscriptions to its channels.
  ~plugin() override {
    std::erase(parts().listeners.all_, static_cast<listener*>(this));
    parts().turns.forget(this);
    parts().gate.forget(this);
    parts().refusals.forget(this);
    if (!parts().topics.has_channels_of(this)) return;
    detail::completes([this] {
      const auto end_channels = [this] { parts().topics.end_channels_of(this); };
      parts().turns.in_turn() ? end_channels() : parts().turns.take_turn(end_channels);
    });
  }

  /// Whether it was made for this hub.
  [[nodiscard]] bool extends(const hub_base& host) const noexcept { return hub_ == &host; }

 protected:
  /// `service` is the name by which the host's check knows it.
  explicit plugin(hub_base& host, std::string_view service = gate::unnamed_service)
      : hub_{&host}, service_name_{service} {
    parts().listeners.all_.push_back(this);
  }

  /// The hub, as the host sees it. During a turn its calls take effect when that ends.
  [[nodiscard]] hub_base& host() const noexcept { return *hub_; }

  /// What this plug-in may ask of its hub.
  [[nodiscard]] plugin_api hub_api() const noexcept { return {parts(), this, service_name_}; }

  /// All of the hub's insides, for what `hub_api` does not offer.
  [[nodiscard]] hub_parts& parts() const noexcept { return hub_->parts_; }

  /// Calls `work(args...)` as a turn, and returns its result. During another turn it is postponed,
  /// with copies of `args` (string and JSON views are copied in full, so pass them here and do not
  /// capture them), and the default of the result type is returned.
  template <class Work, class... Args>
  auto in_turn(Work work, const Args&... args) -> decltype(work(args...)) {
    return detail::in_turn(parts().turns, this, work, args...);
  }

  /// During a turn: runs `task` when that has ended, where calls to the hub act at once. This is
  /// the way to call a host's callback whose answer is not needed.
  void after_turn(std::function<void()> task) { parts().turns.postpone(this, std::move(task)); }

  /// Superseded by `hub_api().ask`. The parentheses keep out the macro `check` of Unreal and Apple.
  void(check)(const connection& client, std::string_view topic, access wants,
              gate::answer_handler done) {
    hub_api().ask(client, topic, wants, std::move(done));
  }

 private:
  hub_base* hub_;
  std::string service_name_;
};

}  // namespace roomwire

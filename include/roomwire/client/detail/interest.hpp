#pragma once

#include <roomwire/base/scheduler.hpp>
#include <roomwire/client/detail/stream_mark.hpp>
#include <roomwire/wire/envelope.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace roomwire::detail::client_side {

/// A listener on a `__` channel that the server joins by snapshot: a store.
class follower {
 public:
  /// The channel is not flowing yet, or has lost something. Asks for its snapshot.
  virtual void rejoin() = 0;
  virtual void take(const envelope& event) = 0;

 protected:
  ~follower() = default;
};

/// Either a function or a store.
struct listener {
  std::function<void(const envelope&)> handler{};
  follower* store = nullptr;
};

/// What the application wants of one topic, and what the server has been told of that.
struct interest {
  /// Calls `visit(const listener&)` for those that are there from the start until their turn.
  template <class Visit>
  void for_each(Visit visit) const {
    if (listeners.empty()) return;
    const std::uint64_t newest = listeners.rbegin()->first;
    for (auto next = listeners.begin(); next != listeners.end() && next->first <= newest;) {
      const auto [id, kept] = *next;
      visit(*kept);
      next = listeners.upper_bound(id);
    }
  }

  std::string topic;
  std::map<std::uint64_t, std::shared_ptr<const listener>> listeners;
  std::size_t stores = 0;

  /// On this connection, a subscribe or a snapshot request has gone.
  bool is_asked = false;
  bool is_acknowledged = false;
  /// Of the subscribe that awaits its answer.
  std::optional<std::uint64_t> ref;
  stream_mark mark;

  unsigned retries = 0;
  std::optional<timer> retry;
};

}  // namespace roomwire::detail::client_side

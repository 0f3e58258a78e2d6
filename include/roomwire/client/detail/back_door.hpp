#pragma once

#include <roomwire/base/detail/completes.hpp>
#include <roomwire/client/client.hpp>

#include <string_view>
#include <utility>

namespace roomwire::detail::client_side {

/// What stores and adapters have of a client beyond its public calls.
struct back_door {
  static core& core_of(client& owner) noexcept { return *owner.core_; }

  static client_subscription follow(client& owner, std::string_view channel, follower& store) {
    return owner.listen(channel, {.store = &store}).value();
  }

  /// For a destructor, by when what `on_status` refers to may have gone.
  static void close_silently(client& owner) noexcept {
    auto hook = std::exchange(core_of(owner).shared.on_status, nullptr);
    completes([&] { owner.close(); });
    core_of(owner).shared.on_status = std::move(hook);
  }
};

}  // namespace roomwire::detail::client_side

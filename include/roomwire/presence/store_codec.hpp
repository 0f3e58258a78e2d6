#pragma once

#include <roomwire/client/client.hpp>
#include <roomwire/client/detail/channel_follower.hpp>
#include <roomwire/presence/decoder.hpp>
#include <roomwire/presence/encoder.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace roomwire::presence {

namespace detail {

struct store_channel {
  using decoder = presence::decoder;
  using event = presence::event;
  static constexpr std::string_view prefix = channel_prefix;
  static constexpr std::string_view snapshot_type = "presence-snapshot";
  static std::string_view name_of(const event& message) { return event_name(message.kind); }
};

using store_base = roomwire::detail::client_side::channel_follower<store_channel>;

}  // namespace detail

/// Has a client ask for binary presence. Its first store does that by itself.
inline result<void> register_codec(client& owner) {
  const auto make = [] { return std::make_shared<decoder>(); };
  return owner.register_codec(channel_prefix, {.capabilities = {std::string{capability}},
                                               .is_stateful = false,
                                               .sink = detail::store_base::sink_for(owner, make)});
}

}  // namespace roomwire::presence

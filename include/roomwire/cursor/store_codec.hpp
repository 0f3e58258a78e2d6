#pragma once

#include <roomwire/client/client.hpp>
#include <roomwire/client/detail/channel_follower.hpp>
#include <roomwire/cursor/decoder.hpp>
#include <roomwire/cursor/write_json.hpp>

#include <memory>
#include <string_view>

namespace roomwire::cursor {

namespace detail {

struct store_channel {
  using decoder = cursor::decoder;
  using event = cursor::event;
  static constexpr std::string_view prefix = channel_prefix;
  static constexpr std::string_view snapshot_type = "cursor-snapshot";
  static std::string_view name_of(const event& message) { return event_name(message.kind); }
};

using store_base = roomwire::detail::client_side::channel_follower<store_channel>;

}  // namespace detail

/// Has a client ask for binary cursors, up to the schema `highest`. Its first store does that with
/// the defaults, unless this has been called before.
inline result<void> register_codec(client& owner, schema highest = schema::packed,
                                   const decoder_limits& limits = {}) {
  if (highest < schema::full_keys || highest > schema::packed) {
    return error{errc::invalid_option, "the highest schema must be from 1 to 4"};
  }
  const auto make = [limits] { return std::make_shared<decoder>(limits); };
  return owner.register_codec(
      channel_prefix,
      {.capabilities = {capabilities.begin(), capabilities.begin() + static_cast<int>(highest)},
       .is_stateful = true,
       .sink = detail::store_base::sink_for(owner, make)});
}

}  // namespace roomwire::cursor

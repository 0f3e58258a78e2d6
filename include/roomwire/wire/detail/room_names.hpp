#pragma once

#include <roomwire/wire/names.hpp>

#include <optional>
#include <string_view>

namespace roomwire::detail {

/// The topic whose channel this is, if `channel` starts with `prefix`.
constexpr std::optional<std::string_view> topic_of(std::string_view channel,
                                                   std::string_view prefix) noexcept {
  if (!channel.starts_with(prefix)) return std::nullopt;
  return channel.substr(prefix.size());
}

/// A client may name any topic that it could subscribe to, but for channels.
constexpr result<void> check_client_room(std::string_view topic, topic_rules rules) noexcept {
  rules.allow_system = false;
  return check_topic(topic, rules);
}

/// The host may name any topic that it can subscribe a connection to, but for channels.
constexpr result<void> check_host_room(std::string_view topic, topic_rules rules) noexcept {
  rules.allow_non_ascii = true;
  return check_client_room(topic, rules);
}

}  // namespace roomwire::detail

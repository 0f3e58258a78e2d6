#pragma once

#include <roomwire/json/view.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace roomwire {

/// What a client wants of a topic.
enum class access : std::uint8_t {
  subscribe,  ///< To get its events and its history, and to be present in it.
  watch,      ///< To see its cursors or its roster.
  write,      ///< To move a cursor or set presence fields in it.
};

/// The `service` of a request that is the hub's own: a subscribe, or one for history.
inline constexpr std::string_view hub_service = "hub";

/// A client that names this token is sent `refused` and `refusal-ended`.
inline constexpr std::string_view refusals_capability = "roomwire.refusals:1";

/// Why a request has not been granted.
enum class refusal_cause : std::uint8_t {
  denied,  ///< The host says no.
  full,    ///< The room, the hub or the connection is at a limit. The server tries again.
  failed,  ///< The host's check gave no answer. The server tries again.
};

/// Names one request of a connection. It owns nothing.
struct request_name {
  /// The room, without a channel's prefix.
  std::string_view topic{};
  /// `hub`, `cursor`, `presence`, or the name of a plug-in.
  std::string_view service{};
  /// What the connection asked to do there.
  access wants = access::subscribe;
};

/// A request that has not been granted. It owns nothing.
struct refusal : request_name {
  /// Says whether the server will try again by itself.
  refusal_cause cause = refusal_cause::denied;
  /// The host's own words, or one of `denial`.
  std::string_view reason{};
};

namespace detail {

inline constexpr std::array<std::string_view, 3> access_names{"subscribe", "watch", "write"};
inline constexpr std::array<std::string_view, 3> cause_names{"denied", "full", "failed"};

/// The value that has this name.
template <class Enum, std::size_t Count>
std::optional<Enum> read_named(json::view name, const std::array<std::string_view, Count>& names) {
  const auto text = name.as_string();
  for (std::size_t at = 0; at < Count; ++at) {
    if (text == names[at]) return static_cast<Enum>(at);
  }
  return std::nullopt;
}

}  // namespace detail

/// @{
/// As on the wire.
constexpr std::string_view name_of(access wants) noexcept {
  return detail::access_names[static_cast<std::size_t>(wants)];
}
constexpr std::string_view name_of(refusal_cause cause) noexcept {
  return detail::cause_names[static_cast<std::size_t>(cause)];
}
/// @}

}  // namespace roomwire

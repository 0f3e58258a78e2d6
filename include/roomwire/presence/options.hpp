#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/base/time.hpp>
#include <roomwire/wire/control.hpp>
#include <roomwire/wire/names.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace roomwire::presence {

/// Identities and updates nest at most this deep, which allows for the envelope around them.
inline constexpr std::size_t max_data_depth = 64;

/// The longest key of a member.
inline constexpr std::size_t max_key_bytes = 1024;

/// The field in which a member shows the `tab_fields` of each of its connections.
inline constexpr std::string_view tabs_field = "tabs";

/// The options of `presence::service`. A `roster` reads those from `key` to `max_members`, those of
/// tabs, and `key_prefix`.
struct options {
  /// The field of an identity that names the user. Without it, each join is a member of its own.
  std::string key = "id";
  /// Fields that go out live, and are never in a `state` or `heartbeat`.
  std::vector<std::string> transient{};
  /// Of two hubs' writes with one count, the higher node's wins. They agree without it too.
  std::uint64_t node = 0;

  /// At most 256 KiB.
  std::size_t max_identity_bytes = 65536;
  /// The JSON text of one update.
  std::size_t max_update_bytes = 8192;
  /// All of one member's fields, each as its JSON name and value and two bytes. At most 512 KiB.
  std::size_t max_fields_bytes = 65536;
  /// The number of one member's fields. At most 1,024.
  std::size_t max_fields = 128;
  /// In one topic.
  std::size_t max_members = 1'000'000;

  /// Whether a subscribe makes a connection present. Off, the host calls `join`.
  bool auto_join = true;
  /// The fields that a client's `presence-update` may set.
  std::vector<std::string> client_fields{};
  /// Lets clients set any field that the host could.
  bool any_client_field = false;

  /// How long changes gather before they go out as one `diff`.
  duration topic_throttle = std::chrono::milliseconds{16};
  /// How often members are named again, to keep clients from expiring quiet ones. 0 is never.
  duration heartbeat = std::chrono::seconds{30};
  /// How long a user stays after their last connection closes.
  duration grace{};

  /// Off, everyone gets JSON.
  bool binary = true;
  /// Goes before the number in anonymous keys and tabs' ids, to keep several hubs' apart.
  std::string key_prefix{};
  /// Frames are split to stay within this, but a member never is. At most 1 MiB.
  std::size_t max_frame_bytes = max_message_bytes;

  /// @{
  /// At each of these the newcomer is refused. Watchers count too.
  std::size_t max_connections = 1'000'000;
  std::size_t max_topics = 1'000'000;
  std::size_t max_topics_per_connection = 1024;
  /// @}

  /// Fields that each connection has for itself, such as the page that it is on. A member shows
  /// them as `"tabs":{ID:{FIELDS}}`, each connection's until it leaves.
  std::vector<std::string> tab_fields{};
  /// One member's `tabs`, which goes out whole when any tab changes. It is one of its fields too.
  std::size_t max_tabs_bytes = 8192;
};

/// Names the first option that is out of range.
inline result<void> validate(const options& chosen) {
  const auto within = [](std::size_t value, std::size_t most) {
    return value > 0 && value <= most;
  };
  const auto clashes = [&tabs = chosen.tab_fields](std::string_view name) {
    return !tabs.empty() &&
           (name == tabs_field || std::find(tabs.begin(), tabs.end(), name) != tabs.end());
  };
  const struct {
    bool holds;
    const char* message;
  } rules[] = {
      {within(chosen.max_identity_bytes, max_message_bytes / 4),
       "max_identity_bytes must be from 1 to 256 KiB"},
      {chosen.max_update_bytes > 0, "max_update_bytes must be above 0"},
      {within(chosen.max_fields_bytes, max_message_bytes / 2),
       "max_fields_bytes must be from 1 to 512 KiB"},
      {within(chosen.max_fields, 1024), "max_fields must be from 1 to 1,024"},
      {chosen.max_members > 0, "max_members must be above 0"},
      {is_valid_delay(chosen.topic_throttle), "topic_throttle must be from 0 to a year"},
      {is_valid_delay(chosen.heartbeat), "heartbeat must be from 0 to a year"},
      {is_valid_delay(chosen.grace), "grace must be from 0 to a year"},
      {check_name(chosen.key_prefix) && chosen.key_prefix.size() <= 128,
       "key_prefix must be at most 128 bytes, with no control character, quote or backslash"},
      {within(chosen.max_frame_bytes, max_message_bytes),
       "max_frame_bytes must be from 1 to 1 MiB"},
      {chosen.max_connections > 0, "max_connections must be above 0"},
      {chosen.max_topics > 0, "max_topics must be above 0"},
      {chosen.max_topics_per_connection > 0, "max_topics_per_connection must be above 0"},
      {!clashes(chosen.key) &&
           std::none_of(chosen.transient.begin(), chosen.transient.end(), clashes),
       "with tab_fields, neither they nor tabs may be transient or the key"},
      {chosen.max_tabs_bytes > 0, "max_tabs_bytes must be above 0"},
  };
  for (const auto& rule : rules) {
    if (!rule.holds) return error{errc::invalid_option, rule.message};
  }
  return {};
}

/// Whether a client that expires members after `max_age` keeps those of a quiet room.
inline bool keeps_quiet_members(const options& chosen,
                                duration max_age = std::chrono::seconds{90}) noexcept {
  return max_age == duration::zero() ||
         (chosen.heartbeat > duration::zero() && chosen.heartbeat < max_age);
}

}  // namespace roomwire::presence

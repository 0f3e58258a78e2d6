#pragma once

#include <roomwire/testing/detail/closing_checks.hpp>
#include <roomwire/testing/detail/message_checks.hpp>
#include <roomwire/testing/detail/queue_checks.hpp>
#include <roomwire/testing/detail/time_checks.hpp>
#include <roomwire/testing/transport_rig.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace roomwire::testing {

/// Tries an adapter against all that a hub relies on, with no test framework. Gives one line,
/// `CHECK: CAUSE`, for each check that fails, so a sound adapter gives none. Nobody else may
/// connect meanwhile, and the hub is left with no callbacks.
[[nodiscard]] inline std::vector<std::string> check_transport(
    transport_rig& rig, const transport_check_options& options = {}) {
  const struct {
    std::string_view name;
    result<void> (*run)(detail::trial&);
    bool applies = true;
  } checks[] = {
      {"order", detail::check_order},
      {"text and binary", detail::check_text_and_binary},
      {"head and body", detail::check_head_and_body},
      {"fragments", detail::check_fragments},
      {"large messages", detail::check_large_messages},
      {"endless message", detail::check_endless_message},
      {"invalid text", detail::check_invalid_text},
      {"compression", detail::check_compression, options.compresses_by_message},
      {"stalled reader", detail::check_stalled_reader},
      {"drain", detail::check_drain},
      {"close by the hub", detail::check_close_by_hub},
      {"long close reason", detail::check_long_close_reason},
      {"close by the client", detail::check_close_by_client},
      {"lost client", detail::check_lost_client},
      {"close in callbacks", detail::check_close_in_callbacks},
      {"clock", detail::check_clock},
      {"timer", detail::check_timer},
      {"silent peer", detail::check_silent_peer, options.idle_timeout.has_value()},
  };

  std::vector<std::string> failures;
  bool ran = false;
  for (const auto& check : checks) {
    if (!check.applies || !(options.only.empty() || options.only == check.name)) continue;
    ran = true;
    detail::trial run{rig, options};
    if (const auto held = check.run(run); !held) {
      failures.push_back(std::string{check.name} + ": " + held.error().message);
    }
  }
  if (!ran) failures.push_back(options.only + ": no such check, or the options leave it out");
  return failures;
}

}  // namespace roomwire::testing

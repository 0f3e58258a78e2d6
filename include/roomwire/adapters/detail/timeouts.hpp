#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/base/time.hpp>

namespace roomwire::detail {

constexpr result<void> validate_timeouts(duration idle_timeout, duration close_timeout) noexcept {
  const auto refuse = [](const char* message) { return error{errc::invalid_option, message}; };
  if (!is_valid_delay(idle_timeout)) return refuse("idle_timeout must be from 0 to a year");
  if (!is_valid_delay(close_timeout) || close_timeout == duration::zero()) {
    return refuse("close_timeout must be above 0 and at most a year");
  }
  return {};
}

}  // namespace roomwire::detail

#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/base/seed.hpp>
#include <roomwire/base/time.hpp>
#include <roomwire/wire/control.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

namespace roomwire {

/// How long a client waits between attempts to connect, and when it gives up.
struct backoff_options {
  /// The first wait. Each later one is 2.2 times as long, and all vary by a quarter either way.
  duration interval = std::chrono::seconds{3};
  /// The longest wait before that variation. It also caps each part of a server's advice.
  duration max_interval = std::chrono::minutes{5};
  /// Retries in a row before giving up. Unset, there is no end.
  std::optional<std::uint32_t> max_attempts{};
  /// A connection that lasts this long starts the count again. A shorter one counts as a failure.
  duration stable_after = std::chrono::seconds{10};
};

/// Names the first option that is out of range.
constexpr result<void> validate(const backoff_options& options) noexcept {
  const auto refuse = [](const char* message) { return error{errc::invalid_option, message}; };
  if (options.interval <= duration::zero()) return refuse("interval must be above 0");
  if (options.max_interval < options.interval || !is_valid_delay(options.max_interval)) {
    return refuse("max_interval must be from interval to a year");
  }
  if (!is_valid_delay(options.stable_after)) return refuse("stable_after must be from 0 to a year");
  return {};
}

/// Decides whether and when to connect again.
class backoff {
 public:
  /// Throws `failure` for options that `validate` refuses.
  explicit backoff(const seed& key, const backoff_options& options = {})
      : options_{options}, random_{key} {
    validate(options).value();
  }

  /// A connection has opened.
  void opened(time_point now) noexcept { opened_at_ = now; }

  /// The server's `reconnect` frame: if it closes soon, come back in the `window` that starts
  /// `after` the close. Both are from 0 to `max_delay`, and an empty window is no advice.
  void advise(time_point now, duration after, duration window) noexcept {
    if (window > duration::zero()) advice_ = {after, window, now + after + window + advice_grace};
  }

  /// The wait before the next attempt, or nothing if there is to be none.
  std::optional<duration> closed(time_point now, std::uint16_t code) noexcept {
    const auto advised = std::exchange(advice_, std::nullopt);
    if (opened_at_ && now - *opened_at_ >= options_.stable_after) reset();
    opened_at_.reset();
    if (is_terminal(code)) return std::nullopt;

    // Once only, or a server that advises and closes at once would be called in a tight loop.
    if (advised && now <= advised->expiry && !std::exchange(took_advice_, true)) {
      attempts_ = step_ = 0;
      return (std::min)(advised->after, options_.max_interval) +
             scaled((std::min)(advised->window, options_.max_interval), random_.fraction());
    }
    if (options_.max_attempts && attempts_ >= *options_.max_attempts) return std::nullopt;
    ++attempts_;
    if (code == close_code::throttled) step_ = (std::max)(step_, throttled_step);
    return scaled(centre(step_++), 0.75 + (0.5 * random_.fraction()));
  }

  /// `wait`, or if the server has asked for longer, that and up to a quarter more. It is not for
  /// users, and may change.
  duration at_least(duration wait, duration asked) noexcept {
    if (asked <= wait) return wait;
    return scaled((std::min)(asked, options_.max_interval), 1 + (random_.fraction() / 4));
  }

  /// Starts the waits again from the first.
  void reset() noexcept {
    attempts_ = step_ = 0;
    took_advice_ = false;
  }

  /// Whether a close with this code forbids another attempt.
  static constexpr bool is_terminal(std::uint16_t code) noexcept {
    return code == close_code::policy_violation || code == close_code::unauthenticated ||
           code == close_code::forbidden;
  }

 private:
  static constexpr double growth = 2.2;
  static constexpr std::uint64_t throttled_step = 5;
  static constexpr duration advice_grace = std::chrono::seconds{5};

  struct advice {
    duration after;
    duration window;
    time_point expiry;
  };

  static duration scaled(duration span, double factor) noexcept {
    return std::chrono::duration_cast<duration>(span * factor);
  }

  [[nodiscard]] duration centre(std::uint64_t step) const noexcept {
    duration wait = options_.interval;
    for (; step > 0 && wait < options_.max_interval; --step) wait = scaled(wait, growth);
    return (std::min)(wait, options_.max_interval);
  }

  backoff_options options_;
  random_stream random_;
  std::uint64_t attempts_ = 0;
  std::uint64_t step_ = 0;
  bool took_advice_ = false;
  std::optional<time_point> opened_at_;
  std::optional<advice> advice_;
};

}  // namespace roomwire

#pragma once

#include <roomwire/cluster/detail/context.hpp>

#include <algorithm>
#include <cstdint>

namespace roomwire::cluster::detail {

/// What a channel knows of another node that speaks on it: when it expires, and when to ask it
/// again for what was missed.
class peer {
 public:
  explicit peer(std::uint64_t its_life) noexcept : life{its_life} {}

  void hear(const context& shared) { expires_at_ = shared.now() + shared.options.expiry; }
  [[nodiscard]] bool has_expired(time_point now) const noexcept { return expires_at_ <= now; }

  /// Something is missing. Unless that was known, the first request is due at `first_ask`.
  void fall_behind(time_point first_ask) noexcept {
    if (ask_at_ == never) ask_at_ = first_ask;
  }

  void catch_up() noexcept {
    ask_at_ = never;
    patience_ = {};
  }

  /// Whether a request is due. If so, the next is put off for longer.
  bool take_ask(time_point now, const options& chosen) noexcept {
    if (ask_at_ > now) return false;
    patience_ = std::clamp(2 * patience_, chosen.retry, chosen.heartbeat);
    ask_at_ = now + patience_;
    return true;
  }

  [[nodiscard]] time_point next_deadline() const noexcept {
    return (std::min)(expires_at_, ask_at_);
  }

  std::uint64_t life;
  /// The highest that has been heard of.
  std::uint64_t seq = 0;

 private:
  time_point expires_at_;
  time_point ask_at_ = never;
  duration patience_{};
};

}  // namespace roomwire::cluster::detail

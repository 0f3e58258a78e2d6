#pragma once

#include <roomwire/server/detail/token_bucket.hpp>
#include <roomwire/server/plugin.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace roomwire {

/// The options of `message_limiter`.
struct message_limit {
  /// The steady rate for each connection, from 0.001 to a million.
  double per_second = 100;
  /// Messages that a connection may send at once after a rest.
  std::uint32_t burst = 200;
};

/// Names the first option that is out of range.
constexpr result<void> validate(const message_limit& limit) noexcept {
  const auto refuse = [](const char* message) { return error{errc::invalid_option, message}; };
  if (!(limit.per_second >= 1e-3 && limit.per_second <= 1e6)) {
    return refuse("per_second must be from 0.001 to a million");
  }
  if (limit.burst == 0 || limit.burst > 1'000'000)
    return refuse("burst must be from 1 to a million");
  return {};
}

/// Limits how fast each connection's messages reach the host. One over the limit is shed, and
/// answered with `message-overloaded`.
///
/// Frames that the hub or a plug-in takes are neither counted nor shed: no client sends those
/// again, so the latest move, rect, snapshot request or reply would be lost for good.
class message_limiter final : public plugin {
 public:
  /// Throws `failure` for a limit that `validate` refuses.
  explicit message_limiter(hub_base& hub, const message_limit& limit = {}) : plugin{hub} {
    validate(limit).value();
    rate_ = detail::token_rate::per_second(limit.per_second, limit.burst);
  }

 private:
  bool admits(connection& client, std::string_view type) override {
    const auto owns = [type](const listener* each) { return each->owns_frame(type); };
    if (!type.empty() && std::any_of(parts().listeners.begin(), parts().listeners.end(), owns)) {
      return true;
    }
    const time_point now = parts().clock.now();
    detail::token_bucket& bucket = buckets_[client.id()];
    const duration wait = bucket.next_token(now, rate_) - now;
    if (wait == duration::zero()) {
      bucket.take(now, rate_);
      return true;
    }
    ++shed_;
    parts().delivery.send_control(
        client,
        control_frame("message-overloaded")
            .add("reason", "rate_limit")
            .add("scope", "connection")
            .add("retryAfterMs", std::chrono::ceil<std::chrono::milliseconds>(wait).count()));
    return false;
  }

  void on_closed(connection& client) override { buckets_.erase(client.id()); }

  void on_report(metrics& out) const override { out.counter("message_limiter.shed", shed_); }

  detail::token_rate rate_;
  per_connection<detail::token_bucket> buckets_;
  std::uint64_t shed_ = 0;
};

}  // namespace roomwire

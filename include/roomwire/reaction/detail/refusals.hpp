#pragma once

#include <roomwire/reaction/detail/room.hpp>
#include <roomwire/wire/control.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace roomwire::reaction::detail {

/// Counts the refusal of one reaction, and tells its sender. For use during a turn.
class refusals {
 public:
  refusals(context& shared, connection& sender, const json::fields& frame)
      : shared_{&shared}, sender_{&sender}, id_{frame["id"]} {}

  void forbidden() const { tell(&service_stats::forbidden, denied(denial::forbidden)); }
  void invalid() const { tell(&service_stats::invalid, denied("INVALID")); }

  void too_large(std::string_view topic, std::size_t size) const {
    tell(&service_stats::too_large, control_frame("error")
                                        .add("code", "REACTION_TOO_LARGE")
                                        .add("topic", topic)
                                        .add("limit", shared_->options.max_reaction_bytes)
                                        .add("size", size));
  }

  void over_rate(time_point retry_at) const {
    tell(&service_stats::over_rate, rate_limit("connection", retry_at));
  }

  void over_flush(time_point retry_at) const {
    tell(&service_stats::over_flush, rate_limit("global", retry_at));
  }

  void queue_full() const {
    tell(&service_stats::over_rate, overloaded("queue_full", "connection"));
  }

 private:
  static json::object denied(std::string_view reason) {
    return control_frame("game-denied").add("reason", reason);
  }

  static json::object overloaded(std::string_view reason, std::string_view scope) {
    return control_frame("message-overloaded").add("reason", reason).add("scope", scope);
  }

  [[nodiscard]] json::object rate_limit(std::string_view scope, time_point retry_at) const {
    const duration wait = (std::max)(retry_at - shared_->hub.clock().now(), duration::zero());
    return overloaded("rate_limit", scope)
        .add("retryAfterMs", std::chrono::ceil<std::chrono::milliseconds>(wait).count());
  }

  void tell(std::uint64_t service_stats::* total, json::object answer) const {
    ++(shared_->stats.*total);
    if (is_ref(id_)) answer.add("id", id_);
    shared_->hub.delivery().send_control(*sender_, answer);
  }

  context* shared_;
  connection* sender_;
  json::view id_;
};

}  // namespace roomwire::reaction::detail

#pragma once

#include <roomwire/server/connection.hpp>
#include <roomwire/wire/control.hpp>
#include <roomwire/wire/refusal.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace roomwire {

/// Names a check that is waiting for its answer. A plain value, which may cross threads.
struct ticket {
  /// @{
  /// The connection, and which of the hub's checks it is. Pass them back unchanged.
  connection_id client;
  std::uint64_t number = 0;
  /// @}
};

/// One question to the check that `hub::authorise` sets.
struct access_request {
  /// The connection that the question is about.
  connection_id client;
  /// Valid for the call.
  std::string_view topic;
  /// What it wants to do in `topic`.
  access wants = access::subscribe;
  /// For `hub::resolve`, if the answer is `verdict::later()`.
  roomwire::ticket ticket;
  /// Who asks: `hub` for a subscribe or for history, `cursor`, `presence`, or a plug-in's name.
  /// Valid for the call.
  std::string_view service = hub_service;
};

/// The host's answer to an `access_request`.
class [[nodiscard]] verdict {
 public:
  /// So that a check can simply return a condition.
  template <std::same_as<bool> Flag>
  verdict(Flag allowed) : verdict{allowed ? allow() : deny()} {}

  /// Grants the request, until a `hub::recheck` or `hub::revoke` takes that back.
  static verdict allow() { return verdict{state::allowed, {}}; }

  /// The client is told `reason`. INTERNAL_ERROR and RATE_LIMITED count as `failed`.
  static verdict deny(std::string_view reason = denial::forbidden) {
    return verdict{state::denied, reason};
  }

  /// The check could not decide, as when its database is down. The hub asks again after a wait.
  static verdict failed() { return deny(denial::internal_error); }

  /// The host will answer through `hub::resolve`.
  static verdict later() { return verdict{state::undecided, denial::forbidden}; }

  /// True only for `allow`.
  [[nodiscard]] bool is_allowed() const noexcept { return state_ == state::allowed; }
  /// False only for `later`.
  [[nodiscard]] bool is_decided() const noexcept { return state_ != state::undecided; }

  /// Not allowed, but not for good: a plug-in should not remember it as a denial.
  [[nodiscard]] bool is_failed() const noexcept {
    return reason_ == denial::internal_error || reason_ == denial::rate_limited;
  }

  /// For one that is not allowed.
  [[nodiscard]] refusal_cause cause() const noexcept {
    return is_failed() ? refusal_cause::failed : refusal_cause::denied;
  }

  /// Not the host's answer: a close, unsubscribe or revoke has ended the check.
  [[nodiscard]] bool is_cancelled() const noexcept { return state_ == state::cancelled; }

  /// What the client is told; empty for `allow`. Valid while this verdict lives.
  [[nodiscard]] std::string_view reason() const noexcept { return reason_; }

 private:
  friend class gate;

  enum class state : std::uint8_t { allowed, denied, undecided, cancelled };

  static verdict cancelled() { return verdict{state::cancelled, denial::forbidden}; }

  verdict(state outcome, std::string_view reason) : state_{outcome}, reason_{reason} {}

  state state_;
  std::string reason_;
};

}  // namespace roomwire

#pragma once

#include <roomwire/base/turn_queue.hpp>
#include <roomwire/server/access.hpp>
#include <roomwire/server/connection.hpp>
#include <roomwire/server/options.hpp>
#include <roomwire/server/stats.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire {

namespace detail {
class membership;
}  // namespace detail

/// Puts questions to the host's authorisation check, and keeps those that it answers later.
class gate {
 public:
  using answer_handler = std::function<void(const verdict&)>;

  gate(const hub_options& options, turn_queue& turns, hub_stats& stats) noexcept
      : options_{&options}, turns_{&turns}, stats_{&stats} {}

  /// During a turn: asks whether `client` may do this. `done` is called once, in this turn or a
  /// later one, unless `owner` (the plug-in) goes first; the connection still exists then. A close,
  /// unsubscribe or revoke meanwhile makes the answer a denial.
  void check(const connection& client, std::string_view topic, access wants, const void* owner,
             answer_handler done) {
    const access_request request{client.id(), topic, wants, {client.id(), ++tickets_}};
    const verdict answer = ask(request);
    if (answer.is_decided()) return finish(done, answer);
    waiting_[client.id()].push_back(
        {request.ticket.number, std::string{topic}, wants, owner, std::move(done)});
    ++stats_->pending_checks;
  }

  /// Whether such a check is waiting for its answer.
  [[nodiscard]] bool is_pending(connection_id client, std::string_view topic, access wants) const {
    const checks* const list = waiting_.find(client);
    return list != nullptr && std::any_of(list->begin(), list->end(), [&](const pending& each) {
             return each.wants == wants && each.topic == topic;
           });
  }

 private:
  friend class hub_base;
  friend class plugin;
  friend class detail::membership;

  struct pending {
    std::uint64_t number = 0;
    std::string topic;
    access wants{};
    const void* owner = nullptr;
    answer_handler done;
    bool revoked = false;
  };
  using checks = std::vector<pending>;

  verdict ask(const access_request& request) {
    if (!authorise_) return verdict::allow();
    const checks* const list = waiting_.find(request.client);
    if (list != nullptr && list->size() >= options_->max_pending_checks) {
      ++stats_->cap_refusals;
      return verdict::deny(denial::rate_limited);
    }
    verdict answer = verdict::allow();
    return completes([&] { answer = authorise_(request); }) ? answer
                                                            : verdict::deny(denial::internal_error);
  }

  void finish(const answer_handler& done, const verdict& answer) {
    if (!answer.is_allowed()) ++stats_->denials;
    turns_->guarded([&] { done(answer); });
  }

  /// Takes a connection's checks that match out of its list, in the order they were asked.
  template <class Matches>
  checks take(connection_id client, Matches matches) {
    checks* const list = waiting_.find(client);
    if (list == nullptr) return {};
    checks taken;
    std::copy_if(list->begin(), list->end(), std::back_inserter(taken), matches);
    std::erase_if(*list, matches);
    if (list->empty()) waiting_.erase(client);
    stats_->pending_checks -= taken.size();
    return taken;
  }

  void resolve(const ticket& asked, const verdict& answer) {
    const checks taken =
        take(asked.client, [&](const pending& each) { return each.number == asked.number; });
    if (taken.empty()) ++stats_->stale_calls;
    for (const pending& each : taken) finish(each.done, each.revoked ? verdict::deny() : answer);
  }

  /// Makes sure of a denial even if an approval is already waiting for its turn.
  void revoke(connection_id client, std::string_view topic) {
    if (checks* const list = waiting_.find(client)) {
      for (pending& each : *list) each.revoked = each.revoked || each.topic == topic;
    }
  }

  template <class Matches>
  void cancel(connection_id client, Matches matches) {
    for (const pending& each : take(client, [&](const pending& it) { return matches(it.topic); })) {
      finish(each.done, verdict::deny());
    }
  }

  void forget(const void* owner) {
    waiting_.for_each([&](connection_id client, checks& /*list*/) {
      take(client, [owner](const pending& each) { return each.owner == owner; });
    });
  }

  std::function<verdict(const access_request&)> authorise_;
  per_connection<checks> waiting_;
  std::uint64_t tickets_ = 0;
  const hub_options* options_;
  turn_queue* turns_;
  hub_stats* stats_;
};

}  // namespace roomwire

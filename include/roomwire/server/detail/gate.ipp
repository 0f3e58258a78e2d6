#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/server/gate.hpp>

namespace roomwire {

ROOMWIRE_DECL void(gate::check)(const connection& client, std::string_view topic, access wants,
                                const void* owner, answer_handler done, std::string_view service) {
  start(client.id(),
        {std::string{topic}, std::string{service}, wants, kind::first, owner, std::move(done)});
}

ROOMWIRE_DECL bool gate::is_pending(connection_id client, std::string_view topic,
                                    access wants) const {
  const checks* const list = waiting_.find(client);
  return list != nullptr && std::any_of(list->begin(), list->end(), [&](const auto& each) {
           const pending& asked = each.second;
           return asked.wants == wants && asked.is != kind::recheck && asked.topic == topic;
         });
}

ROOMWIRE_DECL void gate::set_check(std::function<verdict(const access_request&)> host_check) {
  authorise_ = std::move(host_check);
}

ROOMWIRE_DECL void gate::recheck(connection& client, const request_name& asked, const void* owner,
                                 answer_handler done) {
  pending made{
      std::string{asked.topic}, std::string{asked.service}, asked.wants, kind::recheck, owner, {}};
  made.done = [this, &client, made, done = std::move(done)](const verdict& answer) {
    if (answer.is_cancelled() || !client.is_open()) return;
    if (!answer.is_failed()) return done(answer);
    const auto again = [this, &client, made, done] {
      recheck(client, {made.topic, made.service, made.wants}, made.owner, done);
    };
    if (!refusals_->retry_recheck(client, name_of(made), {made.owner, again, made.topic.size()})) {
      done(verdict::deny());
    }
  };
  start(client.id(), std::move(made));
}

ROOMWIRE_DECL std::vector<std::string> gate::begin_recheck(connection_id client,
                                                           const topic_filter& matches) {
  take_if(client,
          [&](const pending& each) { return each.is == kind::recheck && matches(each.topic); });
  std::vector<std::string> held;
  checks* const list = waiting_.find(client);
  if (list == nullptr) return held;
  for (auto& [number, each] : *list) {
    if (!matches(each.topic)) continue;
    each.is_outdated = each.is == kind::first;
    if (each.is == kind::hold) held.push_back(each.topic);
  }
  return held;
}

ROOMWIRE_DECL ticket gate::hold(const connection& client, std::string_view topic, const void* owner,
                                answer_handler done) {
  waiting_[client.id()][++tickets_] = {std::string{topic}, {},    access::subscribe,
                                       kind::hold,         owner, std::move(done)};
  ++stats_->pending_checks;
  return {client.id(), tickets_};
}

ROOMWIRE_DECL void gate::end_holds(connection_id client, std::string_view topic,
                                   const verdict& answer) {
  const auto is_held = [topic](const pending& each) {
    return each.is == kind::hold && each.topic == topic;
  };
  for (const pending& each : take_if(client, is_held)) finish(client, each, answer);
}

ROOMWIRE_DECL bool gate::is_revoked(const ticket& asked) const {
  return waiting_.find(asked.client)->find(asked.number)->second.revoked;
}

ROOMWIRE_DECL void gate::resolve(const ticket& asked, const verdict& answer) {
  const auto taken = take(asked);
  if (!taken) {
    ++stats_->stale_calls;
  } else if (taken.mapped().revoked) {
    finish(asked.client, taken.mapped(), verdict::cancelled());
  } else if (std::exchange(taken.mapped().is_outdated, false)) {
    start(asked.client, std::move(taken.mapped()));
  } else {
    finish(asked.client, taken.mapped(), answer);
  }
}

ROOMWIRE_DECL void gate::revoke(connection_id client, const topic_filter& matches) {
  if (checks* const list = waiting_.find(client)) {
    for (auto& [number, each] : *list) each.revoked = each.revoked || matches(each.topic);
  }
}

ROOMWIRE_DECL void gate::cancel(connection_id client, const topic_filter& matches) {
  const auto by_topic = [&](const pending& each) { return matches(each.topic); };
  for (const pending& each : take_if(client, by_topic)) finish(client, each, verdict::cancelled());
}

ROOMWIRE_DECL void gate::forget(const void* owner) {
  waiting_.for_each([&](connection_id client, checks& /*list*/) {
    take_if(client, [owner](const pending& each) { return each.owner == owner; });
  });
}

ROOMWIRE_DECL void gate::start(connection_id client, pending asked) {
  const request_name name = name_of(asked);
  const ticket issued{client, ++tickets_};
  const verdict answer = ask({client, name.topic, name.wants, issued, name.service}, asked.is);
  if (answer.is_decided()) return finish(client, asked, answer);
  waiting_[client][issued.number] = std::move(asked);
  ++stats_->pending_checks;
}

ROOMWIRE_DECL verdict gate::ask(const access_request& request, kind is) {
  if (!authorise_) return verdict::allow();
  const checks* const list = waiting_.find(request.client);
  // Rechecks are bounded by what the connection has.
  if (is == kind::first && list != nullptr && list->size() >= options_->max_pending_checks) {
    ++stats_->cap_refusals;
    return verdict::deny(denial::rate_limited);
  }
  verdict answer = verdict::allow();
  return detail::completes([&] { answer = authorise_(request); }) ? answer : verdict::failed();
}

ROOMWIRE_DECL request_name gate::name_of(const pending& asked) const noexcept {
  // A channel shows its room, so a host that guards the room must not be asked by another name.
  if (asked.wants == access::subscribe && topics_->room_of(asked.topic)) {
    return topics_->subscribe_request(asked.topic);
  }
  return {asked.topic, asked.service, asked.wants};
}

ROOMWIRE_DECL void gate::finish(connection_id client, const pending& asked, const verdict& answer) {
  if (!answer.is_allowed()) ++stats_->denials;
  if (!answer.is_allowed() && !answer.is_cancelled() && asked.is != kind::hold) {
    if (answer.is_failed()) ++stats_->failed_checks;
    refusals_->tell_host(client, {name_of(asked), answer.cause(), answer.reason()});
  }
  turns_->guarded([&] { asked.done(answer); });
}

ROOMWIRE_DECL gate::checks::node_type gate::take(const ticket& asked) {
  checks* const list = waiting_.find(asked.client);
  if (list == nullptr || !list->contains(asked.number)) return {};
  auto taken = list->extract(asked.number);
  if (list->empty()) waiting_.erase(asked.client);
  --stats_->pending_checks;
  return taken;
}

ROOMWIRE_DECL std::vector<gate::pending> gate::take_if(
    connection_id client, const std::function<bool(const pending&)>& matches) {
  const checks* const list = waiting_.find(client);
  if (list == nullptr) return {};
  std::vector<std::uint64_t> numbers;
  for (const auto& [number, each] : *list) {
    if (matches(each)) numbers.push_back(number);
  }
  std::vector<pending> taken;
  for (const std::uint64_t number : numbers)
    taken.push_back(std::move(take({client, number}).mapped()));
  return taken;
}

}  // namespace roomwire

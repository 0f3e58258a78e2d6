#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/server/detail/refusal_table.hpp>

#include <algorithm>
#include <chrono>
#include <utility>

namespace roomwire::detail {

inline json::object refusal_frame(std::string_view type, const request_name& asked) {
  return control_frame(type)
      .add("topic", asked.topic)
      .add("service", asked.service)
      .add("wants", name_of(asked.wants));
}

template <class Visit>
void refusal_table::for_each_entry(connection_id client, std::optional<std::string_view> topic,
                                   Visit visit) const {
  entries* const list = entries_of(client);
  if (list == nullptr) return;
  auto next = list->lower_bound(key_of({topic.value_or("")}));
  while (next != list->end() && (!topic || std::get<0>(next->first) == *topic))
    visit(*list, next++);
}

ROOMWIRE_DECL bool refusal_table::set(connection& client, const refusal& refused, retry again) {
  if (refused.cause == refusal_cause::full && cause_of(client.id(), refused) != refused.cause) {
    tell_host(client.id(), refused);
  }
  return keep(client, refused, false, std::move(again));
}

ROOMWIRE_DECL bool refusal_table::retry_recheck(connection& client, const request_name& asked,
                                                retry again) {
  return keep(client, {asked, refusal_cause::failed}, true, std::move(again));
}

ROOMWIRE_DECL void refusal_table::end(connection& client, const request_name& asked) {
  entries* const list = entries_of(client.id());
  if (list == nullptr) return;
  if (const auto found = list->find(key_of(asked)); found != list->end()) {
    remove(client, *list, found);
  }
}

ROOMWIRE_DECL std::optional<refusal_cause> refusal_table::cause_of(
    connection_id client, const request_name& asked) const {
  const entries* const list = entries_of(client);
  if (list == nullptr) return std::nullopt;
  const auto found = list->find(key_of(asked));
  return found == list->end() ? std::nullopt : std::optional{found->second.cause};
}

ROOMWIRE_DECL void refusal_table::tell_host(connection_id client, const refusal& refused) {
  if (!host_hook) return;
  turns_->postpone(this, [this, client, topic = std::string{refused.topic},
                          service = std::string{refused.service}, wants = refused.wants,
                          cause = refused.cause, reason = std::string{refused.reason}] {
    if (host_hook) host_hook(client, {{topic, service, wants}, cause, reason});
  });
}

ROOMWIRE_DECL bool refusal_table::is_retried(connection_id client, std::string_view topic,
                                             access wants) const {
  bool is_found = false;
  for_each_entry(client, topic, [&](entries& /*list*/, entries::iterator at) {
    const auto& [name, service, wanted, is_recheck] = at->first;
    if (wanted == wants && !is_recheck && at->second.cause == refusal_cause::failed)
      is_found = true;
  });
  return is_found;
}

ROOMWIRE_DECL void refusal_table::stop_retries(connection_id client, std::string_view topic) {
  for_each_entry(client, topic,
                 [](entries& /*list*/, entries::iterator at) { at->second.again.run = nullptr; });
}

ROOMWIRE_DECL bool refusal_table::end_all(connection& client, std::string_view topic,
                                          bool keeps_subscribe) {
  bool had_any = false;
  for_each_entry(client.id(), topic, [&](entries& list, entries::iterator at) {
    had_any = true;
    if (!keeps_subscribe || at->first != key_of({topic, hub_service})) remove(client, list, at);
  });
  return had_any;
}

ROOMWIRE_DECL std::function<void()> refusal_table::begin_recheck(
    connection_id client, std::optional<std::string_view> topic) {
  std::vector<key> refused;
  for_each_entry(client, topic, [&](entries& list, entries::iterator at) {
    if (std::get<bool>(at->first)) {
      list.erase(at);
    } else {
      refused.push_back(at->first);
    }
  });
  return [this, client, keys = std::move(refused)] {
    for (const key& each : keys) {
      entries& list = *entries_of(client);
      const auto found = list.find(each);
      if (found == list.end()) continue;
      // Or a few rechecks in a short outage would bring the longest wait.
      found->second.waits = 0;
      turns_->guarded([&] { run(found->second); });
    }
  };
}

ROOMWIRE_DECL void refusal_table::tell_client(connection& client) {
  for_each_entry(client.id(), std::nullopt, [&](entries& /*list*/, entries::iterator at) {
    if (!at->second.is_told) tell(client, *at);
  });
}

ROOMWIRE_DECL void refusal_table::forget(const void* owner) {
  all_.for_each([owner](connection_id /*client*/, const std::unique_ptr<entries>& list) {
    std::erase_if(*list, [owner](const auto& each) { return each.second.again.owner == owner; });
  });
}

ROOMWIRE_DECL refusal_table::entries* refusal_table::entries_of(
    connection_id client) const noexcept {
  const std::unique_ptr<entries>* const found = all_.find(client);
  return found == nullptr ? nullptr : found->get();
}

ROOMWIRE_DECL bool refusal_table::keep(connection& client, const refusal& refused, bool is_recheck,
                                       retry again) {
  if (!client.is_open()) return false;
  entries* list = entries_of(client.id());
  if (list == nullptr) list = all_.emplace(client.id(), std::make_unique<entries>()).get();
  auto at = list->find(key_of(refused, is_recheck));
  if (at == list->end()) at = list->try_emplace(key{key_of(refused, is_recheck)}).first;
  entry& kept = at->second;

  const std::size_t bytes = sizeof(entries::value_type) + 256 + (2 * refused.topic.size()) +
                            refused.reason.size() + again.size;
  if (list->size() > options_->max_refusals || !budget_->try_charge(kept.cost, client, bytes)) {
    ++stats_->forgotten_refusals;
    // A client that has not asked to hear of denials gets none by this way either.
    const bool is_due_word =
        refused.cause != refusal_cause::denied || client.has_capability(refusals_capability);
    if (is_due_word && list->size() > options_->max_refusals) {
      delivery_->report_limit(
          client, {refused.topic, refused.service, "the connection is at max_refusals"});
    }
    remove(client, *list, at);
    return false;
  }
  const bool is_news = kept.cause != refused.cause || kept.reason != refused.reason;
  if (is_news) kept.next_try.reset();
  kept.cause = refused.cause;
  kept.reason = refused.reason;
  kept.again = std::move(again);
  if (kept.cause != refusal_cause::denied) schedule(kept);
  if (is_news || !kept.is_told) tell(client, *at);
  return true;
}

ROOMWIRE_DECL void refusal_table::schedule(entry& kept) {
  if (!kept.next_try) kept.next_try.emplace(*clock_, [&kept] { run(kept); });
  if (kept.next_try->armed()) return;
  // Looking for space is cheap, and someone is waiting for it; a host that fails needs the rest.
  const unsigned max_doublings = kept.cause == refusal_cause::full ? 4 : 7;
  kept.waits = (std::min)(kept.waits, max_doublings);
  const auto wait = std::chrono::milliseconds{250} * (1U << kept.waits++);
  // Shortened at random, so that what failed together is not asked together.
  const double factor = 1 - (random_.fraction() / 4);
  kept.next_try->arm_after(std::chrono::duration_cast<duration>(wait * factor));
}

ROOMWIRE_DECL void refusal_table::run(entry& kept) {
  if (kept.next_try) kept.next_try->cancel();
  // Taken out, since it may end the entry.
  if (const auto again = std::exchange(kept.again.run, nullptr)) again();
}

ROOMWIRE_DECL void refusal_table::tell(connection& client, entries::value_type& refused) {
  const auto& [topic, service, wants, is_recheck] = refused.first;
  if (is_recheck || !client.has_capability(refusals_capability)) return;
  refused.second.is_told = true;
  delivery_->send_control(client, refusal_frame("refused", {topic, service, wants})
                                      .add("cause", name_of(refused.second.cause))
                                      .add("reason", refused.second.reason));
}

ROOMWIRE_DECL void refusal_table::remove(connection& client, entries& list, entries::iterator at) {
  if (at->second.is_told) {
    const auto& [topic, service, wants, is_recheck] = at->first;
    delivery_->send_control(client, refusal_frame("refusal-ended", {topic, service, wants}));
  }
  list.erase(at);
}

}  // namespace roomwire::detail

#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/server/room_access.hpp>

#include <utility>

namespace roomwire {

namespace detail {

inline permission& permission_of(participant& who, access wants) noexcept {
  return wants == access::write ? who.may_write : who.may_watch;
}

inline std::uint64_t& question_of(participant& who, access wants) noexcept {
  return wants == access::write ? who.write_question : who.watch_question;
}

inline bool& approval_of(participant& who, access wants) noexcept {
  return wants == access::write ? who.has_passed_write : who.has_passed_watch;
}

}  // namespace detail

ROOMWIRE_DECL void room_access::note_outcome(connection& client, std::string_view topic,
                                             access wants, const result<void>& outcome) {
  const request_name asked{topic, hub_api().service(), wants};
  const auto cause = parts().refusals.cause_of(client.id(), asked);
  // A check that has failed is still to be answered, whatever the host has done meanwhile.
  if (cause == refusal_cause::failed && participant_of(client.id(), topic) != nullptr) return;
  if (!outcome && outcome.error().code == errc::limit_reached) {
    const bool is_kept = parts().refusals.set(client, {asked, refusal_cause::full, denial::full},
                                              retry_of(client, topic, wants));
    if (is_kept && cause != refusal_cause::full && !client.has_capability(refusals_capability)) {
      hub_api().delivery().send_limit_error(client,
                                            {topic, asked.service, outcome.error().message});
    }
  } else if (outcome ? cause.has_value() : cause == refusal_cause::full) {
    parts().refusals.end(client, asked);
  }
}

ROOMWIRE_DECL void room_access::begin_question(participant& who, access wants,
                                               answer_callback decided) {
  permission& may = detail::permission_of(who, wants);
  if (std::exchange(may, permission::pending) == permission::pending) return;
  detail::question_of(who, wants) = ++questions_;
  put_question({who.client, std::string{who.topic}, wants, questions_, std::move(decided)});
}

ROOMWIRE_DECL void room_access::put_question(const access_question& asked) {
  hub_api().ask(*asked.client, asked.topic, asked.wants,
                [this, asked](const verdict& answer) { take_answer(asked, answer); });
}

ROOMWIRE_DECL participant* room_access::asker_of(const access_question& asked) {
  participant* const who = participant_of(asked.client->id(), asked.topic);
  const bool waits = who != nullptr && detail::question_of(*who, asked.wants) == asked.number &&
                     detail::permission_of(*who, asked.wants) == permission::pending;
  return waits ? who : nullptr;
}

ROOMWIRE_DECL void room_access::take_answer(const access_question& asked, const verdict& answer) {
  participant* who = asker_of(asked);
  if (who == nullptr || (answer.is_failed() && retry_later(asked, answer))) return;
  connection& client = *asked.client;
  const bool allowed = answer.is_allowed() && client.is_open();
  detail::permission_of(*who, asked.wants) = allowed ? permission::granted : permission::denied;
  if (allowed) detail::approval_of(*who, asked.wants) = true;
  note_answer(*who, asked.wants, answer);
  hub_api().guarded([&] { asked.decided(*who, allowed); });

  // A failure that could not be kept for a retry is asked again at the client's next request.
  who = answer.is_failed() ? participant_of(client.id(), asked.topic) : nullptr;
  if (who != nullptr && detail::permission_of(*who, asked.wants) == permission::denied) {
    detail::permission_of(*who, asked.wants) = permission::unasked;
  }
  drop_if_unused(client.id(), asked.topic);
}

ROOMWIRE_DECL bool room_access::retry_later(const access_question& asked, const verdict& failure) {
  const auto again = [this, asked] {
    if (asker_of(asked) != nullptr) return put_question(asked);
    end_refusal(*asked.client, asked.topic, asked.wants);
  };
  const request_name name{asked.topic, hub_api().service(), asked.wants};
  return parts().refusals.set(*asked.client, {name, refusal_cause::failed, failure.reason()},
                              {this, again});
}

ROOMWIRE_DECL void room_access::note_answer(participant& who, access wants, const verdict& answer) {
  if (answer.is_failed() || answer.is_cancelled()) return;
  connection& client = *who.client;
  const request_name asked{who.topic, hub_api().service(), wants};
  if (answer.is_allowed() || (wants != access::write && who.has_passed_watch)) {
    // A watcher that is denied a second snapshot goes on watching. A full room is no less full.
    if (parts().refusals.cause_of(client.id(), asked) == refusal_cause::full) return;
    return parts().refusals.end(client, asked);
  }
  // A recheck finds a denied writer among the participants.
  parts().refusals.set(client, {asked, refusal_cause::denied, answer.reason()},
                       wants == access::write ? detail::refusal_table::retry{this}
                                              : retry_of(client, who.topic, wants));
}

ROOMWIRE_DECL void room_access::recheck_participant(participant& who) {
  connection& client = *who.client;
  const std::string topic{who.topic};
  const bool has_write_answer =
      who.has_passed_write || (who.write_question != 0 && who.may_write != permission::pending);
  if (who.has_passed_watch) recheck_access(client, topic, access::watch);
  if (has_write_answer && participant_of(client.id(), topic) != nullptr) {
    recheck_access(client, topic, access::write);
  }
}

ROOMWIRE_DECL void room_access::recheck_access(connection& client, const std::string& topic,
                                               access wants) {
  const auto done = [this, &client, topic, wants](const verdict& answer) {
    participant* const who = participant_of(client.id(), topic);
    if (who != nullptr) take_recheck(*who, wants, answer);
    drop_if_unused(client.id(), topic);
  };
  parts().gate.recheck(client, {topic, hub_api().service(), wants}, this, done);
}

ROOMWIRE_DECL void room_access::take_recheck(participant& who, access wants,
                                             const verdict& answer) {
  const bool had_passed = std::exchange(detail::approval_of(who, wants), answer.is_allowed());
  // An approval leaves a request that is pending to its own check, which sets it going.
  permission& may = detail::permission_of(who, wants);
  if (answer.is_allowed() && may == permission::pending) return;
  may = answer.is_allowed() ? permission::granted : permission::denied;
  note_answer(who, wants, answer);
  if (had_passed && !answer.is_allowed()) withdraw_access(who, wants);
}

ROOMWIRE_DECL detail::refusal_table::retry room_access::retry_of(connection& client,
                                                                 std::string_view topic,
                                                                 access wants) {
  const auto again = [this, &client, name = std::string{topic}, wants] {
    if (hub_api().guarded([&] { on_retry(client, name, wants); })) return;
    // The host's code has thrown, and one that waits for space must keep its retry.
    const request_name asked{name, hub_api().service(), wants};
    if (parts().refusals.cause_of(client.id(), asked) != refusal_cause::full) return;
    note_outcome(client, name, wants, error{errc::limit_reached});
  };
  return {this, again};
}

ROOMWIRE_DECL void room_access::end_refusal(connection& client, std::string_view topic,
                                            access wants) {
  parts().refusals.end(client, {topic, hub_api().service(), wants});
}

}  // namespace roomwire

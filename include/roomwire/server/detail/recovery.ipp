#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/json/detail/members_by_name.hpp>
#include <roomwire/server/recovery.hpp>

namespace roomwire {

ROOMWIRE_DECL recovery::recovery(hub_base& hub, recovery_options options)
    : plugin{hub, hub_service}, options_{std::move(options)} {
  validate(options_).value();
}

ROOMWIRE_DECL std::uint64_t recovery::latest_seq(std::string_view topic) const {
  const roomwire::topic* const found = parts().topics.find(topic);
  return found == nullptr ? 0 : store_.latest(*found);
}

ROOMWIRE_DECL void recovery::forget(std::string_view topic) {
  const auto work = [this](std::string_view name) {
    if (const roomwire::topic* const found = parts().topics.find(name)) store_.forget(*found);
  };
  in_turn(work, topic);
}

ROOMWIRE_DECL bool recovery::owns_frame(std::string_view type) const {
  return type == "resume" || type == "replay";
}

ROOMWIRE_DECL bool recovery::on_frame(connection& client, std::string_view type,
                                      const json::fields& frame) {
  return type == "resume" ? on_resume(client, frame) : on_replay(client, frame);
}

ROOMWIRE_DECL bool recovery::on_replay(connection& client, const json::fields& frame) {
  const auto topic = frame["topic"].as_string();
  if (!topic) return false;
  const auto since = frame["since"].as_unsigned();
  const json::text request_id = frame["reqId"];
  if (!is_nameable(client, *topic, request_id)) return true;
  hub_api().ask(client, *topic, access::subscribe,
                [this, &client, name = *topic, since, request_id](const verdict& answer) {
                  replay(client, name, since, request_id, answer);
                });
  return true;
}

ROOMWIRE_DECL void recovery::replay(connection& client, const std::string& topic,
                                    std::optional<std::uint64_t> since,
                                    const json::text& request_id, const verdict& answer) {
  if (!is_granted(client, topic, answer, request_id)) return;
  if (!since) return catch_up_.writer(client, topic, request_id).end(true);
  const auto retry = [this, &client, topic, since, request_id](const verdict& again, const auto&) {
    replay(client, topic, since, request_id, again);
  };
  if (paced_.wait_behind(client, topic, retry, request_id)) return;

  const topic_hold channel = parts().topics.hold(topic);
  const detail::stream_position from{*since, channel->epoch()};
  const auto finish = [this, &client, topic, request_id](const verdict& again,
                                                         const detail::stream_position& reached) {
    if (!is_granted(client, topic, again, request_id)) return;
    catch_up_.replay(client, *parts().topics.hold(topic), reached, request_id);
  };
  if (catch_up_.is_node() || !paced_.pace(client, topic, {from, true, request_id}, finish)) {
    finish(answer, from);
  }
}

ROOMWIRE_DECL bool recovery::on_resume(connection& client, const json::fields& frame) {
  const auto session = frame["sessionId"].as_string();
  if (!session || !frame["lastSeenSeqs"].is_object()) return false;
  const auto epochs = json::detail::members_by_name(frame["lastSeenEpochs"]);

  // One more than the checks, so that `resumed` waits for the last of them to be asked.
  const auto unanswered = std::make_shared<std::size_t>(1);
  const auto answered = [this, &client, unanswered] {
    if (--*unanswered == 0) parts().delivery.send_control(client, control_frame("resumed"));
  };
  for (const auto& [topic, seq] : json::detail::members_by_name(frame["lastSeenSeqs"])) {
    const auto epoch = epochs.find(topic);
    const detail::stream_position from{
        // An offset that is no seq is ahead of any, and so is answered with `rehydrate`.
        seq.as_unsigned().value_or(max_wire_integer + 1),
        epoch == epochs.end() ? std::nullopt : detail::read_epoch(epoch->second),
        session->substr(0, max_session_size)};
    if (!is_nameable(client, topic) || !place_bookmark(client, topic, from)) continue;
    ++*unanswered;
    hub_api().ask(client, topic, access::subscribe,
                  [this, &client, name = topic, from, answered](const verdict& answer) {
                    resume(client, name, from, answer, answered);
                  });
  }
  answered();
  return true;
}

ROOMWIRE_DECL bool recovery::place_bookmark(connection& client, const std::string& topic,
                                            const detail::stream_position& from) {
  if (parts().topics.find(client, topic) != nullptr) return true;
  bookmarks& all = bookmarks_[client.id()];
  if (all.size() < options_.max_resumed_topics || all.contains(topic)) {
    all.try_emplace(topic, bookmark{from});
    return true;
  }
  catch_up_.writer(client, topic).truncated();
  return false;
}

ROOMWIRE_DECL void recovery::resume(connection& client, const std::string& topic,
                                    const detail::stream_position& from, const verdict& answer,
                                    const std::function<void()>& answered) {
  const auto retry = [this, &client, topic, from, answered](const verdict& again) {
    resume(client, topic, from, again, answered);
  };
  if (client.is_open() && answer.is_allowed() && delays_recovery(client, topic, from, retry))
    return;

  // After a failure the bookmark stays, for the subscribe that the hub will try again.
  std::optional<bookmark> mark = answer.is_failed() ? std::nullopt : take_bookmark(client, topic);
  if (is_granted(client, topic, answer)) {
    topic_hold channel = parts().topics.hold(topic);
    catch_up_.recover(client, *channel, mark ? mark->position : from);
    if (mark) {
      mark->position = {store_.latest(*channel), channel->epoch(), from.session};
      mark->held = std::move(channel);
      bookmarks_[client.id()].emplace(topic, std::move(*mark));
    }
  }
  answered();
}

/// A recovery that is paced leaves a bookmark where it ends, from which `retry` finishes it.
ROOMWIRE_DECL bool recovery::delays_recovery(connection& client, std::string_view topic,
                                             std::optional<detail::stream_position> from,
                                             const gate::answer_handler& retry) {
  // Nothing can hold back the live events of one that is subscribed already.
  if (parts().topics.find(client, topic) != nullptr) return false;
  const auto go_on = [retry](const verdict& again, const auto& /*reached*/) { retry(again); };
  if (paced_.wait_behind(client, topic, go_on)) return true;

  if (const bookmarks* const all = bookmarks_.find(client.id())) {
    if (const auto found = all->find(topic); found != all->end()) from = found->second.position;
  }
  const auto finish = [this, &client, name = std::string{topic}, retry](
                          const verdict& again, const detail::stream_position& reached) {
    if (again.is_allowed() && parts().topics.find(client, name) == nullptr) {
      bookmarks_[client.id()].insert_or_assign(name, bookmark{reached});
    }
    retry(again);
  };
  return from && paced_.pace(client, topic, {*from}, finish);
}

ROOMWIRE_DECL std::optional<detail::stream_position> recovery::read_position(json::view recover) {
  const auto offset = recover["offset"].as_unsigned();
  if (!offset) return std::nullopt;
  return detail::stream_position{*offset, detail::read_epoch(recover["epoch"])};
}

ROOMWIRE_DECL std::optional<recovery::bookmark> recovery::take_bookmark(const connection& client,
                                                                        std::string_view topic) {
  bookmarks* const all = bookmarks_.find(client.id());
  if (all == nullptr) return std::nullopt;
  const auto found = all->find(topic);
  if (found == all->end()) return std::nullopt;
  return std::move(all->extract(found).mapped());
}

ROOMWIRE_DECL bool recovery::is_nameable(connection& client, std::string_view topic,
                                         json::view request_id) {
  if (check_topic(topic, parts().options.topics)) return true;
  // The reference client lists its `__` channels in `resume`. They recover by snapshot.
  if (check_name(topic) && !is_system_topic(topic)) {
    catch_up_.writer(client, topic, request_id).denied(denial::invalid_topic);
  }
  return false;
}

ROOMWIRE_DECL bool recovery::is_granted(connection& client, std::string_view topic,
                                        const verdict& answer, json::view request_id) {
  if (!client.is_open()) return false;
  if (!answer.is_allowed()) catch_up_.writer(client, topic, request_id).denied(answer.reason());
  return answer.is_allowed();
}

ROOMWIRE_DECL bool recovery::delays_subscribe(connection& client, std::string_view topic,
                                              json::view recover,
                                              const gate::answer_handler& retry) {
  return delays_recovery(client, topic, read_position(recover), retry);
}

ROOMWIRE_DECL void recovery::on_drained(connection& client) { paced_.resume(client); }

ROOMWIRE_DECL void recovery::on_subscribed(subscription& member, json::view recover) {
  connection& client = member.client();
  const topic& channel = member.topic();
  catch_up_.joined(member);
  std::optional<bookmark> mark = take_bookmark(client, channel.name());
  if (const auto reached = paced_.stop(client, channel.name())) mark = bookmark{*reached};
  if (mark) {
    catch_up_.carry_on(member, mark->position, mark->held.has_value());
  } else if (const auto from = read_position(recover)) {
    catch_up_.recover(client, channel, *from);
  }
}

ROOMWIRE_DECL void recovery::on_published(topic& channel, const envelope& event,
                                          const publish_options& options) {
  const std::string_view name = channel.name();
  if (event.seq == 0) return;
  bool recorded = !options_.records && !is_system_topic(name);
  if (options_.records) parts().turns.guarded([&] { recorded = options_.records(name); });
  if (!recorded) return store_.skip(channel, event.seq);
  const connection* const left_out = parts().connections.find(options.except);
  store_.add(channel, event.seq,
             {std::string{event.event}, event.data,
              left_out == nullptr ? std::string{} : catch_up_.name_of(*left_out)});
}

ROOMWIRE_DECL void recovery::on_missed(subscription& member, const envelope& event) {
  if (event.seq != 0) catch_up_.missed(member, event.seq);
}

ROOMWIRE_DECL void recovery::on_subscription_ended(subscription& member) { catch_up_.left(member); }

ROOMWIRE_DECL void recovery::on_left(connection& client, std::string_view topic) {
  take_bookmark(client, topic);
}

ROOMWIRE_DECL void recovery::on_closed(connection& client) {
  bookmarks_.erase(client.id());
  paced_.forget(client);
}

ROOMWIRE_DECL void recovery::on_report(metrics& out) const {
  store_.report(out);
  catch_up_.report(out);
}

}  // namespace roomwire

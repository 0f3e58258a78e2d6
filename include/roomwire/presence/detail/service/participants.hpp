#pragma once

#include <roomwire/base/detail/completes.hpp>
#include <roomwire/presence/detail/service/client_update.hpp>
#include <roomwire/presence/detail/service/room.hpp>
#include <roomwire/presence/detail/service/user_index.hpp>
#include <roomwire/server/room_service.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire::presence::detail {

struct participant : roomwire::participant {
  /// Valid while it has a `key` or a `channel`.
  detail::room* room = nullptr;
  /// Its member's key, while it is present.
  std::optional<std::string> key;
  detail::subscriber subscriber;
  /// The client's fields, merged, while its subscribe or its write is being checked.
  std::vector<field> pending_fields;
  /// The client has sent fields, and will send them again when it gets a `state`.
  bool has_sent_fields = false;
  /// For itself and its pending fields. Its member is charged by the room.
  memory_charge cost;
};

/// Who is present in each room and who watches it, once that has been allowed.
class participants : public room_service<room, participant, connection_state> {
 public:
  participants(hub_base& hub, std::function<json::text(connection_id)> select,
               const options& chosen)
      : room_service{hub,
                     {.channel_prefix = std::string{channel_prefix},
                      .outlast_channel = true,
                      .max_connections = chosen.max_connections,
                      .max_topics = chosen.max_topics,
                      .max_topics_per_connection = chosen.max_topics_per_connection}},
        shared{hub_api(), std::make_shared<options>(chosen),
               flush_queue{hub_api().clock(), [this] { serve_rooms(true); }}},
        select_{std::move(select)} {
    hub_api().for_each_connection([this](const connection& each) { users.add_unknown(each); });
  }

  using room_service::find_room;
  using room_service::rooms;

  // What `service` calls, during a turn.

  result<void> join(connection& client, std::string_view topic) {
    const result<void> joined = try_join(client, topic);
    note_join(client, topic, joined);
    return joined;
  }

  result<void> snapshot(connection& client, std::string_view topic) {
    ROOMWIRE_TRY(who, participant_for(client, topic));
    const result<void> watching = watch(*who);
    remove_if_unused(*who);
    return watching;
  }

  result<void> update(connection& client, std::string_view topic, json::view fields) {
    const participant* const who = find_participant(client.id(), topic);
    if (who == nullptr || !who->key) return absent;
    ROOMWIRE_CHECK(read_update(fields, *shared.chosen, scratch_fields));
    return who->room->update(*who->key, client, scratch_fields);
  }

  void leave(connection_id id, std::string_view topic) {
    if (connection* const client = hub_api().find_connection(id)) note_join(*client, topic, {});
    participant* const who = find_participant(id, topic);
    if (who == nullptr) return;
    keep_only_watching(*who);
    remove_if_unused(*who);
  }

  void leave_all(connection_id id) {
    if (connection* const client = hub_api().find_connection(id)) end_waiting(*client);
    for_each_participant(id, [this](participant& who) { remove_participant(who); });
  }

  /// May be called outside a turn. A host that never asks has `select` called only for joins.
  std::vector<connection_id> connections_of(std::string_view key) {
    while (const connection* const next = users.take_unknown()) {
      // One that `select` cannot name is nobody's.
      if (next->is_open()) roomwire::detail::completes([&] { identify(*next); });
    }
    return users.connections(key);
  }

  /// Revokes the topic from each of the user's connections.
  void remove(std::string_view topic, std::string_view key) {
    std::vector<connection_id> ids = connections_of(key);
    if (room* const found = find_room(topic)) {
      found->end_grace_period(key);
      for (const connection_id id : found->owners(key)) ids.push_back(id);
    }
    for (const connection_id id : std::set(ids.begin(), ids.end())) {
      if (host().is_open(id)) host().revoke(id, topic);
    }
  }

  void clear() {
    hub_api().for_each_connection([this](connection& each) { end_waiting(each); });
    for_each_participant([this](participant& who) {
      end_presence(who);
      remove_if_unused(who);
    });
    for (auto& [name, each] : rooms()) each.end_grace_periods();
  }

  result<void> apply(std::uint64_t node, std::string_view topic, std::string_view key,
                     const share& theirs) {
    ROOMWIRE_CHECK(hub_api().check_host_topic(topic));
    ROOMWIRE_TRY(opened, room_for(topic));
    return opened->apply(node, key, theirs);
  }

  void flush() {
    // Rooms that are part of the way through a flush may have more changes behind it.
    serve_rooms(false);
    while (room* const next = shared.queue.first(flush_queue::status::scheduled))
      next->flush_soon();
    serve_rooms(false);
  }

  /// Counts a failure by its cause, and tells the host.
  void report(connection_id id, std::string_view topic, const result<void>& outcome) {
    if (outcome) return;
    ++refusals_of(outcome.error().code);
    if (!shared.on_refusal) return;
    after_turn([this, id, name = std::string{topic}, cause = outcome.error()] {
      if (shared.on_refusal) shared.on_refusal(id, name, cause);
    });
  }

  context shared;
  user_index users;

 protected:
  static constexpr error absent{errc::not_member, "not present in the topic"};
  static constexpr error denied{errc::forbidden, "the host's check has denied it"};

  /// The same, and tells the client of a limit on size.
  void report_to_both(connection& client, std::string_view topic, const result<void>& outcome) {
    if (!outcome) hub_api().report_if_oversized(client, topic, outcome.error());
    report(client.id(), topic, outcome);
  }

  std::vector<field> take_pending_fields(participant& who) {
    if (who.pending_fields.empty()) return {};
    hub_api().budget().force(who.cost, who.client->id(), own_cost(who.topic));
    return std::exchange(who.pending_fields, {});
  }

  /// Does nothing until it is present and the host has said whether it may write.
  void apply_pending_fields(participant& who) {
    if (!who.key || who.pending_fields.empty() || who.may_write == permission::pending) return;
    if (who.may_write == permission::unasked) {
      return ask(who, access::write, [this](auto& asker, bool) { apply_pending_fields(asker); });
    }
    const std::vector<field> fields = take_pending_fields(who);
    const bool allowed = who.may_write == permission::granted;
    report_to_both(*who.client, who.topic,
                   allowed ? who.room->update(*who.key, *who.client, fields) : denied);
  }

  // Participants. A call that fails leaves one as it was.

  result<participant*> participant_for(connection& client, std::string_view topic) {
    ROOMWIRE_TRY(who, add_participant(client, topic));
    shared.stats.connections = connection_count();
    if (who->cost.size() > 0) return who;
    const auto charged = hub_api().budget().charge(who->cost, client, topic, own_cost(topic));
    if (charged) return who;
    remove_participant(*who);
    return charged.error();
  }

  /// A participant and its subscription. It may be alone in its room, so that counts too.
  static std::size_t own_cost(std::string_view topic) noexcept {
    return sizeof(participant) + sizeof(room) + 512 + (4 * topic.size());
  }

  result<void> subscribe(participant& who) {
    if (who.channel != nullptr) return {};
    ROOMWIRE_TRY(opened, room_for(who.topic));
    ROOMWIRE_CHECK(join_channel(who));
    who.room = opened;
    opened->add(who.subscriber, *who.channel, *state_of(who.client->id()));
    return {};
  }

  /// From here on it stays a subscriber when it is no longer present.
  result<void> watch(participant& who) {
    ROOMWIRE_CHECK(subscribe(who));
    who.may_watch = permission::granted;
    who.room->send_state(who.subscriber, true);
    return {};
  }

  void keep_only_watching(participant& who) {
    end_presence(who);
    if (who.may_watch != permission::granted) leave_channel(who);
  }

  /// Gives the connection's identity, and files it under that user.
  json::text identify(const connection& client) {
    json::text identity = select_(client.id());
    const auto key = key_of(identity, shared.chosen->key);
    users.set(client, key && *key && check_key(**key) ? *key : std::nullopt);
    return identity;
  }

  field_buffer scratch_fields;

 private:
  // The hub's notices.

  void on_opened(connection& client) override { users.add_unknown(client); }

  void on_identity_changed(connection& client) override {
    const json::text identity = identify(client);
    for_each_participant(client.id(), [&](participant& who) {
      if (!who.key) return;
      report_to_both(client, who.topic, change_identity(who, identity));
      remove_if_unused(who);
    });
  }

  void on_drained(connection& client) override {
    connection_state* const state = state_of(client.id());
    if (state == nullptr || !state->awaits_drain) return;
    if (!hub_api().delivery().would_take(client)) return;
    state->awaits_drain = false;
    for_each_participant(client.id(), [](participant& who) {
      if (who.channel != nullptr && who.subscriber.stage == stage::behind) {
        who.room->resume(who.subscriber);
      }
    });
  }

  void on_channel_left(participant& who) override { who.room->remove(who.subscriber); }

  void on_removed(participant& who) override {
    end_presence(who);
    shared.stats.connections = connection_count();
  }

  [[nodiscard]] bool is_in_use(const participant& who) const override {
    return who.key || !who.pending_fields.empty();
  }

  void on_report(metrics& out) const override {
    shared.stats.report(out);
    out.gauge("presence.heartbeat_too_slow", keeps_quiet_members(*shared.chosen) ? 0 : 1);
  }

  // Members.

  result<void> try_join(connection& client, std::string_view topic) {
    const participant* const known = find_participant(client.id(), topic);
    if (known != nullptr && known->key) return {};
    const json::text identity = identify(client);
    ROOMWIRE_TRY(who, participant_for(client, topic));
    const result<void> joined = begin_presence(*who, identity);
    if (!joined) take_pending_fields(*who);
    apply_pending_fields(*who);
    remove_if_unused(*who);
    return joined;
  }

  /// A subscriber that finds the room full is told, and waits for space. Anything else ends that.
  void note_join(connection& client, std::string_view topic, const result<void>& outcome) {
    const bool is_subscriber = host().is_subscribed(client.id(), topic);
    note_outcome(client, topic, access::subscribe, is_subscriber ? outcome : result<void>{});
  }

  void end_waiting(connection& client) {
    for (const subscription* const each : client.subscriptions()) {
      note_join(client, each->topic().name(), {});
    }
  }

  /// With another key it is another user, who gets what the client could have set for itself.
  result<void> change_identity(participant& who, json::view identity) {
    const options& chosen = *shared.chosen;
    ROOMWIRE_TRY(key, key_of(identity, chosen.key));
    if (key ? key == who.key : who.key->starts_with(anonymous_prefix)) {
      return who.room->join(*who.key, *who.client, identity);
    }
    ROOMWIRE_CHECK(check_identity(identity, chosen));
    if (key) ROOMWIRE_CHECK(check_key(*key));

    std::vector<field> kept = who.room->members().fields_of(*who.key, who.client->number());
    std::erase_if(kept, [&](const field& each) {
      return !is_tab_field(chosen, each.name) &&
             (!may_client_set(chosen, each.name) || identity.find(each.name));
    });
    who.room->leave(*std::exchange(who.key, std::nullopt), *who.client);
    const result<void> joined = begin_presence(who, identity);
    if (joined) return who.room->update(*who.key, *who.client, kept);
    keep_only_watching(who);
    note_join(*who.client, who.topic, joined);
    return joined;
  }

  result<void> begin_presence(participant& who, json::view identity) {
    ROOMWIRE_TRY(key, key_of(identity, shared.chosen->key));
    // Found out early, so that those who wait for space cost the room nothing.
    if (const room* const found = find_room(who.topic)) ROOMWIRE_CHECK(found->check_space(key));
    if (!key) {
      key = std::string{anonymous_prefix} + hub_api().key_prefix(shared.chosen->key_prefix) +
            std::to_string(++anonymous_count_);
    }
    const bool was_subscriber = who.channel != nullptr;
    ROOMWIRE_CHECK(subscribe(who));
    const result<void> joined = who.room->join(*key, *who.client, identity);
    if (joined) {
      who.key = std::move(key);
      // One that has the roster already learns of its own join from the diff.
      if (!was_subscriber || who.has_sent_fields || !who.room->is_large())
        who.room->send_state(who.subscriber, false);
    } else if (!was_subscriber) {
      leave_channel(who);
    }
    return joined;
  }

  void end_presence(participant& who) {
    take_pending_fields(who);
    if (who.key) who.room->leave(*who.key, *who.client);
    who.key.reset();
  }

  // Rooms.

  result<room*> room_for(std::string_view topic) {
    if (room* const found = find_room(topic)) return found;
    // A hub joins its cluster after its services are made, and before it has a connection.
    shared.chosen->key_prefix = hub_api().key_prefix(shared.chosen->key_prefix);
    ROOMWIRE_TRY(made, open_room(topic, shared, topic));
    shared.stats.topics = rooms().size();
    if (!heartbeat_.armed()) arm_heartbeat();
    made->schedule();
    return made;
  }

  void serve_rooms(bool is_paced) {
    shared.queue.begin_turn(is_paced);
    while (room* const next = shared.queue.first(flush_queue::status::ready)) {
      if (shared.queue.is_turn_full()) break;
      shared.queue.count_message(0);  // A room that sends nothing takes time too.
      if (!next->serve()) rooms().erase(rooms().find(next->name()));
    }
    shared.queue.end_turn();
    shared.stats.topics = rooms().size();
    if (rooms().empty()) heartbeat_.cancel();
  }

  void arm_heartbeat() {
    if (shared.chosen->heartbeat > duration::zero()) heartbeat_.arm_after(shared.chosen->heartbeat);
  }

  void send_heartbeats() {
    arm_heartbeat();
    for (auto& [name, each] : rooms()) each.beat();
  }

  std::uint64_t& refusals_of(errc cause) noexcept {
    switch (cause) {
      case errc::too_large:
      case errc::too_deep: return shared.stats.refused_oversized;
      case errc::forbidden: return shared.stats.refused_forbidden;
      case errc::not_member: return shared.stats.refused_absent;
      case errc::limit_reached: return shared.stats.refused_at_cap;
      default: return shared.stats.refused_malformed;
    }
  }

  std::function<json::text(connection_id)> select_;
  timer heartbeat_{hub_api().clock(), [this] { send_heartbeats(); }};
  std::uint64_t anonymous_count_ = 0;
};

}  // namespace roomwire::presence::detail

#pragma once

#include <roomwire/server/participant.hpp>
#include <roomwire/server/room_access.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace roomwire {

/// What a service tells its `room_service` base.
struct room_service_options {
  /// The service's channel of topic T is this and then T. It starts with `__`.
  std::string channel_prefix{};
  /// Whether a connection that unsubscribes from the channel alone stays a participant.
  bool outlast_channel = false;

  /// @{
  /// At each of these the newcomer is refused, with `limit_reached`.
  std::size_t max_connections = 1'000'000;
  std::size_t max_topics = 1'000'000;
  std::size_t max_topics_per_connection = 1024;
  /// @}

  /// Its name in `access_request::service` and in refusals. If empty, the one in `channel_prefix`.
  std::string name{};
};

/// The base of a service that has a `Room` for each topic, as cursors and presence do. It knows who
/// takes part in which topic, asks the host's check, applies the limits, and removes a participant
/// when its connection unsubscribes, is revoked or closes.
///
/// A `Connection` is the service's state for one connection, from its first topic until it closes.
/// All three keep their addresses. Every call is for use during a turn.
template <class Room, std::derived_from<participant> Participant, class Connection = std::monostate>
class room_service : public room_access {
 protected:
  /// Rooms by the name of their topic.
  using room_map = std::map<std::string, Room, std::less<>>;

  /// Declares the channel prefix to the hub. It does not validate `chosen`.
  room_service(hub_base& hub, room_service_options chosen)
      : room_access{hub, chosen.name.empty() ? detail::service_of(chosen.channel_prefix)
                                             : std::string_view{chosen.name}},
        options_{std::move(chosen)} {
    hub_api().add_channel_prefix(options_.channel_prefix);
  }

  /// It has lost its `channel`, for whatever reason.
  virtual void on_channel_left(Participant& /*who*/) {}

  /// It is being removed, and can no longer be found. It has left the channel already.
  virtual void on_removed(Participant& /*who*/) {}

  /// A recheck has taken away its subscription, or its `watch` or `write`, whose permission is now
  /// `denied`. It is then removed if unused. By default it is removed unless it may still watch.
  virtual void on_withdrawn(Participant& who, access what) {
    const bool watches = who.has_passed_watch || who.may_watch == permission::pending;
    if (what != access::write && !watches) remove_participant(who);
  }

  /// Whether it is worth keeping while it has no channel and waits for none.
  [[nodiscard]] virtual bool is_in_use(const Participant& /*who*/) const { return false; }

  // Rooms. The service decides how long each lives, and erases it from `rooms`.

  /// Every room that is open.
  [[nodiscard]] room_map& rooms() noexcept { return rooms_; }

  /// Null if the topic has none.
  [[nodiscard]] Room* find_room(std::string_view name) {
    const auto found = rooms_.find(name);
    return found == rooms_.end() ? nullptr : &found->second;
  }

  /// The topic's room, made from `args` if it has none. Fails at `max_topics`.
  template <class... Args>
  result<Room*> open_room(std::string_view name, Args&&... args) {
    if (Room* const found = find_room(name)) return found;
    if (rooms_.size() >= options_.max_topics) return refuse("the service is at max_topics");
    return &rooms_.try_emplace(std::string{name}, std::forward<Args>(args)...).first->second;
  }

  // Participants.

  /// Null unless the connection takes part in the topic.
  [[nodiscard]] Participant* find_participant(connection_id id, std::string_view name) {
    entry* const known = entry_of(id);
    if (known == nullptr) return nullptr;
    const auto found = known->topics.find(name);
    return found == known->topics.end() ? nullptr : &found->second;
  }

  /// The connection's participant in a topic, made if it has none. Fails at a limit, and as
  /// `check_host_topic` does. Follow it with `ask`, `join_channel` or `remove_if_unused`.
  result<Participant*> add_participant(connection& client, std::string_view name) {
    if (Participant* const found = find_participant(client.id(), name)) return found;
    ROOMWIRE_CHECK(hub_api().check_host_topic(name));
    entry* known = entry_of(client.id());
    const std::size_t count = known == nullptr ? 0 : known->topics.size();
    if (count == 0 && connection_count_ >= options_.max_connections) {
      return refuse("the service is at max_connections");
    }
    if (count >= options_.max_topics_per_connection) {
      return refuse("the connection is at max_topics_per_connection");
    }
    if (known == nullptr)
      known = connections_.emplace(client.id(), std::make_unique<entry>()).get();
    auto& [stored_name, made] = *known->topics.try_emplace(std::string{name}).first;
    if (count == 0) ++connection_count_;
    made.client = &client;
    made.topic = stored_name;
    return &made;
  }

  /// Takes it out of its channel, calls `on_removed`, and destroys it.
  void remove_participant(Participant& who) {
    auto& topics = entry_of(who.client->id())->topics;
    const auto removed = topics.extract(topics.find(who.topic));
    if (topics.empty()) --connection_count_;
    leave_channel(who);
    if (who.write_question != 0) end_refusal(*who.client, who.topic, access::write);
    on_removed(who);
  }

  /// Removes it unless it has a channel, waits for one, or `is_in_use`.
  void remove_if_unused(Participant& who) {
    if (who.channel != nullptr || who.may_watch == permission::pending || is_in_use(who)) return;
    remove_participant(who);
  }

  /// Calls `visit(Participant&)` for each topic of a connection, by name. It may remove that one.
  template <class Visit>
  void for_each_participant(connection_id id, Visit visit) {
    entry* const known = entry_of(id);
    if (known == nullptr) return;
    for (auto next = known->topics.begin(); next != known->topics.end();) visit((next++)->second);
  }

  /// The same for every connection.
  template <class Visit>
  void for_each_participant(Visit visit) {
    connections_.for_each(
        [&](connection_id id, const auto& /*all*/) { for_each_participant(id, visit); });
  }

  /// Null for a connection that has never taken part.
  [[nodiscard]] Connection* state_of(connection_id id) noexcept {
    entry* const known = entry_of(id);
    return known == nullptr ? nullptr : &known->state;
  }

  /// The connections that take part in any topic.
  [[nodiscard]] std::size_t connection_count() const noexcept { return connection_count_; }

  /// Asks the host's check whether it may `watch` or `write`, unless that is pending already. The
  /// answer sets its permission, and goes to `decided(Participant&, bool allowed)` if it still
  /// takes part. That may be at once, and it is then removed if unused. A check that fails is asked
  /// again, and stays pending meanwhile. The client is told of a failure or a denial.
  template <class Decided>
  void ask(Participant& who, access wants, Decided decided) {
    begin_question(who, wants, [decided](participant& asker, bool allowed) {
      decided(static_cast<Participant&>(asker), allowed);
    });
  }

  // Channels.

  /// The name of this service's channel of a topic.
  [[nodiscard]] std::string channel_of(std::string_view name) const {
    return std::string{options_.channel_prefix}.append(name);
  }

  /// The topic, if `channel` is one of this service's.
  [[nodiscard]] std::optional<std::string_view> topic_of(std::string_view channel) const noexcept {
    return detail::topic_of(channel, options_.channel_prefix);
  }

  /// Gives it its `channel`, with no check. Fails at the hub's `max_subscriptions`.
  result<void> join_channel(Participant& who) {
    who.channel = hub_api().subscribe(*who.client, channel_of(who.topic));
    if (who.channel != nullptr) return {};
    return refuse("the connection is at max_subscriptions");
  }

  /// If it has a `channel`, calls `on_channel_left` and unsubscribes. It stays a participant.
  void leave_channel(Participant& who) {
    subscription* const channel = std::exchange(who.channel, nullptr);
    if (channel == nullptr) return;
    on_channel_left(who);
    hub_api().unsubscribe(*channel);
  }

 private:
  struct entry {
    Connection state;
    std::map<std::string, Participant, std::less<>> topics;
  };

  [[nodiscard]] entry* entry_of(connection_id id) noexcept {
    const std::unique_ptr<entry>* const found = connections_.find(id);
    return found == nullptr ? nullptr : found->get();
  }

  static error refuse(const char* message) noexcept { return {errc::limit_reached, message}; }

  [[nodiscard]] Participant* find_by_channel(const connection& client, std::string_view channel) {
    const auto name = topic_of(channel);
    return name ? find_participant(client.id(), *name) : nullptr;
  }

  void end_watching(Participant& who) {
    who.may_watch = permission::unasked;
    who.has_passed_watch = false;
    // The host's `on_close` comes before `on_closed`, and should find the participant gone.
    if (!options_.outlast_channel || !who.client->is_open()) return remove_participant(who);
    remove_if_unused(who);
  }

  [[nodiscard]] participant* participant_of(connection_id id, std::string_view name) final {
    return find_participant(id, name);
  }

  void withdraw_access(participant& who, access what) final {
    on_withdrawn(static_cast<Participant&>(who), what);
  }

  void drop_if_unused(connection_id id, std::string_view name) final {
    if (Participant* const who = find_participant(id, name)) remove_if_unused(*who);
  }

  void on_recheck(connection& client, std::optional<std::string_view> name) final {
    if (!name)
      return for_each_participant(client.id(),
                                  [this](Participant& who) { recheck_participant(who); });
    if (Participant* const who = find_participant(client.id(), *name)) recheck_participant(*who);
  }

  [[nodiscard]] bool rechecks_channel(std::string_view channel) const final {
    return topic_of(channel).has_value();
  }

  void on_subscription_withdrawn(connection& client, std::string_view name) final {
    end_refusal(client, name, access::subscribe);
    if (Participant* const who = find_participant(client.id(), name)) {
      on_withdrawn(*who, access::subscribe);
    }
    drop_if_unused(client.id(), name);
  }

  void on_subscription_ended(subscription& member) final {
    Participant* const who = find_by_channel(member.client(), member.topic().name());
    if (who == nullptr || std::exchange(who->channel, nullptr) == nullptr) return;
    on_channel_left(*who);
    end_watching(*who);
  }

  void on_left(connection& client, std::string_view name) final {
    if (const auto room = topic_of(name)) end_refusal(client, *room, access::watch);
    if (Participant* const who = find_by_channel(client, name)) return end_watching(*who);
    if (Participant* const who = find_participant(client.id(), name)) remove_participant(*who);
  }

  void on_closed(connection& client) final {
    for_each_participant(client.id(), [this](Participant& who) { remove_participant(who); });
    connections_.erase(client.id());
  }

  room_service_options options_;
  room_map rooms_;
  /// By pointer, since a hub may have many connections that never use the service.
  per_connection<std::unique_ptr<entry>> connections_;
  std::size_t connection_count_ = 0;
};

}  // namespace roomwire

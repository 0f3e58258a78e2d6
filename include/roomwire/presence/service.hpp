#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/presence/change.hpp>
#include <roomwire/presence/observer.hpp>
#include <roomwire/presence/options.hpp>
#include <roomwire/presence/service_stats.hpp>
#include <roomwire/server/hub.hpp>
#include <roomwire/server/plugin.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire::presence {

namespace detail {
class core;
}  // namespace detail

/// One member, as `service::list` gives it.
struct listed_member {
  /// As `key_of` gives it: for most users, their id as text.
  std::string key;
  /// The identity and durable fields.
  json::text value;
};

/// Who is in each topic of a hub. By itself it makes subscribers present, answers
/// `presence-snapshot` and `presence-update` frames after the hub's check has allowed `watch` or
/// `write`, and ends it all when a connection unsubscribes, is revoked or closes.
///
///     roomwire::presence::service presence{hub, [](const account& user) {
///       return roomwire::json::object{}.add("id", user.id).add("name", user.name);
///     }, {.transient = {"typing"}, .client_fields = {"typing"}}};
///
/// Once input stops and its queue drains, every client has the right roster, whatever was dropped.
///
/// The calls below act on the host's word, with no check, and one that fails changes nothing. They
/// may be made from any callback, as the hub's may; one that has to wait its turn reports success,
/// and a later refusal goes to `on_refusal`.
class service final : public plugin {
 public:
  /// `select(const User&)` gives the JSON object that others see as the user's identity; nothing
  /// else of a connection is ever sent. Throws `failure` for options that `validate` refuses.
  template <class User, class Select>
  service(hub<User>& host, Select select, presence::options chosen = {})
      : service{chosen, host, [&host, select = std::move(select)](connection_id id) {
                  return json::text{select(std::as_const(*host.user(id)))};
                }} {}
  /// Unsubscribes every connection from the presence channels. It must not run during a turn.
  ROOMWIRE_DECL ~service() override;

  /// Makes a connection present and sends it `state`, unless it is present already. One that is
  /// watching a large roster gets only the diff. If the room is full it fails, and a subscriber of
  /// the topic is told, and joins when there is space unless `leave` is called first.
  result<void> join(connection_id id, std::string_view topic);

  /// Sends a connection `state`, and from then on the changes, without making it present.
  result<void> snapshot(connection_id id, std::string_view topic);

  /// Sets the fields in a JSON object on a present connection's user. Those that change go out.
  result<void> update(connection_id id, std::string_view topic, json::view fields);

  /// Ends a connection's presence in a topic. If it has had a snapshot, it goes on watching.
  void leave(connection_id id, std::string_view topic);

  /// Ends its presence and its watching in every topic.
  void leave(connection_id id);

  /// The members of a topic, in the order they joined. In a cluster, other nodes' are here only
  /// while this hub has a client in the topic; `cluster::node::list` asks them.
  [[nodiscard]] std::vector<listed_member> list(std::string_view topic) const;

  /// The size of `list`, without making it.
  [[nodiscard]] std::size_t count(std::string_view topic) const;

  /// The identity and durable fields of one of `list`. A key is as `key_of` gives it: for most
  /// users, their id as text.
  [[nodiscard]] std::optional<json::text> find(std::string_view topic, std::string_view key) const;

  /// Whether `list` has that key.
  [[nodiscard]] bool contains(std::string_view topic, std::string_view key) const;

  /// A user's open connections to this hub, in a topic or not, oldest first. They are indexed as
  /// they join, and at `hub.identity_changed`; this call gives `select` any that have done neither,
  /// once each.
  [[nodiscard]] std::vector<connection_id> connections(std::string_view key) const;

  /// Takes a user out of a topic, with no grace: the hub's `revoke` for each of their connections,
  /// those that only watch too, on every node of a cluster. They may ask again, and are checked.
  /// Fails for a topic or a key that no member could have.
  result<void> remove(std::string_view topic, std::string_view key);

  /// Sends the changes that are waiting for the end of the window.
  void flush();

  /// Ends the presence of all this hub's users. Subscribers stay, and are told.
  void clear();

  /// `hook` hears each net join, leave and update, other nodes' too, as its diff goes out.
  void on_change(std::function<void(std::string_view topic, const change&)> hook);

  /// `hook` hears the cause of each call or frame that this service refuses. The id names nothing
  /// for a refused `apply`. For the denials and full rooms of all services, see `hub::on_refusal`.
  void on_refusal(std::function<void(connection_id, std::string_view topic, const error&)> hook);

  /// The service's own counters, which go on changing. Copy them to keep a reading.
  [[nodiscard]] const service_stats& stats() const noexcept;

  /// Those that it works with. In a cluster, `key_prefix` becomes the node's.
  [[nodiscard]] const presence::options& options() const noexcept;

  // Several hubs. Each tells the others its shares, and applies the latest that it has of theirs.
  // A `cluster::node` does this for you, so with one leave `apply`, `withdraw` and `drop` alone.

  /// @{
  /// An observer must be removed before it goes. Neither call is for inside an observer's notice.
  void add_observer(observer& added);
  void remove_observer(observer& removed) noexcept;
  /// @}

  /// What this hub holds of a topic's members, in the order they joined.
  [[nodiscard]] std::vector<keyed_share> local_shares(std::string_view topic) const;

  /// What this hub holds of one member, if it has a connection of that user's.
  [[nodiscard]] std::optional<share> local_share(std::string_view topic,
                                                 std::string_view key) const;

  /// What was last applied for another node, if that still holds the member.
  [[nodiscard]] std::optional<share> remote_share(std::uint64_t node, std::string_view topic,
                                                  std::string_view key) const;

  /// Replaces what another node holds of a member. The limits apply as they do to local members.
  result<void> apply(std::uint64_t node, std::string_view topic, std::string_view key,
                     const share& theirs);

  /// Ends another node's hold on one member.
  void withdraw(std::uint64_t node, std::string_view topic, std::string_view key);

  /// The same for all its members in a topic. Clients see nothing of those applied again before
  /// the flush, so this is also how to replace a node's members.
  void drop(std::uint64_t node, std::string_view topic);

  /// The same in every topic.
  void drop(std::uint64_t node);

  /// `remove` for this hub alone: its observers are not told `on_removal`.
  void remove_local(std::string_view topic, std::string_view key);

 private:
  using selector = std::function<json::text(connection_id)>;

  service(const presence::options& chosen, hub_base& host, selector select);

  ROOMWIRE_DECL void on_closed(connection& client) override;

  template <class Call, class... Args>
  result<void> for_client(Call call, connection_id id, std::string_view topic, const Args&... args);

  std::unique_ptr<detail::core> core_;
};

}  // namespace roomwire::presence

#ifndef ROOMWIRE_SEPARATE_COMPILATION
#include <roomwire/presence/detail/service/service.ipp>
#endif

#pragma once

#include <roomwire/server/hub_base.hpp>

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire {

/// The user value of a hub whose host has none.
struct no_user {};

/// The server end of the protocol, over the host's own sockets. It does no I/O: the host reports
/// what happens (`opened`, `received`, `drained`, `closed`, `advance`), and the hub answers through
/// each connection's transport. Each connection carries a `User` of the host's own type.
///
///     roomwire::hub<account> hub{roomwire::seed{std::random_device{}}};
///     hub.authorise([](const roomwire::access_request& asked, const account& user) {
///       return user.may_enter(asked.topic);
///     });
///
/// `hub_base` has the rest of the calls, and the rules on threads, re-entrancy and exceptions.
/// Set callbacks before the first connection opens, and not from inside one.
template <class User = no_user>
class hub final : public hub_base {
 public:
  /// The host's value for each connection, for code that is generic over hubs.
  using user_type = User;

  /// Throws `failure` for options that `validate` refuses.
  explicit hub(const seed& key, const hub_options& options = {}) : hub_base{key, options} {
    hooks().forgotten = [this](connection_id id) { users_.erase(id); };
  }

  /// Adopts an open socket and sends it `welcome`. The transport must stay where it is until the
  /// host calls `closed` or the hub calls its `close`, as it does, with 1011, if this throws.
  connection_id opened(transport_ref socket, User user = {}) {
    return open(socket, [&](connection_id id) { users_.emplace(id, std::move(user)); });
  }

  /// The same for an adapter, which needs the id even if a callback throws: it is stored first.
  void opened(transport_ref socket, User user, connection_id& id) {
    open(socket, [&](connection_id made) { users_.emplace(id = made, std::move(user)); });
  }

  /// @{
  /// The connection's value, until its `on_close` has returned; then null.
  [[nodiscard]] User* user(connection_id id) noexcept { return users_.find(id); }
  [[nodiscard]] const User* user(connection_id id) const noexcept { return users_.find(id); }
  /// @}

  /// Sets the one check behind subscribes, snapshots, history and writes; without it, or with an
  /// empty one, all is allowed. It has no side effects. If it throws, the answer is
  /// `verdict::failed()`.
  void authorise(std::function<verdict(const access_request&, const User&)> check) {
    if (!check) return set_check({});
    set_check([this, decide = std::move(check)](const access_request& asked) {
      const User* const who = user(asked.client);
      return who == nullptr ? verdict::deny() : decide(asked, *who);
    });
  }

  /// Once for each connection, after `welcome` and before `on_close`.
  void on_open(std::function<void(connection_id, User&)> hook) {
    hooks().opened = with_user(std::move(hook));
  }

  /// For each message that neither the hub nor a plug-in took.
  void on_message(std::function<void(connection_id, User&, const client_message&)> hook) {
    hooks().message = with_user(std::move(hook));
  }

  /// After a connection has joined a topic, at its own or the host's request.
  void on_subscribe(std::function<void(connection_id, User&, std::string_view topic)> hook) {
    hooks().subscribed = with_user(std::move(hook));
  }

  /// After a connection has unsubscribed, or been revoked or denied at a recheck. A close lists its
  /// topics in `close_info`.
  void on_unsubscribe(std::function<void(connection_id, User&, std::string_view topic)> hook) {
    hooks().unsubscribed = with_user(std::move(hook));
  }

  /// For each denial or failure of the check, each invalid name in a subscribe, and each request
  /// that finds a room full, though not for the retries of that. `refusal::cause` says which.
  void on_refusal(std::function<void(connection_id, User&, const refusal&)> hook) {
    set_refusal_hook(with_user(std::move(hook)));
  }

  /// For each limit that has no other way to be heard of, such as a move that is too large or an
  /// event dropped over `max_backpressure`: at most once a second for one limit and connection.
  void on_limit(std::function<void(connection_id, User&, const limit_notice&)> hook) {
    set_limit_hook(with_user(std::move(hook)));
  }

  /// When a connection's queue has shrunk, after the plug-ins have sent what was pending.
  void on_drain(std::function<void(connection_id, User&)> hook) {
    hooks().drained = with_user(std::move(hook));
  }

  /// Once for each connection, after it has left its topics.
  void on_close(std::function<void(connection_id, User&, const close_info&)> hook) {
    hooks().closed = with_user(std::move(hook));
  }

  /// Calls `visit(connection_id, User&)` for each subscriber, in no particular order, and in time
  /// that depends on this topic alone. Those that leave meanwhile are skipped, and those that join
  /// are not visited. An exception ends the walk.
  template <class Visit>
  void for_each_subscriber(std::string_view topic, Visit visit) {
    walk_subscribers(topic, [&](connection_id id) { visit(id, *user(id)); });
  }

  /// The same, for every open connection.
  template <class Visit>
  void for_each_connection(Visit visit) {
    walk_connections([&](connection_id id) { visit(id, *user(id)); });
  }

  /// Sends an event with no seq to each connection for which `filter(const User&)` holds,
  /// uncompressed by default, and gives how many those were. They share one copy of it.
  template <class Filter>
  result<std::size_t> send_to(Filter filter, std::string_view topic, std::string_view event,
                              json::view data = {}, const send_options& options = {}) {
    ROOMWIRE_CHECK(check_event(topic, event, data));
    std::vector<connection_id> ids;
    for_each_connection([&](connection_id id, const User& who) {
      if (filter(who)) ids.push_back(id);
    });
    const std::size_t matched = ids.size();
    send_to_each(std::move(ids), {topic, event, data}, options.compress.value_or(false));
    return matched;
  }

 private:
  template <class... Args>
  auto with_user(std::function<void(connection_id, User&, Args...)> hook) {
    return [this, hook = std::move(hook)](connection_id id, Args... args) {
      if (User* const who = user(id); who != nullptr && hook) hook(id, *who, args...);
    };
  }

  per_connection<User> users_;
};

}  // namespace roomwire

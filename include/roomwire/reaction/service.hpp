#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/json/build.hpp>
#include <roomwire/reaction/event.hpp>
#include <roomwire/reaction/observer.hpp>
#include <roomwire/reaction/options.hpp>
#include <roomwire/reaction/service_stats.hpp>
#include <roomwire/server/hub.hpp>
#include <roomwire/server/plugin.hpp>

#include <functional>
#include <memory>
#include <string_view>
#include <utility>

namespace roomwire::reaction {

namespace detail {
class core;
}  // namespace detail

/// Passes a client's reactions, such as an emoji or a click, to the other subscribers of its room,
/// and keeps none. It answers `game` frames by itself, after the hub's check has allowed `write`.
///
///     roomwire::reaction::service reactions{hub, [](const account& user) {
///       return roomwire::json::object{}.add("id", user.id);
///     }};
///
/// Make it before the hub's first connection opens. Its calls may be made from any callback, as the
/// hub's may; one that has to wait its turn reports success.
class service final : public plugin {
 public:
  /// `select(const User&)` gives the JSON that receivers get as `from`, or `null` to leave senders
  /// unnamed. It is called for each reaction. Throws `failure` for options that `validate` refuses.
  template <class User, class Select>
  service(hub<User>& host, Select select, options chosen = {})
      : service{std::move(chosen), host, [&host, select = std::move(select)](connection_id id) {
                  return json::text{select(std::as_const(*host.user(id)))};
                }} {}

  /// Reactions that wait for a flush are not sent. It must not run during a turn.
  ROOMWIRE_DECL ~service() override;

  /// Names the room for a connection's frames that name none, until it leaves that room. Only a
  /// client of another implementation that is in several rooms needs this. The check is still
  /// asked. Fails with `not_member` unless the connection is subscribed to `topic`.
  result<void> set_default_room(connection_id id, std::string_view topic);

  /// Sends a reaction of no connection here, such as another hub's, to this hub's subscribers of
  /// `topic`. Observers are not told. Fails for one that cannot go on the wire or is over 128 KiB,
  /// and with `limit_reached` if the room's next flush is full.
  result<void> deliver(std::string_view topic, const event& sent);

  /// @{
  /// An observer must be removed before it goes. Neither call is for inside an observer's notice.
  void add_observer(observer& added);
  void remove_observer(observer& removed) noexcept;
  /// @}

  /// The service's own counters, which go on changing. Copy them to keep a reading.
  [[nodiscard]] const service_stats& stats() const noexcept;

 private:
  service(options chosen, hub_base& host, std::function<json::text(connection_id)> select);

  std::unique_ptr<detail::core> core_;
};

}  // namespace roomwire::reaction

#ifndef ROOMWIRE_SEPARATE_COMPILATION
#include <roomwire/reaction/detail/service.ipp>
#endif

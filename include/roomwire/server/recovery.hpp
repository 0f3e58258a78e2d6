#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/server/detail/catch_up.hpp>
#include <roomwire/server/detail/paced_replays.hpp>
#include <roomwire/server/detail/replay_store.hpp>
#include <roomwire/server/plugin.hpp>
#include <roomwire/server/recovery_options.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace roomwire {

/// Keeps recent events, and answers `recover`, `resume` and `replay` from them. A client that comes
/// back gets each event that it missed, in order, or is told `truncated` or `rehydrate`. So is one
/// that misses a live event. History passes the host's check as `access::subscribe`.
/// Events that do not fit the client's queue are sent as it drains, and its subscribe waits.
///
/// Make it before the first publish, and before plug-ins whose answers to a subscribe should
/// follow the gap-fill.
class recovery final : public plugin {
 public:
  /// Throws `failure` for options that `validate` refuses.
  explicit recovery(hub_base& hub, recovery_options options = {});

  /// The seq of the topic's latest event, for a page that will ask to `replay` from there.
  [[nodiscard]] std::uint64_t latest_seq(std::string_view topic) const;

  /// Discards a topic's history. Clients that needed it are told `truncated`.
  void forget(std::string_view topic);

 private:
  /// A client's place between its `resume` and its subscribe, in which events may be published.
  struct bookmark {
    detail::stream_position position;
    /// Set once the `resume` has been answered for this topic.
    std::optional<topic_hold> held{};
  };
  using bookmarks = std::map<std::string, bookmark, std::less<>>;

  /// Longer than any session id, and so bounds what each bookmark keeps.
  static constexpr std::size_t max_session_size = 64;

  [[nodiscard]] ROOMWIRE_DECL bool owns_frame(std::string_view type) const override;
  ROOMWIRE_DECL bool on_frame(connection& client, std::string_view type,
                              const json::fields& frame) override;
  bool on_replay(connection& client, const json::fields& frame);
  bool on_resume(connection& client, const json::fields& frame);
  bool place_bookmark(connection& client, const std::string& topic,
                      const detail::stream_position& from);
  void replay(connection& client, const std::string& topic, std::optional<std::uint64_t> since,
              const json::text& request_id, const verdict& answer);
  void resume(connection& client, const std::string& topic, const detail::stream_position& from,
              const verdict& answer, const std::function<void()>& answered);
  bool delays_recovery(connection& client, std::string_view topic,
                       std::optional<detail::stream_position> from,
                       const gate::answer_handler& retry);
  std::optional<bookmark> take_bookmark(const connection& client, std::string_view topic);

  static std::optional<detail::stream_position> read_position(json::view recover);

  bool is_nameable(connection& client, std::string_view topic, json::view request_id = {});

  bool is_granted(connection& client, std::string_view topic, const verdict& answer,
                  json::view request_id = {});

  ROOMWIRE_DECL bool delays_subscribe(connection& client, std::string_view topic,
                                      json::view recover,
                                      const gate::answer_handler& retry) override;
  ROOMWIRE_DECL void on_drained(connection& client) override;
  ROOMWIRE_DECL void on_subscribed(subscription& member, json::view recover) override;
  ROOMWIRE_DECL void on_published(topic& channel, const envelope& event,
                                  const publish_options& options) override;
  ROOMWIRE_DECL void on_missed(subscription& member, const envelope& event) override;
  ROOMWIRE_DECL void on_subscription_ended(subscription& member) override;
  ROOMWIRE_DECL void on_left(connection& client, std::string_view topic) override;
  ROOMWIRE_DECL void on_closed(connection& client) override;
  ROOMWIRE_DECL void on_report(metrics& out) const override;

  recovery_options options_;
  detail::replay_store store_{parts().topics, options_};
  detail::catch_up catch_up_{parts(), options_, store_};
  detail::paced_replays paced_{parts(), store_, catch_up_, static_cast<plugin*>(this)};
  per_connection<bookmarks> bookmarks_;
};

}  // namespace roomwire

#ifndef ROOMWIRE_SEPARATE_COMPILATION
#include <roomwire/server/detail/recovery.ipp>
#endif

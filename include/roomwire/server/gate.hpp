#pragma once

#include <roomwire/base/detail/completes.hpp>
#include <roomwire/base/turn_queue.hpp>
#include <roomwire/server/access.hpp>
#include <roomwire/server/connection.hpp>
#include <roomwire/server/detail/refusal_table.hpp>
#include <roomwire/server/options.hpp>
#include <roomwire/server/stats.hpp>
#include <roomwire/server/topic_table.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire {

/// Puts questions to the host's authorisation check, and keeps those that it answers later.
class gate {
 public:
  /// Is given the outcome of a check, during a turn.
  using answer_handler = std::function<void(const verdict&)>;

  /// The `access_request::service` of a plug-in that has no name.
  static constexpr std::string_view unnamed_service = "plugin";

  /// During a turn: asks whether `client` may do this. `done` is called once, in this turn or a
  /// later one, unless `owner` (the plug-in) goes first; the connection still exists then. A close,
  /// unsubscribe or revoke meanwhile makes the answer a denial. The parentheses keep out the macro
  /// `check` of Unreal and Apple.
  void(check)(const connection& client, std::string_view topic, access wants, const void* owner,
              answer_handler done, std::string_view service = unnamed_service);

  /// Whether such a check is waiting for its answer.
  [[nodiscard]] bool is_pending(connection_id client, std::string_view topic, access wants) const;

  /// @cond
  // For the hub itself: these are not for users, and may change.

  gate(const hub_options& options, const topic_table& topics, detail::refusal_table& refusals,
       turn_queue& turns, hub_stats& stats) noexcept
      : options_{&options},
        topics_{&topics},
        refusals_{&refusals},
        turns_{&turns},
        stats_{&stats} {}

  /// Says whether a check of this topic is meant.
  using topic_filter = std::function<bool(std::string_view)>;

  void set_check(std::function<verdict(const access_request&)> host_check);

  /// Asks again about something that has been decided. `done` gets an approval or a denial, and is
  /// not called if the check is cancelled or a later recheck takes its place. A failure is retried;
  /// one that cannot be kept for that is a denial.
  void recheck(connection& client, const request_name& asked, const void* owner,
               answer_handler done);

  /// Drops the rechecks that wait, and has the other checks asked again when they are answered,
  /// since the host may have read what has now changed. Gives the topics that are on `hold`.
  std::vector<std::string> begin_recheck(connection_id client, const topic_filter& matches);

  /// Makes a subscribe wait as for a check, which `owner` answers itself.
  ticket hold(const connection& client, std::string_view topic, const void* owner,
              answer_handler done);

  /// Gives this answer to all that are on `hold` for a topic.
  void end_holds(connection_id client, std::string_view topic, const verdict& answer);

  /// For a check that is waiting: whether its answer can now only be a denial.
  [[nodiscard]] bool is_revoked(const ticket& asked) const;

  void resolve(const ticket& asked, const verdict& answer);

  /// Makes sure of a denial even if an approval is already waiting for its turn.
  void revoke(connection_id client, const topic_filter& matches);

  void cancel(connection_id client, const topic_filter& matches);

  void forget(const void* owner);
  /// @endcond

 private:
  enum class kind : std::uint8_t { first, recheck, hold };

  struct pending {
    std::string topic;
    std::string service;
    access wants{};
    kind is = kind::first;
    const void* owner = nullptr;
    answer_handler done;
    bool revoked = false;
    bool is_outdated = false;
  };
  /// By ticket number, and so in the order they were asked.
  using checks = std::map<std::uint64_t, pending>;

  void start(connection_id client, pending asked);
  verdict ask(const access_request& request, kind is);
  [[nodiscard]] request_name name_of(const pending& asked) const noexcept;
  void finish(connection_id client, const pending& asked, const verdict& answer);

  /// Takes one check out of its connection's list; nothing if it has ended.
  checks::node_type take(const ticket& asked);

  /// Takes all of a connection's checks that match.
  std::vector<pending> take_if(connection_id client,
                               const std::function<bool(const pending&)>& matches);

  std::function<verdict(const access_request&)> authorise_;
  per_connection<checks> waiting_;
  std::uint64_t tickets_ = 0;
  const hub_options* options_;
  const topic_table* topics_;
  detail::refusal_table* refusals_;
  turn_queue* turns_;
  hub_stats* stats_;
};

}  // namespace roomwire

#ifndef ROOMWIRE_SEPARATE_COMPILATION
#include <roomwire/server/detail/gate.ipp>
#endif

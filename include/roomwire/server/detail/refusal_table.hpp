#pragma once

#include <roomwire/base/scheduler.hpp>
#include <roomwire/base/seed.hpp>
#include <roomwire/base/turn_queue.hpp>
#include <roomwire/server/delivery.hpp>
#include <roomwire/server/memory_budget.hpp>
#include <roomwire/wire/refusal.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace roomwire::detail {

/// The requests that each connection has been refused. It tells the client of each change, and has
/// a request made again: with growing waits if it failed or found a room full, and at
/// `hub::recheck` in any case. For use during a turn.
class refusal_table {
 public:
  /// Makes a refused request again.
  struct retry {
    /// The plug-in that `run` refers to.
    const void* owner = nullptr;
    /// Called at most once. It should `set` or `end` the refusal.
    std::function<void()> run{};
    /// The bytes that `run` holds, beside a copy of the topic.
    std::size_t size = 0;
  };

  refusal_table(const seed& source, const hub_options& options, delivery& out,
                memory_budget& budget, scheduler& clock, turn_queue& turns,
                hub_stats& stats) noexcept
      : random_{source.derive("retries")},
        options_{&options},
        delivery_{&out},
        budget_{&budget},
        clock_{&clock},
        turns_{&turns},
        stats_{&stats} {}

  /// Remembers a refusal, in place of any earlier one of that request, until it is ended or the
  /// client unsubscribes. False if that would pass `max_refusals` or the memory budget.
  bool set(connection& client, const refusal& refused, retry again);

  /// The same for a recheck that failed. The client has lost nothing, and is not told.
  bool retry_recheck(connection& client, const request_name& asked, retry again);

  /// Does nothing if the request has no refusal.
  void end(connection& client, const request_name& asked);

  /// Why the request is refused at present; nothing if it is not.
  [[nodiscard]] std::optional<refusal_cause> cause_of(connection_id client,
                                                      const request_name& asked) const;

  /// Tells the host's `on_refusal`, when the turn has ended. The gate does so for the check.
  void tell_host(connection_id client, const refusal& refused);

  /// Whether any service's check of this has failed, and will be asked again.
  [[nodiscard]] bool is_retried(connection_id client, std::string_view topic, access wants) const;

  /// Keeps a topic's refusals, but tries none of them again. It may be called in any turn.
  void stop_retries(connection_id client, std::string_view topic);

  /// Ends a topic's refusals, and says whether it had any.
  bool end_all(connection& client, std::string_view topic, bool keeps_subscribe);

  /// Drops the rechecks that wait, and gives a task that retries the other refusals of this moment.
  [[nodiscard]] std::function<void()> begin_recheck(connection_id client,
                                                    std::optional<std::string_view> topic);

  /// After a `hello`: sends the refusals that came before it.
  void tell_client(connection& client);

  void erase(connection_id client) noexcept { all_.erase(client); }
  void forget(const void* owner);

  std::function<void(connection_id, const refusal&)> host_hook;

 private:
  /// Topic, service, wants, and whether it is a recheck.
  using key = std::tuple<std::string, std::string, access, bool>;
  using key_view = std::tuple<std::string_view, std::string_view, access, bool>;

  struct entry {
    refusal_cause cause = refusal_cause::denied;
    std::string reason;
    bool is_told = false;
    unsigned waits = 0;
    retry again;
    std::optional<timer> next_try;
    memory_charge cost;
  };
  using entries = std::map<key, entry, std::less<>>;

  static key_view key_of(const request_name& asked, bool is_recheck = false) noexcept {
    return {asked.topic, asked.service, asked.wants, is_recheck};
  }

  [[nodiscard]] entries* entries_of(connection_id client) const noexcept;
  /// Calls `visit(entries&, entries::iterator)` for each entry of a topic, or of every topic. It
  /// may erase that one.
  template <class Visit>
  void for_each_entry(connection_id client, std::optional<std::string_view> topic,
                      Visit visit) const;
  bool keep(connection& client, const refusal& refused, bool is_recheck, retry again);
  void schedule(entry& kept);
  static void run(entry& kept);
  void tell(connection& client, entries::value_type& refused);
  void remove(connection& client, entries& list, entries::iterator at);

  /// By pointer, since most connections have none.
  per_connection<std::unique_ptr<entries>> all_;
  random_stream random_;
  const hub_options* options_;
  delivery* delivery_;
  memory_budget* budget_;
  scheduler* clock_;
  turn_queue* turns_;
  hub_stats* stats_;
};

}  // namespace roomwire::detail

#ifndef ROOMWIRE_SEPARATE_COMPILATION
#include <roomwire/server/detail/refusal_table.ipp>
#endif

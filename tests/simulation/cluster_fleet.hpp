#pragma once

#include <roomwire/cluster/node.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "simulation/dice.hpp"
#include "simulation/fault.hpp"
#include "support/virtual_backplane.hpp"

namespace simulation {

using std::chrono::milliseconds;

/// The defaults, thirty times as fast.
inline constexpr roomwire::cluster::options brisk{.heartbeat = milliseconds{100},
                                                  .expiry = milliseconds{400},
                                                  .retry = milliseconds{8},
                                                  .linger = milliseconds{300}};

/// From 2 to 20 servers on one backplane, and all that can go wrong with them. A `Server` has a
/// `hub`. Each has a clock of its own, which may be years from the others'.
template <class Server>
class fleet {
 public:
  struct site {
    site(support::virtual_broker& broker, roomwire::duration ahead) : link{broker}, skew{ahead} {}

    [[nodiscard]] std::optional<roomwire::time_point> next_deadline() const {
      const auto due = server->hub.next_deadline();
      return due ? std::optional{*due - skew} : std::nullopt;
    }
    void advance(roomwire::time_point now) { server->hub.advance(now + skew); }

    support::virtual_backplane link;
    roomwire::duration skew;
    /// In a partition, messages cross between sides only one way, or not at all.
    int side = 0;
    std::unique_ptr<Server> server;
    std::optional<roomwire::cluster::node> node;
  };

  /// `start(site&, now)` gives a site its server and node. `lose(site&)` comes before they go.
  fleet(std::uint64_t seed, std::function<void(site&, roomwire::time_point)> start,
        std::function<void(site&)> lose)
      : dice_{seed}, start_{std::move(start)}, lose_{std::move(lose)} {
    broker.route = [this](const auto& each) { return route(each); };
    sites.resize(dice_.one_in(8) ? 2 + dice_.below(19) : 2 + dice_.below(3));
    for (auto& each : sites) restart(each);
  }
  fleet(const fleet&) = delete;
  fleet& operator=(const fleet&) = delete;
  ~fleet() { broker.route = {}; }

  site& any() { return *sites[dice_.below(sites.size())]; }

  void pass(roomwire::duration time) {
    trace("-- until ", (broker.now + time).time_since_epoch() / milliseconds{1}, " ms");
    run_until(broker, broker.now + time, [this](auto visit) {
      for (const auto& each : sites) visit(*each);
    });
  }

  /// Mostly a moment, and now and then long enough for a silent node to expire.
  void pass_some_time() {
    pass(milliseconds{dice_.one_in(12) ? dice_.pick({150, 350, 600}) : dice_.pick({0, 1, 7, 20})});
  }

  void cause_trouble() {
    switch (dice_.between(0, 7)) {
      case 0: loss_odds_ = dice_.pick<std::size_t>({0, 2, 5, 20}); break;
      case 1:
        max_delay_ms_ = dice_.pick({0, 3, 30, 120});
        broker.subscribe_delay = milliseconds{dice_.between(0, max_delay_ms_)};
        break;
      case 2: return partition();
      case 3: return set_link(any(), dice_.one_in(2));
      case 4: return set_all_links(dice_.one_in(2));
      case 5: return replace(true);
      case 6: return replace(false);
      default: return heal();
    }
    trace("the backplane loses 1 in ", loss_odds_, " and takes up to ", max_delay_ms_, " ms");
  }

  void heal() {
    trace("the backplane heals");
    loss_odds_ = 0;
    max_delay_ms_ = 0;
    broker.subscribe_delay = {};
    for (const auto& each : sites) each->side = 0;
    set_all_links(true);
  }

  /// Calls `act` for each step, with trouble and time between the steps, and then heals.
  template <class Act>
  void run_troubled(int steps, dice& rolls, Act act) {
    for (; steps > 0; --steps) {
      act();
      if (rolls.one_in(8)) cause_trouble();
      if (rolls.one_in(2)) pass_some_time();
    }
    heal();
  }

  /// After `heal`: for the slowest message to arrive, its sender to expire, and one more beat.
  static constexpr auto recovery_time = milliseconds{120} + brisk.expiry + brisk.heartbeat;

  /// Nobody is connected and time has passed, so each node hears only its inbox and commands.
  void expect_idle() const {
    for (const auto& each : sites) {
      const roomwire::cluster::node_stats& stats = each->node->stats();
      expect(stats.channels + stats.kept_bytes == 0 && each->link.channels.size() == 2, "node ",
             each->link.number, " still holds a channel or an event");
      expect(stats.malformed + stats.unknown_version + stats.refused == 0, "node ",
             each->link.number, " refused what another sent");
    }
  }

  support::virtual_broker broker;
  std::vector<std::unique_ptr<site>> sites;

 private:
  void restart(std::unique_ptr<site>& place) {
    place = std::make_unique<site>(broker, std::chrono::hours{dice_.pick({0, 1, 50'000})});
    start_(*place, broker.now + place->skew);
  }

  void replace(bool is_crash) {
    std::unique_ptr<site>& place = sites[dice_.below(sites.size())];
    trace("node ", place->link.number, is_crash ? " crashes" : " shuts down");
    lose_(*place);
    if (is_crash) place->link.set_linked(false);
    place->node.reset();
    restart(place);
  }

  void partition() {
    is_one_way_ = dice_.one_in(2);
    for (const auto& each : sites) {
      each->side = dice_.between(0, 1);
      trace("node ", each->link.number, " is on side ", each->side, is_one_way_ ? ", one way" : "");
    }
  }

  static void set_link(site& which, bool is_linked) {
    trace("node ", which.link.number, is_linked ? " is linked" : " is unlinked");
    which.link.set_linked(is_linked);
  }

  void set_all_links(bool is_linked) {
    for (const auto& each : sites) set_link(*each, is_linked);
  }

  [[nodiscard]] int side_of(const support::virtual_backplane* link) const {
    for (const auto& each : sites) {
      if (each && &each->link == link) return each->side;
    }
    return 0;
  }

  std::optional<roomwire::duration> route(const support::virtual_broker::delivery& each) {
    const int crossing = side_of(each.to) - side_of(each.from);
    if (crossing > 0 || (crossing < 0 && !is_one_way_) || dice_.one_in(loss_odds_)) return {};
    return milliseconds{dice_.between(0, max_delay_ms_)};
  }

  dice dice_;
  std::function<void(site&, roomwire::time_point)> start_;
  std::function<void(site&)> lose_;
  std::size_t loss_odds_ = 0;
  int max_delay_ms_ = 0;
  bool is_one_way_ = false;
};

}  // namespace simulation

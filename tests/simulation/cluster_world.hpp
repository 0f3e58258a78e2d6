#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "simulation/cluster_fleet.hpp"
#include "simulation/convergence.hpp"

namespace simulation {

/// A crowd that moves cursors and sets fields on a fleet of nodes.
class cluster_world {
 public:
  explicit cluster_world(std::uint64_t seed) : seed_{seed}, dice_{~seed} {
    story_.actors += nodes_.sites.size();
    story_.steps += 8 * static_cast<int>(nodes_.sites.size());
    everyone_.emplace(story_, dice_.next(), [this]() -> node& { return *nodes_.any().server; });
  }

  void run() {
    const auto trouble_odds = dice_.pick<std::size_t>({4, 10, 30});
    for (int left = story_.steps; left > 0; --left) {
      everyone_->step();
      if (dice_.one_in(trouble_odds)) nodes_.cause_trouble();
      if (dice_.one_in(2)) nodes_.any().server->answer_one();
      if (dice_.one_in(3)) nodes_.pass_some_time();
      if (is_tracing) everyone_->read();
      if (left > 1 && !dice_.one_in(60)) continue;
      settle();
      check();
    }
    everyone_->leave();
    settle();
    nodes_.expect_idle();
    for (const auto& each : nodes_.sites) expect_empty(*each->server);
  }

 private:
  using site = fleet<node>::site;

  /// A hub's caps are its own, so under a low one nodes rightly differ.
  static plan without_caps(std::uint64_t seed) {
    plan story{seed};
    while (story.is_capped) story = plan{++seed};
    return story;
  }

  void start(site& place, roomwire::time_point now) {
    place.server = std::make_unique<node>(story_, seed_, place.link.number + 1, now);
    node& made = *place.server;
    place.node.emplace(made.hub, place.link,
                       roomwire::cluster::services{&made.cursors, &made.presence}, brisk);
  }

  void settle() {
    trace("-- input stops");
    everyone_->calm_down();
    nodes_.heal();
    for (const auto& each : nodes_.sites) {
      while (each->server->answer_one()) {
      }
    }
    nodes_.pass(fleet<node>::recovery_time + story_.settling_time());
    everyone_->drain();
  }

  void check() {
    for (const auto& each : nodes_.sites) expect_converged(story_, *each->server, *everyone_);
    for (const std::string& topic : story_.topics) {
      expect_same("__cursor:" + topic, [&](node& server, auto& view) {
        for (const auto& each : server.cursors.list(topic))
          view[each.key]["user"] = each.user.str();
      });
      expect_same("__presence:" + topic, [&](node& server, auto& view) {
        for (const auto& each : server.presence.list(topic)) {
          view[each.key] = fields_of(std::string{each.value.str()});
        }
      });
    }
    trace("-- all have converged");
  }

  /// All nodes with a client on `channel` have the same keys and values.
  template <class Read>
  void expect_same(const std::string& channel, Read read) {
    std::optional<std::map<std::string, field_map>> first;
    for (const auto& each : nodes_.sites) {
      if (each->server->hub.subscriber_count(channel) == 0) continue;
      std::map<std::string, field_map> view;
      read(*each->server, view);
      expect(first.value_or(view) == view, "node ", each->link.number, " differs on ", channel);
      first = view;
    }
  }

  std::uint64_t seed_;
  dice dice_;
  plan story_ = without_caps(seed_);
  fleet<node> nodes_{dice_.next(),
                     [this](site& place, roomwire::time_point now) { start(place, now); },
                     [this](site& place) { everyone_->lose(*place.server); }};
  std::optional<crowd> everyone_;
};

}  // namespace simulation

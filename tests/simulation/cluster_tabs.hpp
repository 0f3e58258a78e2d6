#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "simulation/cluster_fleet.hpp"
#include "support/peer.hpp"

namespace simulation {

/// Users whose tabs open, close, turn pages and are renamed, on any node. A node that then asks for
/// the members, with or without a client, must get exactly the open tabs, and the others' names.
class roaming_tabs {
 public:
  explicit roaming_tabs(std::uint64_t seed) : dice_{~seed} {}

  void run() {
    nodes_.run_troubled(80, dice_, [this] { act(); });
    nodes_.pass(fleet<server>::recovery_time);
    std::optional<names> first;
    for (const auto& each : nodes_.sites) {
      const names seen = expect_open_tabs(*each);
      expect(first.value_or(seen) == seen, "node ", each->link.number, " has other names");
      first = seen;
    }
  }

 private:
  struct account {
    std::size_t id = 0;
    int name = 0;
  };

  struct tab : support::peer {
    using peer::peer;

    std::string page;
  };

  struct server {
    explicit server(std::uint64_t number) : hub{roomwire::seed{number}} {}

    roomwire::hub<account> hub;
    roomwire::presence::service members{
        hub,
        [](const account& it) {
          return roomwire::json::object{}.add("id", it.id).add("name", it.name);
        },
        {.heartbeat = {}, .tab_fields = {"page"}}};
    std::map<std::size_t, tab> tabs;
  };

  using site = fleet<server>::site;
  using names = std::map<std::string, std::string>;
  using pages = std::map<std::string, std::multiset<std::string>>;

  static void start(site& place, roomwire::time_point now) {
    place.server = std::make_unique<server>(place.link.number + 1);
    place.server->hub.advance(now);
    place.node.emplace(place.server->hub, place.link,
                       roomwire::cluster::services{.presence = &place.server->members}, brisk);
  }

  void act() {
    server& at = *nodes_.any().server;
    const std::size_t number = dice_.below(4);
    if (dice_.one_in(3)) {
      at.tabs.erase(number);
      return;
    }
    tab& who = at.tabs.try_emplace(number, at.hub, account{number % 2}).first->second;
    who.ask("subscribe", "b");
    if (dice_.one_in(4)) {
      *at.hub.user(who.id) = {dice_.below(3), ++step_};
      at.hub.identity_changed(who.id);
    }
    who.page = std::to_string(++step_);
    at.members.update(who.id, "b", roomwire::json::object{}.add("page", step_)).value();
    static_cast<void>(who.heard());
  }

  names expect_open_tabs(site& asker) {
    pages open;
    for (const auto& each : nodes_.sites) {
      for (const auto& [number, who] : each->server->tabs) {
        open[std::to_string(each->server->hub.user(who.id)->id)].insert(who.page);
      }
    }
    std::optional<pages> shown;
    names seen;
    asker.node->list("b", [&](const auto& members) {
      shown.emplace();
      for (const auto& [key, value] : members.value()) {
        seen[key] = value.view()["name"].str();
        auto& own = (*shown)[key];
        for (const auto& each : value.view()["tabs"].members())
          own.emplace(each.value["page"].str());
      }
    });
    nodes_.pass(2 * brisk.expiry + brisk.retry);
    expect(shown == open, "node ", asker.link.number, " lists the wrong tabs");
    return seen;
  }

  dice dice_;
  int step_ = 0;
  fleet<server> nodes_{dice_.next(), start, [](site& place) { place.server->tabs.clear(); }};
};

}  // namespace simulation

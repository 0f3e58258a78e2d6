#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "simulation/cluster_fleet.hpp"
#include "support/peer.hpp"

namespace simulation {

/// Users with large fields, whose states take several paced pages while patches go on. Each node
/// must end with exactly the shares that the others hold.
class large_members {
 public:
  explicit large_members(std::uint64_t seed) : dice_{~seed} {}

  void run() {
    nodes_.run_troubled(120, dice_, [this] { act(); });
    nodes_.pass(std::chrono::seconds{5});
    for (const auto& from : nodes_.sites) {
      for (const auto& to : nodes_.sites) {
        if (from != to && !to->server->tabs.empty()) expect_copy(*from, *to);
      }
    }
  }

 private:
  static constexpr std::size_t users = 6;

  struct server {
    explicit server(std::uint64_t number) : hub{roomwire::seed{number}} {}

    roomwire::hub<std::string> hub;
    roomwire::presence::service members{
        hub,
        [](const std::string& name) { return roomwire::json::object{}.add("id", name); },
        {.transient = {"typing"}, .max_update_bytes = 65536, .heartbeat = {}}};
    /// Two for each user, at most.
    std::map<std::size_t, support::peer> tabs;
  };

  using site = fleet<server>::site;

  static void start(site& place, roomwire::time_point now) {
    place.server = std::make_unique<server>(place.link.number + 1);
    place.server->hub.advance(now);
    roomwire::cluster::options chosen = brisk;
    chosen.repair_byte_rate = std::size_t{8} << 20U;
    place.node.emplace(place.server->hub, place.link,
                       roomwire::cluster::services{.presence = &place.server->members}, chosen);
  }

  void act() {
    // Two nodes do most of it, so that their states grow large.
    server& at = *(dice_.one_in(4) ? nodes_.any() : *nodes_.sites[dice_.below(2)]).server;
    const std::size_t number = dice_.below(2 * users);
    if (dice_.one_in(6)) {
      at.tabs.erase(number);
      return;
    }
    const auto [tab, is_new] = at.tabs.try_emplace(number, at.hub, std::to_string(number % users));
    if (is_new) {
      tab->second.ask("subscribe", "b");
      set(at, tab->second, "large", std::string(24'000, 'x'));
    }
    const char* const name = dice_.pick({"a", "b", "typing"});
    set(at, tab->second, name, std::to_string(dice_.below(100)));
    static_cast<void>(tab->second.heard());
  }

  static void set(server& at, const support::peer& tab, const char* name, const std::string& to) {
    at.members.update(tab.id, "b", roomwire::json::object{}.add(name, to)).value();
  }

  static std::map<std::string, std::string> parts_of(
      const std::optional<roomwire::presence::share>& held) {
    if (!held) return {};
    std::map<std::string, std::string> parts{{"", std::string{held->identity.str()}}};
    for (const roomwire::presence::field& each : held->fields) {
      parts[each.name].append(std::to_string(each.written.count)).append(each.value.str());
    }
    return parts;
  }

  static void expect_copy(const site& from, const site& to) {
    const std::uint64_t id = std::stoull(from.node->id(), nullptr, 16);
    for (std::size_t user = 0; user < users; ++user) {
      const std::string key = std::to_string(user);
      expect(parts_of(from.server->members.local_share("b", key)) ==
                 parts_of(to.server->members.remote_share(id, "b", key)),
             "node ", to.link.number, " has a wrong copy of user ", key, " of node ",
             from.link.number);
    }
  }

  dice dice_;
  fleet<server> nodes_{dice_.next(), start, [](site& place) { place.server->tabs.clear(); }};
};

}  // namespace simulation

#pragma once

#include <roomwire/cursor/service.hpp>
#include <roomwire/presence/service.hpp>
#include <roomwire/server/hub.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "simulation/dice.hpp"
#include "simulation/fault.hpp"
#include "simulation/plan.hpp"

namespace simulation {

/// What the host knows of a connection.
struct account {
  /// The JSON that others see of it, as a cursor's user and as a member.
  std::string cursor_user = "null";
  std::string identity = "{}";
  /// One bit for each topic and kind of access that it is denied.
  std::uint32_t denials = 0;

  static std::uint32_t denial(std::size_t topic, roomwire::access wants) noexcept {
    return 1U << ((3 * topic) + static_cast<std::size_t>(wants));
  }
};

/// One server: a hub with both services, and a host that may take its time over a check.
class node {
 public:
  /// Each node of a run, and each restart, needs a `number` of its own. It starts at `now`.
  node(const plan& story, std::uint64_t seed, std::uint64_t number, roomwire::time_point now = {})
      : hub{roomwire::seed{seed, number}, story.hub},
        cursors{hub, [](const account& it) { return checked(it.cursor_user); },
                numbered(story.cursors, number)},
        presence{hub, [](const account& it) { return checked(it.identity); },
                 numbered(story.presence, number)},
        luck{seed + number},
        story_{&story} {
    hub.advance(now);
    shift_wall_clock(0);
    hub.authorise([this](const roomwire::access_request& asked, const account& who) {
      return decide(asked, who);
    });
    hub.on_refusal([this](roomwire::connection_id id, account&, const roomwire::refusal& told) {
      if (told.service == "hub" && told.cause != roomwire::refusal_cause::denied) {
        // Or else this list would pass for a leak of the hub's.
        std::erase_if(retried_, [this](auto earlier) { return !hub.is_open(earlier); });
        retried_.push_back(id);
      }
    });
  }

  /// The time of day that the hub has been given.
  [[nodiscard]] std::uint64_t wall_ms() {
    using namespace std::chrono;
    const auto elapsed = duration_cast<milliseconds>(hub.clock().now().time_since_epoch());
    return static_cast<std::uint64_t>(wall_origin_ms_ + elapsed.count());
  }

  void shift_wall_clock(std::int64_t ms) {
    wall_origin_ms_ += ms;
    hub.set_wall_time(roomwire::wall_time{std::chrono::milliseconds{wall_ms()}});
  }

  /// Meets each deadline on the way, as a punctual host does.
  void run_until(roomwire::time_point end) {
    for (auto due = hub.next_deadline(); due && *due <= end; due = hub.next_deadline()) {
      hub.advance(*due);
    }
    hub.advance(end);
  }

  /// Answers one of the checks that were put off, in any order. False if there is none.
  bool answer_one() {
    if (waiting_.empty()) return false;
    std::swap(waiting_[luck.below(waiting_.size())], waiting_.back());
    const auto [ticket, is_allowed] = waiting_.back();
    waiting_.pop_back();
    trace("check ", ticket.number, is_allowed ? " is allowed" : " is denied");
    hub.resolve(ticket, is_allowed);
    return true;
  }

  /// Whether a request of that connection may yet take effect.
  [[nodiscard]] bool keeps_waiting(roomwire::connection_id id) const {
    return std::any_of(waiting_.begin(), waiting_.end(),
                       [id](const auto& each) { return each.first.client == id; }) ||
           std::find(retried_.begin(), retried_.end(), id) != retried_.end();
  }

  static roomwire::json::view checked(const std::string& text) {
    return roomwire::json::parse(text).value();
  }

  roomwire::hub<account> hub;
  roomwire::cursor::service cursors;
  roomwire::presence::service presence;
  /// Decides which checks are put off, and the order of their answers.
  dice luck;

 private:
  template <class Options>
  static Options numbered(Options chosen, std::uint64_t number) {
    if (number != 0) chosen.key_prefix = 'n' + std::to_string(number) + '.';
    if constexpr (requires { chosen.node; }) chosen.node = number;
    return chosen;
  }

  roomwire::verdict decide(const roomwire::access_request& asked, const account& who) {
    const bool is_allowed =
        (who.denials & account::denial(story_->index_of(asked.topic), asked.wants)) == 0;
    if (!luck.one_in(story_->late_answer_odds)) return is_allowed;
    trace("    check ", asked.ticket.number, " is put off");
    waiting_.emplace_back(asked.ticket, is_allowed);
    return roomwire::verdict::later();
  }

  const plan* story_;
  std::int64_t wall_origin_ms_ = 1'700'000'000'000;
  std::vector<std::pair<roomwire::ticket, bool>> waiting_;
  /// Those with a subscribe that met a cap of the hub, which tries it again.
  std::vector<roomwire::connection_id> retried_;
};

}  // namespace simulation

#pragma once

#include <roomwire/base/seed.hpp>
#include <roomwire/base/time.hpp>
#include <roomwire/cursor/format.hpp>

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace roomwire::tool {

/// The truth of a run, as its clients made it: who is in each seat, and where they have moved.
class ledger {
 public:
  /// A seat, and which of the users that have had it.
  struct tenant {
    std::size_t seat = 0;
    std::uint64_t turn = 0;
  };

  /// `kept_moves` is how many of each seat's latest moves can be timed.
  ledger(std::uint64_t run, std::size_t seats, std::size_t kept_moves)
      : prefix_{"load-" + std::to_string(run) + "-"}, kept_moves_{kept_moves}, seats_(seats) {}

  [[nodiscard]] std::size_t size() const noexcept { return seats_.size(); }

  void seat_newcomer(std::size_t seat) { seats_[seat] = {seats_[seat].turn + 1, {}}; }

  [[nodiscard]] std::string id_of(std::size_t seat) const {
    return prefix_ + std::to_string(seat) + "-" + std::to_string(seats_[seat].turn);
  }

  /// Whose id is in a key or a user. Nothing for those who are no part of this run.
  [[nodiscard]] std::optional<tenant> named_in(std::string_view text) const noexcept {
    const std::size_t start = text.find(prefix_);
    if (start == std::string_view::npos) return std::nullopt;
    const char* const end = text.data() + text.size();
    tenant found;
    const char* const dash =
        std::from_chars(text.data() + start + prefix_.size(), end, found.seat).ptr;
    if (dash == end || found.seat >= size()) return std::nullopt;
    std::from_chars(dash + 1, end, found.turn);
    return found;
  }

  [[nodiscard]] bool is_here(tenant who) const noexcept {
    return seats_[who.seat].turn == who.turn;
  }

  void note_move(std::size_t seat, cursor::position to, time_point now) {
    std::deque<step>& steps = seats_[seat].steps;
    if (steps.size() == kept_moves_) steps.pop_back();
    steps.push_front({to, now});
  }

  [[nodiscard]] std::optional<cursor::position> position_of(std::size_t seat) const {
    const std::deque<step>& steps = seats_[seat].steps;
    return steps.empty() ? std::nullopt : std::optional{steps.front().to};
  }

  /// When the move to `where` was made. One too old to be kept counts as the oldest that is.
  [[nodiscard]] std::optional<time_point> time_of(tenant who, cursor::position where) const {
    const std::deque<step>& steps = seats_[who.seat].steps;
    if (!is_here(who) || steps.empty()) return std::nullopt;
    for (const step& each : steps) {
      if (each.to == where) return each.at;
    }
    return steps.back().at;
  }

 private:
  struct step {
    cursor::position to;
    time_point at;
  };

  struct record {
    std::uint64_t turn = 0;
    /// The latest first.
    std::deque<step> steps;
  };

  std::string prefix_;
  std::size_t kept_moves_;
  std::vector<record> seats_;
};

}  // namespace roomwire::tool

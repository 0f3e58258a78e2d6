#pragma once

#include <roomwire/cursor/detail/board.hpp>
#include <roomwire/cursor/detail/slot_queue.hpp>
#include <roomwire/cursor/detail/spot.hpp>
#include <roomwire/cursor/viewport.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace roomwire::cursor::detail {

/// What one viewer believes about positions, kept small enough to have for everyone.
///
/// As of the flush `seen_`, each cursor that is in the view, or that the client draws there, is
/// right or owed. Any other is *parked*: the client draws it where it was last sent, out of sight,
/// and would show a ghost if it panned there. So the parked spots are remembered. Spots in view are
/// not kept up while flushes get through; `review` parks them at the first that does not.
class sight {
 public:
  explicit sight(std::uint64_t version) noexcept : seen_{version} {}

  /// The region in force. A viewer without one sees the whole board.
  [[nodiscard]] const std::optional<region>& view() const noexcept { return view_; }
  [[nodiscard]] bool is_culled() const noexcept { return wanted_.has_value(); }
  [[nodiscard]] bool has_panned() const noexcept { return has_panned_; }
  /// Whether it must be reviewed before the board flushes again, even if nothing can be sent.
  [[nodiscard]] bool must_park() const noexcept { return view_ && !is_parked_; }

  /// Takes effect at the next `review`.
  void pan(const region& to) noexcept {
    wanted_ = to;
    has_panned_ = wanted_ != view_;
  }

  /// The viewer got all that concerned it of this flush.
  void keep_up(std::uint64_t version) noexcept {
    seen_ = version;
    is_parked_ = false;
  }

  /// The viewer has been sent these cursors, which it may not be sent again for a long time.
  void park(const board& room, std::span<const slot> sent) {
    if (!view_ || sent.empty()) return;
    parked_.resize(room.slot_count(), distant_spot);
    for (const slot place : sent) parked_[place] = room.spots()[place].at;
  }

  void forget(slot place) noexcept {
    if (place < parked_.size()) parked_[place] = distant_spot;
  }

  /// Adds to `owed` what the viewer lacks, through flushes that it missed or through a pan.
  void review(const board& room, slot_queue& owed, std::vector<slot>& scratch) {
    if (seen_ == room.version() && !has_panned_ && !must_park()) return;
    if (wanted_) {
      parked_.resize(room.slot_count(), distant_spot);
      const spot_box box = room.scale().of(*wanted_);
      for (const slot place : candidates(room, box, scratch)) {
        if (is_wrong(room, place, box)) owed.add(place);
      }
    } else {
      for (slot place = 0; place < room.slot_count(); ++place) {
        if (room.traces()[place].version > seen_) owed.add(place);
      }
    }
    view_ = wanted_;
    seen_ = room.version();
    has_panned_ = false;
    is_parked_ = true;
  }

 private:
  /// The slots worth a close look: near either view, or parked in the new one.
  std::span<const slot> candidates(const board& room, spot_box new_view,
                                   std::vector<slot>& scratch) const {
    const bool all = !view_ || room.last_for_all() > seen_;
    const spot_box both = all ? spot_box{0, ~spot{}} : room.scale().of(hull(*view_, *wanted_));
    const std::span<const spot_step> steps = room.spots();
    scratch.resize((std::max)(scratch.size(), steps.size() + 1));
    slot* found = scratch.data();
    for (slot place = 0; place < steps.size(); ++place) {
      *found = place;
      found += int{both.contains(steps[place].at)} | int{both.contains(steps[place].before)} |
               int{new_view.contains(parked_[place])};
    }
    return {scratch.data(), found};
  }

  /// Whether the cursor must be sent for the wanted view. Parks it, if it was in the old one.
  bool is_wrong(const board& room, slot place, spot_box new_view) noexcept {
    const trace& cursor = room.traces()[place];
    if (cursor.for_all > seen_) return true;
    if (!cursor.at) return false;

    const auto was_in_view = [this](point at) { return !view_ || view_->contains(at); };
    if (cursor.version <= seen_) {
      if (was_in_view(*cursor.at)) {
        parked_[place] = room.spots()[place].at;
        return false;
      }
    } else if (seen_ + 1 == room.version()) {
      if (cursor.before && was_in_view(*cursor.before)) parked_[place] = room.spots()[place].before;
    } else if (!view_) {
      return true;  // Nothing was parked while the viewer saw the whole board.
    }
    return wanted_->contains(*cursor.at) || new_view.contains(parked_[place]);
  }

  static region hull(const region& a, const region& b) noexcept {
    return {(std::min)(a.left, b.left), (std::min)(a.top, b.top), (std::max)(a.right, b.right),
            (std::max)(a.bottom, b.bottom)};
  }

  std::uint64_t seen_;
  bool has_panned_ = false;
  bool is_parked_ = false;
  std::optional<region> wanted_;
  std::optional<region> view_;
  std::vector<spot> parked_;
};

}  // namespace roomwire::cursor::detail

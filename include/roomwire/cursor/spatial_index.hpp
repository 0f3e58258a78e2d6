#pragma once

#include <roomwire/base/detail/bit_words.hpp>
#include <roomwire/cursor/detail/axis.hpp>
#include <roomwire/cursor/point.hpp>
#include <roomwire/cursor/viewport.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace roomwire::cursor {

/// One cursor's step between two flushes. A new cursor comes `from` where it is.
struct movement {
  /// @{
  /// Where it was at the last flush, and where it is now.
  point from;
  point to;
  /// @}
  /// The caller's own number for it, which queries give back.
  std::uint32_t id = 0;
};

/// Finds the movements that concern a region: those that end in it, and those that leave it, whose
/// subscriber needs one last position. A query costs about what it finds, and never more than a
/// scan, however large the region or far the points. Once warm, nothing here allocates.
///
/// Movements are sorted by column, so those between a region's sides are one run. Each row has a
/// bit set of the movements above it, so those between its top and bottom are the difference of two
/// sets, taken 64 at a time. Only the few in the slices at its edges are compared as points.
class spatial_index {
 public:
  /// Ids in no particular order, valid until the next call.
  struct matches {
    /// Those that end in the region.
    std::span<const std::uint32_t> inside;
    /// Those that start in it and end outside.
    std::span<const std::uint32_t> left;
  };

  /// Replaces the contents. Points must be finite. `cell` is `viewport_options::cell`.
  void build(std::span<const movement> moves, double cell) {
    const auto column_count =
        static_cast<std::uint32_t>(std::clamp<std::size_t>(moves.size(), 1, 4096));
    const std::uint32_t row_count = std::clamp<std::uint32_t>(column_count / 4, 1, 256);
    across_.fit(moves.size(), [&](std::size_t i) { return moves[i].to.x; }, column_count);
    down_.fit(moves.size(), [&](std::size_t i) { return moves[i].to.y; }, row_count);
    make_entries(moves, cell / 4);
    sort_by_column(column_count);
    mark_rows(row_count);
    found_.resize(moves.size());
    doubts_.resize(entries_.capacity());
    // One spare, since an id is stored before it is known to count.
    left_.resize(moves.size() + 1);
  }

  /// The movements of the latest `build` that concern `area`.
  matches find(const region& area) noexcept {
    const std::uint32_t* const end = copy_matches(area, id_writer{found_.data()}).end;
    return {{found_.data(), end - left().size()}, left()};
  }

  /// `find` with no list between: calls `out.add(id)` for each that is inside and then each that
  /// left, and returns `out`. That goes by value, so that its state can stay in registers.
  template <class Writer>
  Writer copy_matches(const region& area, Writer out) {
    return copy_places(area, place_writer<Writer>{ids_.data(), out}).out;
  }

  /// @cond
  // For the cursor service: these are not for users, and may change.

  /// The id at each place of the index. The matches of a query have places near each other, so data
  /// that is laid out in this order is read with fewer cache misses.
  [[nodiscard]] std::span<const std::uint32_t> ids() const noexcept { return ids_; }

  /// As `copy_matches`, but `out.add` gets each one's place in `ids`.
  template <class Writer>
  Writer copy_places(const region& area, Writer out) {
    using namespace roomwire::detail;
    left_count_ = 0;
    if (ids_.empty()) return out;
    // Whatever concerns the area is in `near`, and whatever ends in `sure` is inside it.
    const part nearby = part_of(
        {area.left - reach_, area.top - reach_, area.right + reach_, area.bottom + reach_}, 0);
    const part sure = part_of(area, 1);

    std::uint32_t* doubt = doubts_.data();
    for (std::size_t base = nearby.begin - (nearby.begin % word_bits); base < nearby.end;
         base += word_bits) {
      const auto first = static_cast<std::uint32_t>(base);
      const std::uint64_t settled = sure.bits(base) & ~departures_[base / word_bits];
      const std::uint64_t unsettled = nearby.bits(base) & ~settled;
      for_each_bit(settled, [&](unsigned bit) { out.add(first + bit); });
      for_each_bit(unsettled, [&](unsigned bit) { *doubt++ = first + bit; });
    }
    for (const std::uint32_t place : judge({doubts_.data(), doubt}, area)) out.add(place);
    for (std::uint32_t& each : std::span{left_}.first(left_count_)) {
      out.add(each);
      each = ids_[each];
    }
    return out;
  }
  /// @endcond

  /// Those that left the region of the latest query.
  [[nodiscard]] std::span<const std::uint32_t> left() const noexcept {
    return {left_.data(), left_count_};
  }

 private:
  struct id_writer {
    std::uint32_t* end;

    void add(std::uint32_t id) noexcept { *end++ = id; }
  };

  template <class Writer>
  struct place_writer {
    const std::uint32_t* ids;
    Writer out;

    void add(std::uint32_t place) { out.add(ids[place]); }
  };

  struct entry {
    movement move;
    std::uint16_t column = 0;
    std::uint16_t row = 0;
    bool is_departure = false;
  };

  /// The entries of some columns and rows.
  struct part {
    std::size_t begin;
    std::size_t end;
    const std::uint64_t* above_first_row;
    const std::uint64_t* through_last_row;

    /// Those among the 64 from `base` on.
    [[nodiscard]] std::uint64_t bits(std::size_t base) const noexcept {
      using namespace roomwire::detail;
      return bits_below(end, base) & ~bits_below(begin, base) & through_last_row[base / word_bits] &
             ~above_first_row[base / word_bits];
    }
  };

  /// Compares these entries as points, and overwrites them with the places of those that are
  /// inside. Each is stored, and kept only if it counts, so that no branch depends on a point.
  std::span<const std::uint32_t> judge(std::span<std::uint32_t> doubts,
                                       const region& area) noexcept {
    std::uint32_t* inside = doubts.data();
    std::uint32_t* left = left_.data();
    for (const std::uint32_t place : doubts) {
      const entry& each = sorted_[place];
      const int ends_inside{area.contains(each.move.to)};
      *inside = *left = place;
      inside += ends_inside & int{!each.is_departure};
      left += int{area.contains(each.move.from)} & ~ends_inside;
    }
    left_count_ = static_cast<std::size_t>(left - left_.data());
    return {doubts.data(), inside};
  }

  /// The slices that `area` touches, less `inset` (0 or 1) on each side.
  [[nodiscard]] part part_of(const region& area, std::uint32_t inset) const noexcept {
    return {column_starts_[across_.slice(area.left) + inset],
            column_starts_[across_.slice(area.right) + 1 - inset],
            &above_row_[(down_.slice(area.top) + inset) * words_],
            &above_row_[(down_.slice(area.bottom) + 1 - inset) * words_]};
  }

  /// A step is filed where it ends, and queries reach as far around as the longest. So that one
  /// jump does not widen them all, it is filed twice: where it lands, and as a departure.
  void make_entries(std::span<const movement> moves, double longest_step) {
    entries_.clear();
    entries_.reserve(2 * moves.size());
    reach_ = 0;
    for (const movement& move : moves) {
      const double length =
          (std::max)(std::fabs(move.to.x - move.from.x), std::fabs(move.to.y - move.from.y));
      if (length <= longest_step) {
        reach_ = (std::max)(reach_, length);
        file(move, move.to, false);
      } else {
        file({move.to, move.to, move.id}, move.to, false);
        file(move, move.from, true);
      }
    }
    // The lengths were rounded, perhaps down.
    reach_ *= 1.001;
  }

  void file(const movement& move, point at, bool is_departure) {
    entries_.push_back({move, static_cast<std::uint16_t>(across_.slice(at.x)),
                        static_cast<std::uint16_t>(down_.slice(at.y)), is_departure});
  }

  void sort_by_column(std::uint32_t column_count) {
    column_starts_.assign(std::size_t{column_count} + 2, 0);
    for (const entry& each : entries_) ++column_starts_[each.column + 2U];
    std::uint32_t total = 0;
    for (std::uint32_t& start : column_starts_) start = total += start;
    sorted_.reserve(entries_.capacity());
    sorted_.resize(entries_.size());
    ids_.resize(entries_.size());
    for (const entry& each : entries_) {
      const std::uint32_t place = column_starts_[each.column + 1U]++;
      sorted_[place] = each;
      ids_[place] = each.move.id;
    }
  }

  void mark_rows(std::uint32_t row_count) {
    using namespace roomwire::detail;
    words_ = (entries_.size() / word_bits) + 1;
    departures_.assign(words_, 0);
    above_row_.assign((row_count + 1) * words_, 0);
    for (std::size_t place = 0; place < sorted_.size(); ++place) {
      const entry& each = sorted_[place];
      above_row_[((each.row + 1U) * words_) + (place / word_bits)] |= bit_of(place);
      if (each.is_departure) departures_[place / word_bits] |= bit_of(place);
    }
    const std::span<std::uint64_t> sets = above_row_;
    for (std::size_t i = words_, above = 0; i < sets.size(); ++i, ++above) sets[i] |= sets[above];
  }

  detail::axis across_;
  detail::axis down_;
  double reach_ = 0;
  std::vector<entry> entries_;

  // By column. Bit `n` of a set stands for `sorted_[n]`, whose id is `ids_[n]`.
  std::vector<std::uint32_t> column_starts_;
  std::vector<entry> sorted_;
  std::vector<std::uint32_t> ids_;
  std::size_t words_ = 0;
  std::vector<std::uint64_t> above_row_;
  std::vector<std::uint64_t> departures_;

  std::vector<std::uint32_t> found_;
  std::vector<std::uint32_t> doubts_;
  std::vector<std::uint32_t> left_;
  std::size_t left_count_ = 0;
};

}  // namespace roomwire::cursor

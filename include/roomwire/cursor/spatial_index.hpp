#pragma once

#include <roomwire/cursor/detail/grid.hpp>
#include <roomwire/cursor/point.hpp>
#include <roomwire/cursor/viewport.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace roomwire::cursor {

/// One cursor's step between two flushes. A new cursor comes `from` where it is.
struct movement {
  point from;
  point to;
  std::uint32_t id = 0;
};

/// Finds the movements that concern a region: those that end in it, and those that leave it, whose
/// viewer needs one last position. A query costs about what it finds, and never more than a scan,
/// however large the region or far the points. Once warm, nothing here allocates.
class spatial_index {
 public:
  /// Ids in no particular order, valid until the next call.
  struct matches {
    std::span<const std::uint32_t> inside;
    std::span<const std::uint32_t> left;
  };

  /// Replaces the contents. Points must be finite, and `least_cell` above 0.
  void build(std::span<const movement> moves, double least_cell) {
    grid_.fit(moves.size(), [&](std::size_t i) { return moves[i].to; }, least_cell);
    cells_.clear();
    for (const movement& move : moves)
      cells_.push_back({grid_.cell(move.from), grid_.cell(move.to)});

    // A step within one cell is judged there. One that crosses is filed twice: as an arrival that
    // cannot leave, and as a departure from its old cell.
    arrivals_.fill(grid_.cells(), [&](auto add) {
      for (std::size_t i = 0; i < moves.size(); ++i) {
        const movement& move = moves[i];
        add(cells_[i].to, {cells_[i].crosses() ? move.to : move.from, move.to, move.id});
      }
    });
    departures_.fill(grid_.cells(), [&](auto add) {
      for (std::size_t i = 0; i < moves.size(); ++i) {
        if (cells_[i].crosses()) add(cells_[i].from, moves[i]);
      }
    });
    ids_.clear();
    for (const movement& move : arrivals_.run(0, grid_.cells())) ids_.push_back(move.id);
    // One spare, since an id is stored before it is known to count.
    inside_.resize(moves.size() + 1);
    left_.resize(moves.size() + 1);
  }

  matches find(region area) noexcept {
    if (ids_.empty()) return {};
    finder found{area, inside_.data(), left_.data()};
    const std::uint32_t first_column = grid_.column(area.left);
    const std::uint32_t width = grid_.column(area.right) - first_column + 1;
    const std::uint32_t first_row = grid_.row(area.top);
    const std::uint32_t last_row = grid_.row(area.bottom);
    for (std::uint32_t row = first_row; row <= last_row; ++row) {
      const std::uint32_t first = (row * grid_.columns()) + first_column;
      const std::uint32_t end = first + width;
      const auto run = arrivals_.run(first, end);
      if (run.size() < long_run || width < 3 || row == first_row || row == last_row) {
        found.judge(run);
      } else {
        found.judge(arrivals_.run(first, first + 1));
        found.accept(ids_of(arrivals_.run(first + 1, end - 1)));
        found.judge(arrivals_.run(end - 1, end));
      }
      found.judge_departures(departures_.run(first, end));
    }
    return {{inside_.data(), found.inside}, {left_.data(), found.left}};
  }

 private:
  /// From here up it pays to copy a row's inner cells, which need no test, and judge only its ends.
  static constexpr std::size_t long_run = 24;

  struct cell_pair {
    std::uint32_t from = 0;
    std::uint32_t to = 0;

    [[nodiscard]] bool crosses() const noexcept { return from != to; }
  };

  /// Stores every id and advances past only those that count, so no branch depends on a point.
  struct finder {
    region area;
    std::uint32_t* inside;
    std::uint32_t* left;

    void accept(std::span<const std::uint32_t> ids) noexcept {
      inside = std::copy(ids.begin(), ids.end(), inside);
    }

    void judge(std::span<const movement> run) noexcept {
      for (const movement& move : run) {
        *inside = move.id;
        inside += note_leaving(move) ? 1 : 0;
      }
    }

    void judge_departures(std::span<const movement> run) noexcept {
      for (const movement& move : run) note_leaving(move);
    }

    /// Returns whether the move ends inside.
    bool note_leaving(const movement& move) noexcept {
      const bool is_inside = area.contains(move.to);
      *left = move.id;
      left += int{area.contains(move.from)} & int{!is_inside};
      return is_inside;
    }
  };

  [[nodiscard]] std::span<const std::uint32_t> ids_of(
      std::span<const movement> run) const noexcept {
    return {ids_.data() + (run.data() - arrivals_.run(0, 0).data()), run.size()};
  }

  detail::grid grid_;
  std::vector<cell_pair> cells_;
  detail::cell_runs<movement> arrivals_;
  detail::cell_runs<movement> departures_;
  /// The ids of `arrivals_` alone, so that a run of them is one copy.
  std::vector<std::uint32_t> ids_;
  std::vector<std::uint32_t> inside_;
  std::vector<std::uint32_t> left_;
};

}  // namespace roomwire::cursor

#pragma once

#include <roomwire/cursor/point.hpp>
#include <roomwire/cursor/viewport.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace roomwire::cursor::detail {

/// Square cells over where most points are, numbered row by row. Points beyond fall into the outer
/// cells, so a far one costs no more than a near one and does not coarsen the rest.
class grid {
 public:
  /// Lays out about one cell for each of `count` points, none smaller than `least_side`.
  template <class PointAt>
  void fit(std::size_t count, PointAt point_at, double least_side) {
    const auto [left, width] = usual_range(count, [&](std::size_t i) { return point_at(i).x; });
    const auto [top, height] = usual_range(count, [&](std::size_t i) { return point_at(i).y; });
    const auto budget = static_cast<double>(count) + 4;
    double side = (std::max)({least_side, width / budget, height / budget});
    while ((width / side + 1) * (height / side + 1) > budget) side *= 2;
    origin_ = {left, top};
    per_unit_ = 1 / side;
    columns_ = static_cast<std::uint32_t>(width / side) + 1;
    rows_ = static_cast<std::uint32_t>(height / side) + 1;
  }

  [[nodiscard]] std::uint32_t columns() const noexcept { return columns_; }
  [[nodiscard]] std::uint32_t cells() const noexcept { return columns_ * rows_; }
  [[nodiscard]] std::uint32_t column(double x) const noexcept {
    return step(x - origin_.x, columns_);
  }
  [[nodiscard]] std::uint32_t row(double y) const noexcept { return step(y - origin_.y, rows_); }
  [[nodiscard]] std::uint32_t cell(point at) const noexcept {
    return (row(at.y) * columns_) + column(at.x);
  }

 private:
  struct range {
    double start = 0;
    double length = 0;
  };

  /// The spread of a sample of the values, less its extremes.
  template <class ValueAt>
  static range usual_range(std::size_t count, ValueAt value_at) {
    // Far enough for any board, and near enough that no difference overflows.
    constexpr double reach = 1e300;
    std::array<double, 64> picks{};
    const std::size_t size = (std::min)(count, picks.size());
    if (size == 0) return {};
    for (std::size_t i = 0; i < size; ++i) {
      picks[i] = std::clamp(value_at(i * (count / size)), -reach, reach);
    }
    std::sort(picks.data(), picks.data() + size);
    const std::size_t extremes = size / 32;
    return {picks[extremes], picks[size - 1 - extremes] - picks[extremes]};
  }

  /// Never falls as `offset` rises, so a cell between those of a region's edges is inside it.
  [[nodiscard]] std::uint32_t step(double offset, std::uint32_t count) const noexcept {
    const double steps = offset * per_unit_;
    return steps > 0 ? static_cast<std::uint32_t>((std::min)(steps, count - 1.0)) : 0;
  }

  point origin_;
  double per_unit_ = 1;
  std::uint32_t columns_ = 1;
  std::uint32_t rows_ = 1;
};

/// Items sorted by cell, so that neighbouring cells of a row are one run.
template <class Item>
class cell_runs {
 public:
  /// `for_each(add)` calls `add(cell, item)` for each item, the same both times it is run.
  template <class ForEach>
  void fill(std::uint32_t cells, ForEach for_each) {
    starts_.assign(std::size_t{cells} + 2, 0);
    for_each([&](std::uint32_t cell, const Item& /*item*/) { ++starts_[cell + 2]; });
    for (std::size_t i = 2; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
    items_.resize(starts_.back());
    for_each([&](std::uint32_t cell, const Item& item) { items_[starts_[cell + 1]++] = item; });
  }

  /// The items of the cells from `first` up to but not including `end`.
  [[nodiscard]] std::span<const Item> run(std::uint32_t first, std::uint32_t end) const noexcept {
    return {items_.data() + starts_[first], std::size_t{starts_[end] - starts_[first]}};
  }

 private:
  std::vector<std::uint32_t> starts_{0, 0};
  std::vector<Item> items_;
};

}  // namespace roomwire::cursor::detail

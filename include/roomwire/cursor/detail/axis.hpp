#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace roomwire::cursor::detail {

/// One direction of the board, in equal slices over where most values are. Values beyond fall into
/// the outer slices, so a far one costs no more than a near one and does not coarsen the rest.
class axis {
 public:
  /// Lays `slices` slices over the values `value_at(0)` to `value_at(count - 1)`.
  template <class ValueAt>
  void fit(std::size_t count, ValueAt value_at, std::uint32_t slices) {
    // Far enough for any board, and near enough that nothing here overflows.
    constexpr double reach = 1e300;
    std::array<double, 64> picks{};
    const std::size_t size = (std::min)(count, picks.size());
    if (size == 0) return;
    for (std::size_t i = 0; i < size; ++i) {
      picks[i] = std::clamp(value_at(i * (count / size)), -reach, reach);
    }
    std::sort(picks.data(), picks.data() + size);

    // A sample's spread without its extremes, and an eighth more on each side.
    const std::size_t extremes = size / 32;
    const double spread = (std::max)(picks[size - 1 - extremes] - picks[extremes], 1 / reach);
    origin_ = picks[extremes] - (spread / 8);
    slices_per_unit_ = slices / (spread * 1.25);
    last_ = slices - 1;
  }

  /// Keeps order: of two values, the one in the later slice is the greater.
  [[nodiscard]] std::uint32_t slice(double value) const noexcept {
    const double exact = (value - origin_) * slices_per_unit_;
    return static_cast<std::uint32_t>((std::min)((std::max)(0.0, exact), last_));
  }

 private:
  double origin_ = 0;
  double slices_per_unit_ = 1;
  double last_ = 0;
};

}  // namespace roomwire::cursor::detail

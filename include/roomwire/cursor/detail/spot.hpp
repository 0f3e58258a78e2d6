#pragma once

#include <roomwire/cursor/point.hpp>
#include <roomwire/cursor/viewport.hpp>

#include <algorithm>
#include <cstdint>

namespace roomwire::cursor::detail {

/// A point in four bytes: two 15-bit step counts that wrap around, with a spare bit above each.
/// Every viewer keeps one for every cursor, so size matters more than precision: to mistake a spot
/// for one in view costs a needless position, and the opposite mistake cannot happen.
using spot = std::uint32_t;

/// As far from the origin as a spot gets.
inline constexpr spot distant_spot = 0x4000'4000;

/// The spots of a region.
class spot_box {
 public:
  spot_box(spot corner, spot extent) noexcept : corner_{corner}, extent_{extent | spare_bits} {}

  /// Compares both axes at once: each subtraction borrows from its own spare bit.
  [[nodiscard]] bool contains(spot at) const noexcept {
    const spot offset = ((at | spare_bits) - corner_) & ~spare_bits;
    return ((extent_ - offset) & spare_bits) == spare_bits;
  }

 private:
  static constexpr spot spare_bits = 0x8000'8000;

  spot corner_;
  spot extent_;
};

class spot_scale {
 public:
  /// A step is a sixteenth of a cell, so the default wraps at half a million units.
  explicit spot_scale(double cell) noexcept : per_unit_{(std::min)(16 / cell, 1e300)} {}

  [[nodiscard]] spot of(point at) const noexcept { return pack(steps(at.x), steps(at.y)); }

  [[nodiscard]] spot_box of(const region& area) const noexcept {
    return {of(point{area.left, area.top}),
            pack((std::min)(steps(area.right) - steps(area.left), last_step),
                 (std::min)(steps(area.bottom) - steps(area.top), last_step))};
  }

 private:
  static constexpr std::int64_t last_step = 0x7FFF;

  [[nodiscard]] std::int64_t steps(double value) const noexcept {
    return static_cast<std::int64_t>(std::clamp(value * per_unit_, -0x1p60, 0x1p60));
  }

  static spot pack(std::int64_t x, std::int64_t y) noexcept {
    return static_cast<spot>((x & last_step) | (y & last_step) << 16U);
  }

  double per_unit_;
};

}  // namespace roomwire::cursor::detail

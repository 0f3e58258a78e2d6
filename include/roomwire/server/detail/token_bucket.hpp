#pragma once

#include <roomwire/base/time.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace roomwire::detail {

/// A bucket holds `burst` tokens, and gains one each `interval`.
struct token_rate {
  static token_rate per_second(double count, std::uint32_t burst) noexcept {
    return {std::chrono::round<duration>(std::chrono::duration<double>{1 / count}), burst};
  }

  duration interval{};
  std::uint32_t burst = 1;
};

/// It starts full. The rate is passed in, since many buckets share one.
class token_bucket {
 public:
  [[nodiscard]] bool is_full(time_point now) const noexcept { return full_at_ <= now; }

  /// When it next has a token, which is `now` unless it is empty.
  [[nodiscard]] time_point next_token(time_point now, const token_rate& rate) const noexcept {
    return is_full(now) ? now : (std::max)(now, full_at_ - (rate.interval * (rate.burst - 1)));
  }

  void take(time_point now, const token_rate& rate) noexcept {
    full_at_ = (std::max)(full_at_, now) + rate.interval;
  }

 private:
  time_point full_at_ = (time_point::min)();
};

}  // namespace roomwire::detail

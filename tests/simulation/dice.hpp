#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace simulation {

/// SplitMix64, so that a seed tells the same story on every standard library. Roll once for each
/// statement: compilers differ on the order of a call's arguments.
class dice {
 public:
  explicit dice(std::uint64_t seed) noexcept : state_{seed} {}

  std::uint64_t next() noexcept {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31U);
  }

  std::size_t below(std::size_t end) noexcept { return (next() >> 32U) % end; }

  /// Both ends included.
  int between(int low, int high) noexcept {
    const int choices = high - low + 1;
    return low + static_cast<int>(below(static_cast<std::size_t>(choices)));
  }

  /// True once in `odds` rolls, and never for 0.
  bool one_in(std::size_t odds) noexcept { return odds != 0 && below(odds) == 0; }

  template <class Value>
  Value pick(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace simulation

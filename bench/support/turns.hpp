#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>

namespace bench {

/// Times `work(i)` for each `i` below `count` in turn, over and over. Before the timing,
/// `check(i, work(i))` must hold for a whole turn.
template <class Work, class Check>
void time_turns(benchmark::State& state, std::size_t count, Work work, Check check) {
  for (std::size_t i = 0; i < count; ++i) {
    if (!check(i, work(i))) return state.SkipWithError("wrong result");
  }
  std::size_t next = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    benchmark::DoNotOptimize(work(next));
    benchmark::ClobberMemory();
    next = next + 1 == count ? 0 : next + 1;
  }
}

}  // namespace bench

// One flush of the cursor service to subscribers who all see the whole board.

#include <benchmark/benchmark.h>

#include <cstddef>

#include "support/crowd.hpp"
#include "support/figure.hpp"

namespace fanout_bench {
namespace {

void fanout_flush(benchmark::State& state) {
  bench::crowd people{{}};
  if (!people.next_flush_is_right()) return state.SkipWithError("wrong frame");
  bench::time_flushes(state, people);
}
BENCHMARK(fanout_flush)->UseManualTime();

void fanout_copy(benchmark::State& state) {
  bench::crowd people{{}};
  bench::time_copies(state, people);
}
BENCHMARK(fanout_copy)->UseManualTime();

const bench::headline over_memcpy({"fanout_over_memcpy",
                                   "221 movers to 1,000 subscribers, against copying the output",
                                   bench::time_ratio{"fanout_flush", "fanout_copy"},
                                   bench::at_most(1.3)});

const bench::headline allocations({"fanout_allocations", "allocations in that flush",
                                   bench::counter{"fanout_flush", "allocations"},
                                   bench::at_most(0)});

}  // namespace
}  // namespace fanout_bench

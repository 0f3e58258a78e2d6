// The presence codec alone, on a `state` of 10, 100 and 1,000 users.
#include <roomwire/presence/codec.hpp>

#include <benchmark/benchmark.h>

#include <cstddef>
#include <string>
#include <vector>

#include "support/figure.hpp"
#include "support/presence_workload.hpp"
#include "support/turns.hpp"

namespace {

using namespace roomwire;

void presence_encode(benchmark::State& state) {
  const bench::rosters rosters{state.range(0)};
  presence::decoder reader;
  std::string out;
  const auto work = [&](std::size_t i) {
    out.clear();
    return presence::encode(out, rosters.state(i));
  };
  bench::time_turns(state, rosters.count(), work, [&](std::size_t i, bool written) {
    return written && rosters.matches(i, reader.decode(presence::schema, out).value().members);
  });
  const std::size_t size = rosters.frame(0).size();
  state.counters["bytes"] = static_cast<double>(size);
  state.counters["percent_saved"] = bench::percent_saved(size, rosters.envelope(0).size());
}
BENCHMARK(presence_encode)->Arg(10)->Arg(100)->Arg(1000);

void presence_decode(benchmark::State& state) {
  const bench::rosters rosters{state.range(0)};
  std::vector<std::string> payloads(rosters.count());
  for (std::size_t i = 0; i < payloads.size(); ++i) {
    if (!presence::encode(payloads[i], rosters.state(i))) return state.SkipWithError("declined");
  }
  presence::decoder reader;
  bench::time_turns(
      state, rosters.count(),
      [&](std::size_t i) { return reader.decode(presence::schema, payloads[i]).value().members; },
      [&](std::size_t i, auto got) { return rosters.matches(i, got); });
}
BENCHMARK(presence_decode)->Arg(10)->Arg(100)->Arg(1000);

const bench::headline saved_10({"presence_percent_saved_10", "a state of 10 users against its JSON",
                                bench::counter{"presence_encode/10", "percent_saved"},
                                bench::at_least(2)});
const bench::headline saved_100({"presence_percent_saved_100",
                                 "a state of 100 users against its JSON",
                                 bench::counter{"presence_encode/100", "percent_saved"},
                                 bench::at_least(2)});
const bench::headline saved_1000({"presence_percent_saved_1000",
                                  "a state of 1,000 users against its JSON",
                                  bench::counter{"presence_encode/1000", "percent_saved"},
                                  bench::at_least(2)});

}  // namespace

// Flushes in schema 4 and on the extended wire against schema 3, in rooms where someone is replaced
// every 60. Schema 3 always has plain cursors, since it has no form for others.

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "support/crowd.hpp"
#include "support/figure.hpp"
#include "support/witness.hpp"

namespace schema_flush_bench {
namespace {

constexpr std::size_t flushes_per_replacement = 60;

class changing_room {
 public:
  changing_room(const bench::crowd_shape& shape, bool has_second_room)
      : people{shape}, has_second_room_{has_second_room} {
    for (const auto& each : people.people) watch_second_room(each.id);
  }

  /// The part of a frame that is timed. The one who is replaced has a cursor.
  void flush() {
    if (++flushes_ % flushes_per_replacement == 0) {
      const std::size_t who = flushes_ / flushes_per_replacement % people.shape.movers;
      people.replace(who);
      watch_second_room(people.people[who].id);
    }
    people.flush();
  }

  /// Whether one more subscriber, like the others, has every cursor right after some replacements.
  [[nodiscard]] bool is_right() {
    bench::witness reader;
    const roomwire::connection_id id = people.watch(reader);
    watch_second_room(id);
    for (std::size_t i = 0; i < 2 * flushes_per_replacement; ++i) {
      people.move();
      flush();
    }
    return people.has_converged(id, reader);
  }

  bench::crowd<> people;

 private:
  void watch_second_room(roomwire::connection_id id) {
    if (has_second_room_) people.cursors.snapshot(id, "lobby").value();
  }

  bool has_second_room_;
  std::size_t flushes_ = 0;
};

/// Whole periods of 60 flushes, so that each repetition has its share of replacements.
void flush(benchmark::State& state, const bench::crowd_shape& shape, bool has_second_room) {
  changing_room room{shape, has_second_room};
  if (!room.is_right()) return state.SkipWithError("wrong positions");
  const std::uint64_t before = room.people.hub.stats().bytes_out;
  bench::time_after(state, [&] { room.people.move(); }, [&] { room.flush(); });
  state.counters["bytes"] = {static_cast<double>(room.people.hub.stats().bytes_out - before),
                             benchmark::Counter::kAvgIterations};
}

struct workload {
  std::string key;
  std::string what;
  bench::crowd_shape shape;
  std::size_t periods = 1;
  bool has_second_room = false;
  bench::target time{};
  bench::target bytes{};
};

void add(const workload& each) {
  const auto add_one = [&](int schema) {
    std::string name = "schema_flush/" + each.key + '/' + std::to_string(schema);
    bench::crowd_shape shape = each.shape;
    shape.schema = schema;
    shape.stateful = shape.stateful && schema == bench::extended;
    benchmark::RegisterBenchmark(name.c_str(), flush, shape, each.has_second_room)
        ->UseManualTime()
        ->Iterations(
            static_cast<benchmark::IterationCount>(each.periods * flushes_per_replacement));
    return name;
  };
  const std::string measured = add_one(each.shape.stateful ? bench::extended : 4);
  const std::string stamped = add_one(3);
  bench::figures().push_back(
      {each.key + "_over_schema3", each.what, bench::time_ratio{measured, stamped}, each.time});
  bench::figures().push_back({each.key + "_bytes", "the bytes of the same, over schema 3's",
                              bench::counter_ratio{measured, stamped, "bytes"}, each.bytes});
}

const bool registered = [] {
  add({.key = "schema4",
       .what = "221 drifting cursors to 1,000 subscribers, one replaced every 60 flushes",
       .shape = {.drifting = true},
       .periods = 10,
       .time = bench::at_most(1.5),
       .bytes = bench::at_most(0.4)});
  add({.key = "schema4_random",
       .what = "the same, with random steps in quarter pixels",
       .shape = {},
       .periods = 10});
  add({.key = "schema4_culled",
       .what = "the same, drifting, and culled on a board of 50 viewports",
       .shape = bench::on_large_board({.drifting = true}),
       .periods = 2});
  add({.key = "schema4_two_rooms",
       .what = "221 drifting cursors to 221 subscribers who are all in a second room",
       .shape = {.subscribers = 221, .drifting = true},
       .has_second_room = true});
  add({.key = "stateful",
       .what = "221 cursors with a tool and a colour to 1,000 subscribers, against plain ones",
       .shape = {.stateful = true},
       .periods = 10,
       .time = bench::at_most(1.5)});
  add({.key = "stateful_culled",
       .what = "the same, culled on a board of 50 viewports",
       .shape = bench::on_large_board({.stateful = true}),
       .periods = 2});
  add({.key = "stateful_two_rooms",
       .what = "the same, not culled, to 221 subscribers who are all in a second room",
       .shape = {.subscribers = 221, .stateful = true},
       .has_second_room = true});
  return true;
}();

}  // namespace
}  // namespace schema_flush_bench

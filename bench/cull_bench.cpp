// One flush in schema 2 with viewport culling, on a board 50 viewports large where 5% of
// subscribers pan.

#include <roomwire/base/byte_writer.hpp>

#include <benchmark/benchmark.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/crowd.hpp"
#include "support/figure.hpp"

namespace cull_bench {
namespace {

using roomwire::cursor::point;

/// Made once for all repetitions: 10,000 snapshots of 10,000 cursors take seconds.
template <std::size_t Size>
bench::crowd<>& crowd_of() {
  static bench::crowd people{bench::on_large_board({.movers = Size, .subscribers = Size})};
  return people;
}

template <std::size_t Size>
void cull_flush(benchmark::State& state) {
  bench::crowd<>& people = crowd_of<Size>();
  if (!people.next_flush_is_right()) return state.SkipWithError("wrong frame");
  bench::time_flushes(state, people);

  // Unculled, each subscriber gets every entry: an id of one or two bytes, and eight of position.
  const double unculled = static_cast<double>(Size) * ((Size * 10) - 126);
  const double sent = state.counters["bytes"] / static_cast<double>(state.iterations());
  state.counters["percent_saved"] = 100 * (1 - (sent / unculled));
}
BENCHMARK(cull_flush<1000>)->Name("cull_flush/1000")->UseManualTime();
BENCHMARK(cull_flush<10000>)->Name("cull_flush/10000")->UseManualTime();

void cull_copy(benchmark::State& state) { bench::time_copies(state, crowd_of<10000>()); }
BENCHMARK(cull_copy)->Name("cull_copy/10000")->UseManualTime();

/// Whether the scan has given each subscriber exactly the cursors in its view.
bool scan_is_right(const bench::crowd<>& people) {
  roomwire::cursor::decoder decoder = people.warm_decoder();
  for (std::size_t to = 0; to < people.people.size(); ++to) {
    const auto view = roomwire::cursor::viewport_options{}.region_of(people.people[to].shown);
    std::string_view body = people.sockets[to].latest();
    body.remove_prefix(people.sockets[to].head_size());
    for (std::size_t i = 0; i < people.people.size(); ++i) {
      const point at = people.people[i].at;
      if (!view.contains(at)) continue;
      // After the op of an update, the decoder reads one entry.
      const auto read =
          decoder.decode(roomwire::cursor::schema::dictionary, std::string{"\x01"}.append(body));
      if (!read || read->positions[0].key != std::to_string(i) ||
          read->positions[0].at != roomwire::cursor::narrow(at.x, at.y))
        return false;
      body.remove_prefix(i < 126 ? 9 : 10);
    }
    if (!body.empty()) return false;
  }
  return true;
}

/// The plain way: test every mover for every subscriber. It gets entries encoded once a flush, and
/// does nothing to converge, so it has less to do than the service.
void cull_scan(benchmark::State& state) {
  bench::crowd<>& people = crowd_of<1000>();
  std::vector<point> points;
  std::vector<std::string> entries(people.people.size());
  std::string body;
  std::size_t sent = 0;
  const auto prepare = [&] {
    people.move();
    people.flush();
    points.clear();
    for (const auto& each : people.people) points.push_back(each.at);
  };
  bench::time_after(state, prepare, [&] {
    for (std::size_t i = 0; i < points.size(); ++i) {
      entries[i].clear();
      roomwire::byte_writer out{entries[i]};
      out.varint(i + 2).f32(static_cast<float>(points[i].x)).f32(static_cast<float>(points[i].y));
    }
    for (std::size_t to = 0; to < people.people.size(); ++to) {
      const auto view = roomwire::cursor::viewport_options{}.region_of(people.people[to].shown);
      body.clear();
      for (std::size_t i = 0; i < points.size(); ++i) {
        const auto [x, y] = points[i];
        if (x >= view.left && x <= view.right && y >= view.top && y <= view.bottom)
          body += entries[i];
      }
      people.sockets[to].copy("\x03\x02\x01\x01\x02\x01", body);
      sent += body.size();
    }
  });
  if (sent == 0 || !scan_is_right(people)) return state.SkipWithError("wrong entries");
  state.counters["bytes"] = {static_cast<double>(sent), benchmark::Counter::kAvgIterations};
}
BENCHMARK(cull_scan)->Name("cull_scan/1000")->UseManualTime();

const bench::headline vs_scan({"cull_vs_scan",
                               "1,000 to 1,000 in schema 2, converging, against a plain scan",
                               bench::time_ratio{"cull_scan/1000", "cull_flush/1000"},
                               bench::at_least(15)});

const bench::headline saved({"cull_percent_saved", "bytes that culling saves in that room",
                             bench::counter{"cull_flush/1000", "percent_saved"}});

const bench::headline over_memcpy({"cull_10k_over_memcpy",
                                   "10,000 to 10,000 in schema 2, against copying the output",
                                   bench::time_ratio{"cull_flush/10000", "cull_copy/10000"},
                                   bench::at_most(5)});

}  // namespace
}  // namespace cull_bench

// simdjson on the JSON form of a presence `state`, and both forms under deflate.
#include <benchmark/benchmark.h>
#include <simdjson.h>
#include <zlib.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "support/figure.hpp"
#include "support/presence_workload.hpp"
#include "support/turns.hpp"

namespace {

/// Like `presence_decode`, it checks every value in full, which takes the DOM parser: On-Demand
/// does not check what it passes over.
void presence_simdjson(benchmark::State& state) {
  const bench::rosters rosters{state.range(0)};
  std::vector<simdjson::padded_string> texts;
  for (std::size_t i = 0; i < rosters.count(); ++i) texts.emplace_back(rosters.json(i).str());
  simdjson::dom::parser parser;
  std::vector<simdjson::dom::key_value_pair> read;
  const auto work = [&](std::size_t i) {
    read.clear();
    const simdjson::dom::object roster = parser.parse(texts[i]);
    for (const auto member : roster) read.push_back(member);
    return read.size();
  };
  bench::time_turns(state, texts.size(), work, [&](std::size_t i, std::size_t) {
    const auto expected = rosters.state(i).members;
    return std::equal(read.begin(), read.end(), expected.begin(), expected.end(),
                      [](const auto& got, const auto& member) {
                        return got.key == member.key &&
                               simdjson::minify(got.value) == member.value.str();
                      });
  });
}
BENCHMARK(presence_simdjson)->Arg(10)->Arg(100)->Arg(1000);

/// Writes the same `state` from a parsed document.
void presence_simdjson_write(benchmark::State& state) {
  const bench::rosters rosters{state.range(0)};
  std::vector<simdjson::dom::parser> parsers(rosters.count());
  std::vector<simdjson::dom::element> parsed;
  for (std::size_t i = 0; i < parsers.size(); ++i) {
    parsed.push_back(parsers[i].parse(simdjson::padded_string{rosters.json(i).str()}));
  }
  bench::time_turns(
      state, parsed.size(), [&](std::size_t i) { return simdjson::minify(parsed[i]); },
      [&](std::size_t i, const std::string& text) { return text == rosters.json(i).str(); });
}
BENCHMARK(presence_simdjson_write)->Arg(10)->Arg(100)->Arg(1000);

/// Under permessage-deflate with no context takeover, as with a shared compressor. 0 on failure.
std::size_t deflated_size(std::string message) {
  constexpr int raw_window_bits = -15;
  constexpr int memory_level = 8;
  constexpr std::size_t unsent_tail = 4;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, raw_window_bits, memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    return 0;
  }
  std::vector<Bytef> out((2 * message.size()) + 64);
  stream.next_in = reinterpret_cast<Bytef*>(message.data());
  stream.avail_in = static_cast<uInt>(message.size());
  stream.next_out = out.data();
  stream.avail_out = static_cast<uInt>(out.size());
  const bool is_whole = deflate(&stream, Z_SYNC_FLUSH) == Z_OK && stream.avail_out > 0;
  deflateEnd(&stream);
  return is_whole ? out.size() - stream.avail_out - unsent_tail : 0;
}

void time_deflate(benchmark::State& state, const bench::rosters& rosters) {
  const std::string frame = rosters.frame(0);
  const std::string text = rosters.envelope(0);
  const std::size_t text_size = deflated_size(text);
  std::size_t size = 0;
  for ([[maybe_unused]] const auto iteration : state) size = deflated_size(frame);
  if (size == 0 || text_size == 0) return state.SkipWithError("deflate failed");
  state.counters["bytes"] = static_cast<double>(size);
  state.counters["percent_saved"] = bench::percent_saved(size, text_size);
  state.counters["percent_saved_plain"] = bench::percent_saved(frame.size(), text.size());
}

void presence_deflate(benchmark::State& state) {
  time_deflate(state, bench::rosters{state.range(0)});
}
BENCHMARK(presence_deflate)->Arg(10)->Arg(100)->Arg(1000);

void presence_deflate_uniform(benchmark::State& state) {
  time_deflate(state, bench::rosters{state.range(0), bench::users::uniform});
}
BENCHMARK(presence_deflate_uniform)->Arg(50)->Arg(500);

const struct figures {
  figures() {
    for (const std::string size : {"10", "100", "1000"}) {
      const std::string workload = "a state of " + size + " users";
      bench::headline({"presence_decode_vs_simdjson_" + size, workload + ", every value checked",
                       bench::time_ratio{"presence_simdjson/" + size, "presence_decode/" + size}});
      bench::headline(
          {"presence_encode_vs_simdjson_" + size, workload + ", against writing a DOM",
           bench::time_ratio{"presence_simdjson_write/" + size, "presence_encode/" + size}});
      bench::headline(
          {"presence_deflated_saved_" + size, workload + ", both forms deflated, in percent",
           bench::counter{"presence_deflate/" + size, "percent_saved"}, bench::at_least(0)});
    }
    for (const std::string size : {"50", "500"}) {
      const std::string workload = "the reference implementation's " + size + " users, in percent";
      const std::string name = "presence_deflate_uniform/" + size;
      bench::headline({"presence_uniform_saved_" + size, workload,
                       bench::counter{name, "percent_saved_plain"}, bench::at_least(2)});
      bench::headline({"presence_uniform_deflated_" + size, workload + ", both forms deflated",
                       bench::counter{name, "percent_saved"}, bench::at_least(0)});
    }
  }
} declared;

}  // namespace

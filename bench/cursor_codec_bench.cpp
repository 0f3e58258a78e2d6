// The cursor codec alone: 221 cursors in each schema and motion, and then the unkind cases.
#include <roomwire/cursor/codec.hpp>

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/allocations.hpp"
#include "support/cursor_workload.hpp"
#include "support/figure.hpp"
#include "support/turns.hpp"

namespace {

using namespace roomwire::cursor;
using bench::cursor_bulks;
using bench::cursor_case;
using support::motion;

std::string payload_of(encoder& writer, std::span<const keyed_position> bulk) {
  std::string payload;
  return writer.bulk(payload, bulk) ? payload : "";
}

std::span<const keyed_position> read(decoder& reader, schema form, std::string_view payload) {
  const auto message = reader.decode(form, payload);
  return message ? message->positions : std::span<const keyed_position>{};
}

/// The size of a whole warm frame, and its saving on the whole envelope.
void count_bytes(benchmark::State& state, const cursor_case& shape) {
  support::crowd cursors{support::clustered_keys, shape.motion, shape.size};
  encoder writer{shape.form};
  double size = 0;
  for (int i = 0; i < 8; ++i) {
    cursors.step();
    size = static_cast<double>(cursors.frame(writer).size());
  }
  state.counters["bytes"] = size;
  state.counters["percent_saved"] = 100 - (100 * size / double(cursors.envelope().size()));
}

void decode_warm(benchmark::State& state, const cursor_case& shape) {
  const cursor_bulks bulks{shape};
  encoder writer{shape.form};
  const std::string first = payload_of(writer, bulks.first());
  std::vector<std::string> payloads;
  for (const auto& bulk : bulks.all()) payloads.push_back(payload_of(writer, bulk));

  decoder reader;
  const auto start = [&] {
    reader.reset();
    read(reader, shape.form, first);
  };
  start();
  bool started = false;
  const auto work = [&](std::size_t i) {
    // Tracks cannot run backwards, so each turn of schema 4 pays for a cold start.
    if (i == 0 && shape.form == schema::packed && std::exchange(started, true)) start();
    return read(reader, shape.form, payloads[i]);
  };
  bench::time_turns(state, payloads.size(), work,
                    [&](std::size_t i, auto got) { return bench::same(got, bulks.all()[i]); });
  if (shape.form != schema::packed) {
    const bench::allocation_counter allocations;
    work(0);
    state.counters["allocations"] = static_cast<double>(allocations.count());
  }
}

/// `entries[i]` is bulk `i`, in the form that the encoder is to take.
template <class Entries>
void time_encoder(benchmark::State& state, encoder& writer, const cursor_bulks& bulks,
                  const Entries& entries) {
  decoder reader;
  read(reader, writer.form(), payload_of(writer, bulks.first()));
  std::string out;
  const auto work = [&](std::size_t i) {
    out.clear();
    return writer.bulk(out, entries[i]);
  };
  bench::time_turns(state, entries.size(), work, [&](std::size_t i, bool written) {
    return written && bench::same(read(reader, writer.form(), out), bulks.all()[i]);
  });
}

void encode_interned(benchmark::State& state, const cursor_case& shape) {
  const cursor_bulks bulks{shape};
  encoder writer{shape.form};
  std::vector<std::vector<interned_position>> entries;
  for (const auto& bulk : bulks.all()) {
    entries.emplace_back();
    for (const auto& [key, at] : bulk) entries.back().push_back({writer.intern(key).value(), at});
  }
  time_encoder(state, writer, bulks, entries);
  count_bytes(state, shape);
}

void encode_strings(benchmark::State& state, const cursor_case& shape) {
  const cursor_bulks bulks{shape};
  encoder writer{shape.form};
  time_encoder(state, writer, bulks, bulks.all());
}

/// Both ends of a new connection, and its first bulk.
void cold_round_trip(benchmark::State& state, const cursor_case& shape) {
  const cursor_bulks bulks{shape};
  decoder reader;
  std::string payload;
  const auto work = [&](std::size_t i) {
    encoder writer{shape.form};
    payload = payload_of(writer, bulks.all()[i]);
    reader.reset();
    return read(reader, shape.form, payload);
  };
  bench::time_turns(state, bulks.all().size(), work,
                    [&](std::size_t i, auto got) { return bench::same(got, bulks.all()[i]); });
}

/// One update of a new key at a full table.
void evict(benchmark::State& state) {
  const auto ids = static_cast<std::size_t>(state.range(0));
  const support::crowd cursors{support::clustered_keys, motion::still, 2 * ids};
  const auto entries = cursors.positions();
  encoder writer{schema::dictionary, ids};
  std::string out;
  const auto work = [&](std::size_t i) {
    out.clear();
    return writer.update(out, entries[i]);
  };
  bench::time_turns(state, entries.size(), work,
                    [&](std::size_t, bool written) { return written && out[1] == 0; });
}
BENCHMARK(evict)->Name("cursor_evict")->Arg(6553)->Arg(65536);

using workload = void (*)(benchmark::State&, const cursor_case&);

void add(const std::string& name, workload run, const cursor_case& shape) {
  benchmark::RegisterBenchmark(name.c_str(), run, shape);
}

const bool registered = [] {
  const std::map<std::string, motion> motions{
      {"still", motion::still}, {"drifting", motion::drifting}, {"jumping", motion::jumping}};
  for (const schema form : support::all_schemas) {
    for (const auto& [name, kind] : motions) {
      const std::string suffix = "/schema" + std::to_string(static_cast<int>(form)) + '/' + name;
      add("cursor_decode" + suffix, decode_warm, {form, kind});
      add("cursor_encode" + suffix, encode_interned, {form, kind});
    }
  }
  for (const std::size_t size : {221U, 2210U}) {
    const std::string suffix = '/' + std::to_string(size);
    add("cursor_decode/shuffled" + suffix, decode_warm, {.size = size, .shuffled = true});
    add("cursor_encode/shuffled" + suffix, encode_interned, {.size = size, .shuffled = true});
    add("cursor_encode/string_keys" + suffix, encode_strings, {.size = size});
    add("cursor_encode/shuffled_string_keys" + suffix, encode_strings,
        {.size = size, .shuffled = true});
    add("cursor_cold_round_trip" + suffix, cold_round_trip, {.size = size});
  }
  return true;
}();

const bench::headline schema_2_saving(
    {"schema_2_percent_saved", "a warm bulk against its JSON",
     bench::counter{"cursor_encode/schema2/jumping", "percent_saved"}, bench::at_least(88.5)});
const bench::headline schema_4_saving(
    {"schema_4_percent_saved", "221 drifting cursors against their JSON",
     bench::counter{"cursor_encode/schema4/drifting", "percent_saved"}, bench::at_least(95)});
const bench::headline dictionary_speedup(
    {"decode_schema_2_vs_1", "a warm bulk against the same with full keys",
     bench::time_ratio{"cursor_decode/schema1/jumping", "cursor_decode/schema2/jumping"}});

}  // namespace

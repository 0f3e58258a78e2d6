// Decoding the flushes of a real room, against the same moves in other formats. Each reader checks
// its input, reuses its storage, and ends with an array of keys and positions. Ours also reads the
// room's joins and removes.
#include <roomwire/cursor/codec.hpp>

#include <benchmark/benchmark.h>
#include <cursors_generated.h>
#include <simdjson.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/capture.hpp"
#include "support/figure.hpp"
#include "support/numbered_bulks.hpp"
#include "support/turns.hpp"

namespace cursor_decode_peer_bench {
namespace {

using namespace roomwire::cursor;
using bench::captured_motion;
using entries = std::span<const keyed_position>;

/// The moves of each flush, as the library reads them from its JSON.
std::vector<std::vector<keyed_position>> bulks_of(const bench::capture& room) {
  std::vector<std::vector<keyed_position>> bulks;
  decoder reader;
  for (const bench::captured_flush& flush : room.flushes) {
    const entries read =
        reader.decode("bulk", roomwire::json::parse(flush.json).value())->positions;
    bulks.emplace_back(read.begin(), read.end());
  }
  return bulks;
}

/// Times `read(decoder, payload)` on every payload of each flush. A decoder cannot go back, so each
/// turn has a new one, which is made warm untimed.
template <class Decoder, class Read, class Check>
void time_flushes(benchmark::State& state, const bench::capture& room, Read read, Check check) {
  // Copied, so that they lie together in memory as each peer's do, and not between their JSON.
  std::vector<std::vector<std::string>> flushes;
  for (const bench::captured_flush& flush : room.flushes) flushes.push_back(flush.payloads);
  Decoder reader;
  bool is_timed = false;
  const auto work = [&](std::size_t i) {
    if (i == 0) {
      if (is_timed) state.PauseTiming();
      reader = {};
      for (const std::string& payload : room.first_payloads) read(reader, payload);
      if (is_timed) state.ResumeTiming();
      is_timed = true;
    }
    decltype(read(reader, {})) last;
    for (const std::string& payload : flushes[i]) last = read(reader, payload);
    return last;
  };
  bench::time_turns(state, flushes.size(), work, check);
}

/// JSON is many times as long, so only as much is read as fits the same cache.
template <class Read, class Check>
void time_simdjson(benchmark::State& state, const bench::capture& room, Read read, Check check) {
  constexpr std::size_t stride = 8;
  std::vector<simdjson::padded_string> texts;
  for (std::size_t i = 0; i < room.flushes.size(); i += stride) {
    texts.emplace_back(room.flushes[i].json);
  }
  simdjson::ondemand::parser parser;
  std::vector<decltype(read(std::string_view{}, simdjson::ondemand::object{}))> all;
  const auto work = [&](std::size_t i) {
    all.clear();
    simdjson::ondemand::document bulk = parser.iterate(texts[i]);
    for (simdjson::ondemand::object entry : bulk) {
      const std::string_view key = entry.find_field("key");
      all.push_back(read(key, entry.find_field("data")));
    }
    return std::span{all};
  };
  bench::time_turns(state, texts.size(), work,
                    [&](std::size_t i, auto got) { return check(i * stride, got); });
}

void ours(benchmark::State& state, schema form, captured_motion motion) {
  const bench::capture& room = bench::capture_of(form, motion);
  const auto bulks = bulks_of(room);
  time_flushes<decoder>(
      state, room,
      [form](decoder& reader, std::string_view payload) {
        return reader.decode(form, payload).value().positions;
      },
      [&](std::size_t i, entries got) { return bench::same(got, bulks[i]); });
}

void with_simdjson(benchmark::State& state, schema form, captured_motion motion) {
  const bench::capture& room = bench::capture_of(form, motion);
  const auto bulks = bulks_of(room);
  time_simdjson(
      state, room,
      [](std::string_view key, simdjson::ondemand::object data) {
        const double x = data.find_field("x");
        const double y = data.find_field("y");
        return keyed_position{key, {static_cast<float>(x), static_cast<float>(y)}};
      },
      [&](std::size_t i, entries got) { return bench::same(got, bulks[i]); });
}

bench::numbered_bulks numbered_capture() {
  return bench::numbered_bulks{
      bulks_of(bench::capture_of(schema::dictionary, captured_motion::jumping))};
}

void with_protobuf(benchmark::State& state) {
  bench::numbered_bulks bulks = numbered_capture();
  bench::proto::Bulk message;
  std::vector<std::string> payloads;
  for (const auto& bulk : bulks.all()) write_protobuf(payloads.emplace_back(), message, bulk);
  bench::time_turns(
      state, payloads.size(),
      [&](std::size_t i) { return read_protobuf(payloads[i], message, bulks); },
      [&](std::size_t i, entries got) { return bulks.matches(i, got); });
}

void with_flatbuffers(benchmark::State& state) {
  bench::numbered_bulks bulks = numbered_capture();
  std::vector<std::vector<std::uint8_t>> payloads;
  for (const auto& bulk : bulks.all()) {
    std::vector<bench::flat::Cursor> cursors;
    for (const auto& [id, at] : bulk) cursors.emplace_back(id, at.x, at.y);
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(bench::flat::CreateBulkDirect(builder, &cursors));
    payloads.emplace_back(builder.GetBufferPointer(),
                          builder.GetBufferPointer() + builder.GetSize());
  }
  const auto work = [&](std::size_t i) {
    flatbuffers::Verifier verifier{payloads[i].data(), payloads[i].size()};
    if (!bench::flat::VerifyBulkBuffer(verifier)) return entries{};
    const auto& cursors = *bench::flat::GetBulk(payloads[i].data())->cursors();
    return bulks.resolve(cursors, [](const bench::flat::Cursor* cursor) {
      return bench::numbered_position{cursor->id(), {cursor->x(), cursor->y()}};
    });
  };
  bench::time_turns(state, payloads.size(), work,
                    [&](std::size_t i, entries got) { return bulks.matches(i, got); });
}

struct stateful_move {
  std::string_view key;
  point at;
  std::string_view tool;
  std::string_view color;
};

/// Whether the moves are those of the JSON, each to within `error`.
bool matches(std::span<const stateful_move> moves, std::string_view json, double error) {
  std::size_t count = 0;
  for (const roomwire::json::view entry : roomwire::json::parse(json).value().elements()) {
    if (count == moves.size()) return false;
    const auto& [key, at, tool, color] = moves[count++];
    const roomwire::json::view data = entry["data"];
    if (!entry["key"].is(key) || !data["tool"].is(tool) || !data["color"].is(color) ||
        std::abs(data["x"].as_number().value() - at.x) > error ||
        std::abs(data["y"].as_number().value() - at.y) > error)
      return false;
  }
  return count == moves.size();
}

const bench::capture& whiteboard() {
  return bench::capture_of(schema::extended, captured_motion::whiteboard);
}

/// Each move comes with its cursor's state, as checked JSON text that changes only when it does.
/// Taking the tool and the colour out of that text is not timed, though simdjson's doing so is.
void ours_stateful(benchmark::State& state) {
  const bench::capture& room = whiteboard();
  const auto check = [&](std::size_t i, std::span<const change> got) {
    const auto unquoted = [](std::string_view text) { return text.substr(1, text.size() - 2); };
    std::vector<stateful_move> moves;
    for (const auto& [kind, key, at, value] : got) {
      if (kind != change_kind::move && kind != change_kind::position) continue;
      moves.push_back({key, at, unquoted(value["tool"].str()), unquoted(value["color"].str())});
    }
    return matches(moves, room.flushes[i].json, 0.25);
  };
  time_flushes<extended_decoder>(
      state, room,
      [](extended_decoder& reader, std::string_view payload) {
        return reader.decode(payload).value().changes;
      },
      check);
}

void simdjson_stateful(benchmark::State& state) {
  const bench::capture& room = whiteboard();
  time_simdjson(
      state, room,
      [](std::string_view key, simdjson::ondemand::object data) {
        return stateful_move{key,
                             {data.find_field("x"), data.find_field("y")},
                             data.find_field("tool"),
                             data.find_field("color")};
      },
      [&](std::size_t i, auto got) { return matches(got, room.flushes[i].json, 0); });
}

const bool registered = [] {
  using benchmark::RegisterBenchmark;
  constexpr auto jumping = captured_motion::jumping;
  constexpr auto on_screen = captured_motion::on_screen;
  RegisterBenchmark("room_decode/2", ours, schema::dictionary, jumping);
  RegisterBenchmark("room_decode/2/simdjson", with_simdjson, schema::dictionary, jumping);
  RegisterBenchmark("room_decode/2/protobuf", with_protobuf);
  RegisterBenchmark("room_decode/2/flatbuffers", with_flatbuffers);
  RegisterBenchmark("room_decode/4", ours, schema::packed, on_screen);
  RegisterBenchmark("room_decode/4/simdjson", with_simdjson, schema::packed, on_screen);
  RegisterBenchmark("room_decode/128", ours_stateful);
  RegisterBenchmark("room_decode/128/simdjson", simdjson_stateful);

  const auto add = [](const char* key, const char* what, const std::string& own, const char* peer,
                      double target) {
    bench::figures().push_back(
        {key, what, bench::time_ratio{own + '/' + peer, own}, bench::at_least(target)});
  };
  add("decode_vs_simdjson", "a room's flush of 221 jumping cursors in schema 2, against its JSON",
      "room_decode/2", "simdjson", 60);
  add("decode_vs_protobuf", "the same, as repeated (id, x, y) messages", "room_decode/2",
      "protobuf", 15);
  add("decode_vs_flatbuffers", "the same, as a verified vector of structs", "room_decode/2",
      "flatbuffers", 1);
  add("schema4_decode_vs_simdjson",
      "the movers among 221 on pointer paths in schema 4, against their JSON", "room_decode/4",
      "simdjson", 8);
  add("stateful_decode_vs_simdjson", "the same on the extended wire, with a tool and a colour",
      "room_decode/128", "simdjson", 25);
  return true;
}();

}  // namespace
}  // namespace cursor_decode_peer_bench

// The warm 221-cursor bulk of schema 2 in other formats. Like `cursor_decode`, each reader checks
// its input and ends with an array of keys and positions. Like `cursor_encode`, the writer starts
// from an array of ids and positions. All reuse their storage.
#include <roomwire/cursor/codec.hpp>

#include <benchmark/benchmark.h>
#include <cursors.pb.h>
#include <cursors_generated.h>
#include <simdjson.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/cursor_workload.hpp"
#include "support/figure.hpp"
#include "support/turns.hpp"

namespace {

using roomwire::cursor::keyed_position;
using roomwire::cursor::position;
using entries = std::span<const keyed_position>;

struct numbered_position {
  std::uint32_t id;
  position at;
};

/// The bulks with ids for keys, and the way back.
class numbered_bulks {
 public:
  numbered_bulks() {
    for (const keyed_position& entry : bulks_.first()) keys_.push_back(entry.key);
    for (const auto& bulk : bulks_.all()) {
      auto& made = numbered_.emplace_back();
      for (std::uint32_t id = 0; id < bulk.size(); ++id) made.push_back({id, bulk[id].at});
    }
  }

  [[nodiscard]] const auto& all() const { return numbered_; }
  [[nodiscard]] bool matches(std::size_t i, entries got) const {
    return bench::same(got, bulks_.all()[i]);
  }

  /// `get` turns one of `cursors` into a `numbered_position`.
  template <class Cursors, class Get>
  entries resolve(const Cursors& cursors, Get get) {
    const auto count = static_cast<std::size_t>(cursors.size());
    if (resolved_.size() < count) resolved_.resize(count);
    const std::span<const std::string_view> keys = keys_;
    keyed_position* out = resolved_.data();
    for (const auto& cursor : cursors) {
      const auto [id, at] = get(cursor);
      if (id >= keys.size()) return {};
      *out++ = {keys[id], at};
    }
    return {resolved_.data(), count};
  }

 private:
  bench::cursor_bulks bulks_{{}};
  std::vector<std::string_view> keys_;
  std::vector<std::vector<numbered_position>> numbered_;
  std::vector<keyed_position> resolved_;
};

void simdjson_decode(benchmark::State& state) {
  // The same crowd as in `cursor_bulks`. Fewer texts, so that they fit in the same cache.
  support::crowd cursors{support::clustered_keys, support::motion::jumping};
  std::vector<simdjson::padded_string> texts;
  std::vector<std::vector<keyed_position>> expected;
  while (texts.size() < 32) {
    cursors.step();
    const std::string envelope = cursors.envelope();
    texts.emplace_back(roomwire::json::parse(envelope).value()["data"].str());
    expected.push_back(cursors.positions());
  }
  simdjson::ondemand::parser parser;
  std::vector<keyed_position> read;
  const auto work = [&](std::size_t i) {
    read.clear();
    simdjson::ondemand::document bulk = parser.iterate(texts[i]);
    for (simdjson::ondemand::object entry : bulk) {
      const std::string_view key = entry.find_field("key");
      simdjson::ondemand::object data = entry.find_field("data");
      const double x = data.find_field("x");
      const double y = data.find_field("y");
      read.push_back({key, {static_cast<float>(x), static_cast<float>(y)}});
    }
    return entries{read};
  };
  bench::time_turns(state, texts.size(), work,
                    [&](std::size_t i, entries got) { return bench::same(got, expected[i]); });
}
BENCHMARK(simdjson_decode)->Name("cursor_decode/simdjson");

bool write_protobuf(std::string& out, bench::proto::Bulk& message,
                    std::span<const numbered_position> bulk) {
  message.Clear();
  for (const auto& [id, at] : bulk) {
    bench::proto::Cursor& cursor = *message.add_cursors();
    cursor.set_id(id);
    cursor.set_x(at.x);
    cursor.set_y(at.y);
  }
  return message.SerializeToString(&out);
}

entries read_protobuf(const std::string& bytes, bench::proto::Bulk& message,
                      numbered_bulks& bulks) {
  if (!message.ParseFromString(bytes)) return {};
  return bulks.resolve(message.cursors(), [](const bench::proto::Cursor& cursor) {
    return numbered_position{cursor.id(), {cursor.x(), cursor.y()}};
  });
}

void protobuf_decode(benchmark::State& state) {
  numbered_bulks bulks;
  bench::proto::Bulk message;
  std::vector<std::string> payloads;
  for (const auto& bulk : bulks.all()) write_protobuf(payloads.emplace_back(), message, bulk);
  bench::time_turns(
      state, payloads.size(),
      [&](std::size_t i) { return read_protobuf(payloads[i], message, bulks); },
      [&](std::size_t i, entries got) { return bulks.matches(i, got); });
}
BENCHMARK(protobuf_decode)->Name("cursor_decode/protobuf");

void protobuf_encode(benchmark::State& state) {
  numbered_bulks bulks;
  bench::proto::Bulk message;
  std::string out;
  bench::time_turns(
      state, bulks.all().size(),
      [&](std::size_t i) { return write_protobuf(out, message, bulks.all()[i]); },
      [&](std::size_t i, bool written) {
        return written && bulks.matches(i, read_protobuf(out, message, bulks));
      });
}
BENCHMARK(protobuf_encode)->Name("cursor_encode/protobuf");

void flatbuffers_decode(benchmark::State& state) {
  numbered_bulks bulks;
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
      return numbered_position{cursor->id(), {cursor->x(), cursor->y()}};
    });
  };
  bench::time_turns(state, payloads.size(), work,
                    [&](std::size_t i, entries got) { return bulks.matches(i, got); });
}
BENCHMARK(flatbuffers_decode)->Name("cursor_decode/flatbuffers");

constexpr const char* our_decode = "cursor_decode/schema2/jumping";
constexpr const char* our_encode = "cursor_encode/schema2/jumping";

const bench::headline vs_simdjson({"decode_vs_simdjson",
                                   "a warm 221-cursor bulk, keys resolved, against its JSON",
                                   bench::time_ratio{"cursor_decode/simdjson", our_decode},
                                   bench::at_least(25)});
const bench::headline full_keys_vs_simdjson(
    {"decode_schema_1_vs_simdjson", "a bulk with full keys, against its JSON",
     bench::time_ratio{"cursor_decode/simdjson", "cursor_decode/schema1/jumping"}});
const bench::headline vs_protobuf({"decode_vs_protobuf",
                                   "the same, as repeated (id, x, y) messages",
                                   bench::time_ratio{"cursor_decode/protobuf", our_decode},
                                   bench::at_least(7)});
const bench::headline vs_flatbuffers({"decode_vs_flatbuffers",
                                      "the same, as a verified vector of structs",
                                      bench::time_ratio{"cursor_decode/flatbuffers", our_decode},
                                      bench::at_least(0.6)});
const bench::headline encode_vs_protobuf({"encode_vs_protobuf",
                                          "the same bulk, from interned cursors",
                                          bench::time_ratio{"cursor_encode/protobuf", our_encode},
                                          bench::at_least(10)});

}  // namespace

#include <roomwire/base/byte_writer.hpp>
#include <roomwire/cursor/codec.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/catch.hpp"
#include "support/cursor_streams.hpp"
#include "support/vectors.hpp"

namespace cursor_decoder_test {

using namespace roomwire;
using cursor::schema;
using support::describe;
using support::from_hex;

/// The event, or else the message of the error.
std::string read(cursor::decoder& decoder, schema form, std::string_view hex) {
  const std::string payload = from_hex(hex);
  const auto message = decoder.decode(form, payload);
  return message ? describe(*message) : message.error().message;
}

TEST_CASE("bad cursor input names its cause and its place") {
  const auto [form, hex, code, offset] = GENERATE(table<int, std::string, errc, std::size_t>({
      {0, "03 0161", errc::unknown_schema, 0},
      {5, "03 0161", errc::unknown_schema, 0},
      {1, "06 0161", errc::unknown_op, 0},
      {1, "03 0261ff", errc::invalid_utf8, 3},
      {1, "04 0161 02 7b78", errc::invalid_json, 5},
      {1, "01 0161 00000000 7fc00000", errc::not_finite, 3},
      {1, "02 ffffffffffffff0f", errc::truncated, 1},
      {2, "03 02", errc::unbound_id, 1},
      {2, "03 00 808004 0161", errc::out_of_range, 1},
      {2, "02 02 00000161 0000000000000000 02 ff80000000000000", errc::not_finite, 15},
      {3, "02 8080808080808010 00", errc::out_of_range, 1},
      {4, "01 00 010161 7ff0000000000000 0000000000000000", errc::not_finite, 5},
      {4, "01 00 010161 0000000000000000 3fb999999999999a", errc::out_of_range, 13},
      {4, "02 00 02 010161 010161 3ff8000000000000 0000000000000000 c0", errc::out_of_range, 25},
      {4, "02 00 02 010161 010161 3ff8000000000000 0000000000000000 ff0760", errc::out_of_range,
       25},
  }));
  INFO(hex);
  cursor::decoder decoder;
  const auto message = decoder.decode(static_cast<std::uint8_t>(form), from_hex(hex));
  REQUIRE_FALSE(message);
  CHECK(message.error().code == code);
  CHECK(message.error().offset == offset);
}

TEST_CASE("a cursor payload cut at any length is refused and changes nothing") {
  const schema form = GENERATE(from_range(support::all_schemas));
  cursor::encoder encoder{form, 2};
  cursor::decoder decoder;
  std::int64_t now_ms = 0;
  for (const std::string_view text : {
           R"(catalog [{"key":"a","user":{"n":1}},{"key":"b","user":null}])",
           R"(update {"key":"a","data":{"x":1,"y":2.5}})",
           R"(bulk [{"key":"a","data":{"x":9,"y":3.5}},{"key":"c","data":{"x":1,"y":2}}])",
           R"(bulk [{"key":"b","data":{"x":4,"y":4}},{"key":"a","data":{"x":900,"y":-0.25}}])",
           R"(remove {"key":"a"})",
           R"(join {"key":"c","user":"C"})",
           R"(bulk [{"key":"c","data":{"x":2,"y":2}},{"key":"a","data":{"x":7,"y":7}}])",
       }) {
    INFO(text);
    const std::size_t space = text.find(' ');
    std::string payload;
    REQUIRE(encoder.encode(payload, text.substr(0, space), json::parse(text.substr(space)).value(),
                           now_ms += 200));
    for (std::size_t size = 0; size < payload.size(); ++size) {
      const auto cut = decoder.decode(form, payload.substr(0, size));
      REQUIRE_FALSE(cut);
      CHECK(cut.error().code == errc::truncated);
      CHECK(cut.error().offset <= size);
    }
    const auto whole = decoder.decode(form, payload).value();
    CHECK(describe(whole) == text);
    const bool stamped = form >= schema::stamped && !whole.positions.empty();
    CHECK(whole.time_ms.value_or(-1) == (stamped ? now_ms : -1));
  }
}

TEST_CASE("a refused frame leaves an id with its old key and that key's tracks") {
  cursor::decoder decoder;
  read(decoder, schema::packed, "01 00 00000161 3ff0000000000000 3ff0000000000000");
  read(decoder, schema::packed, "01 00 00010162 4000000000000000 4000000000000000");
  CHECK(read(decoder, schema::packed, "01 00 00000162") == "input ends inside a position");
  CHECK(read(decoder, schema::packed, "01 00 02 00") ==
        R"(update {"key":"a","data":{"x":1,"y":1}})");
}

TEST_CASE("a key outlives its payload, and the rebinding of its id within a frame") {
  cursor::decoder decoder;
  std::string previous = "first";
  read(decoder, schema::dictionary, "03 0000 056669727374");
  for (std::size_t size = 0; size < 200; ++size) {
    const std::string next(size, static_cast<char>('a' + (size % 26)));
    std::string payload;
    byte_writer{payload}.u8(2).varint(3).u8(2).f64(0).u8(0).u8(0).str(next).f64(0).u8(2).f64(0);
    const auto entries = decoder.decode(schema::dictionary, payload).value().positions;
    REQUIRE(entries[0].key == previous);
    REQUIRE(entries[1].key == next);
    REQUIRE(entries[2].key == next);
    payload.assign(payload.size(), '?');
    previous = next;
  }
}

TEST_CASE("schemas share one dictionary and one clock") {
  cursor::decoder decoder;
  CHECK(read(decoder, schema::dictionary, "04 00070161 0131") == R"(join {"key":"a","user":1})");
  CHECK(decoder.decode(schema::stamped, from_hex("02 64 00")).value().time_ms == 100);
  CHECK(read(decoder, schema::packed, "01 05 09 3ff0000000000000 4000000000000000") ==
        R"(update {"key":"a","data":{"x":1,"y":2}})");
  CHECK(read(decoder, schema::dictionary, "01 09 42c80000 43480000") ==
        R"(update {"key":"a","data":{"x":100,"y":200}})");
  CHECK(read(decoder, schema::packed, "01 05 09 00") ==
        R"(update {"key":"a","data":{"x":1,"y":2}})");
  CHECK(decoder.decode(schema::stamped, from_hex("02 01 00")).value().time_ms == 111);

  CHECK(read(decoder, schema::full_keys, "03 0161") == R"(remove {"key":"a"})");
  CHECK(read(decoder, schema::packed, "01 05 09 00") == "input ends inside a position");
  decoder.reset();
  CHECK(read(decoder, schema::dictionary, "03 09") == "cursor id is not bound");
}

TEST_CASE("a peer cannot grow a cursor decoder past its limits") {
  cursor::decoder decoder{
      {.max_ids = 3, .max_key_size = 3, .max_total_key_bytes = 4, .max_tracks = 2}};
  CHECK(read(decoder, schema::dictionary, "03 0003 0161") == "cursor id is past max_ids");
  CHECK(read(decoder, schema::dictionary, "03 0000 0461616161") ==
        "bound key is past max_key_size");
  CHECK(read(decoder, schema::dictionary, "03 0000 03616161") == R"(remove {"key":"aaa"})");
  CHECK(read(decoder, schema::dictionary, "03 0001 026262") ==
        "bound keys are past max_total_key_bytes");
  CHECK(read(decoder, schema::dictionary, "03 0000 03626262") == R"(remove {"key":"bbb"})");

  const auto first_position = [&](const std::string& key_hex) {
    return read(decoder, schema::packed, "01 00 01" + key_hex + std::string(32, '0'));
  };
  CHECK(first_position("056161616161") == "keys with tracks are past max_total_key_bytes");
  CHECK(first_position("0161").starts_with("update"));
  CHECK(first_position("0162").starts_with("update"));
  CHECK(first_position("0163") == "keys with tracks are past max_tracks");
  read(decoder, schema::packed, "03 010161");
  CHECK(first_position("0163").starts_with("update"));
}

TEST_CASE("ids of every width are read in any order") {
  const std::size_t run = GENERATE(1U, 3U, 40U);
  const std::vector<std::uint64_t> ids{0, 125, 126, 16381, 16382, 65535};
  cursor::decoder decoder;
  std::vector<std::string> keys;
  for (const std::uint64_t id : ids) {
    std::string binding;
    byte_writer{binding}.u8(3).u8(0).varint(id).str(keys.emplace_back(std::to_string(id)));
    REQUIRE(decoder.decode(schema::dictionary, binding));
  }

  INFO("run and seed " << run);
  random_stream random{seed{run}};
  std::vector<cursor::keyed_position> expected;
  std::string payload;
  byte_writer{payload}.u8(2).varint(600);
  while (expected.size() < 600) {
    const auto pick = static_cast<std::size_t>(random.next() % ids.size());
    for (std::size_t i = 0; i < run; ++i) {
      const cursor::position at{static_cast<float>(random.fraction()), -1.5};
      byte_writer{payload}.varint(ids[pick] + 2).f32(at.x).f32(at.y);
      expected.push_back({keys[pick], at});
    }
  }
  const auto entries = decoder.decode(schema::dictionary, payload).value().positions;
  CHECK(std::vector(entries.begin(), entries.end()) == expected);
}

TEST_CASE("cursor events read from JSON are written back the same") {
  const auto [name, data] = GENERATE(table<std::string, std::string>({
      {"time", R"({"t":1720094400000})"},
      {"you", R"({"key":"a\"b"})"},
      {"update", R"({"key":"a","data":{"x":0.1,"y":2,"tool":"pen"}})"},
      {"bulk", R"([{"key":"a\n","data":{"x":0.1,"y":2}},{"key":"b\n","data":7}])"},
      {"catalog", R"([{"key":"a","user":{"id":9007199254740993}}])"},
  }));
  cursor::decoder decoder;
  CHECK(describe(decoder.decode(name, json::parse(data).value()).value()) == name + ' ' + data);
}

TEST_CASE("cursor JSON of another shape is refused, and a keyless entry is left out") {
  cursor::decoder decoder;
  CHECK(decoder.decode("wave", json::literal("{}")).error().code == errc::unknown_op);
  CHECK(decoder.decode("bulk", json::literal("{}")).error().code == errc::wrong_shape);
  CHECK(decoder.decode("you", json::literal(R"({"key":7})")).error().code == errc::wrong_shape);
  CHECK(decoder.decode("time", json::literal(R"({"t":1e99})")).error().code == errc::wrong_shape);
  CHECK(describe(decoder.decode("catalog", json::literal(R"([7,{"key":"a"}])")).value()) ==
        R"(catalog [{"key":"a","user":null}])");
}

}  // namespace cursor_decoder_test

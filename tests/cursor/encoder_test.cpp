#include <roomwire/base/byte_writer.hpp>
#include <roomwire/cursor/codec.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <tuple>
#include <vector>

#include "support/catch.hpp"
#include "support/cursor_streams.hpp"
#include "support/vectors.hpp"

namespace cursor_encoder_test {

using namespace roomwire;
using cursor::schema;
using support::from_hex;
using support::to_hex;

std::string update(cursor::encoder& encoder, std::string_view key, cursor::position at,
                   std::int64_t now_ms = 0) {
  std::string payload;
  REQUIRE(encoder.update(payload, {key, at}, now_ms));
  return payload;
}

std::string remove(cursor::encoder& encoder, std::string_view key) {
  std::string payload;
  REQUIRE(encoder.remove(payload, key));
  return payload;
}

TEST_CASE("each cursor schema writes its worked example") {
  cursor::encoder full{schema::full_keys};
  CHECK(update(full, "a", {100, 200}) == from_hex("01 0161 42c80000 43480000"));

  cursor::encoder dictionary{schema::dictionary};
  CHECK(update(dictionary, "a", {100, 200}) == from_hex("01 00000161 42c80000 43480000"));
  CHECK(update(dictionary, "a", {101, 199}) == from_hex("01 02 42ca0000 43470000"));

  cursor::encoder stamped{schema::stamped};
  CHECK(update(stamped, "a", {100, 200}, 5000) == from_hex("01 8827 00000161 42c80000 43480000"));
  CHECK(update(stamped, "a", {101, 199}, 5016) == from_hex("01 10 02 42ca0000 43470000"));
  CHECK(update(stamped, "a", {101, 199}, -7) == from_hex("01 00 02 42ca0000 43470000"));

  cursor::encoder packed{schema::packed};
  CHECK(update(packed, "a", {100, 200}, 5000) ==
        from_hex("01 8827 00000161 4059000000000000 4069000000000000"));
  CHECK(update(packed, "a", {101, 199}, 5016) == from_hex("01 10 02 4057f0"));
  CHECK(update(packed, "a", {102, 198}, 5032) == from_hex("01 10 02 00"));
  CHECK(update(packed, "a", {102.5, 198}, 5048) == from_hex("01 10 02 e9014040"));
  CHECK(update(packed, "a", {102.5, 198}, 5064) == from_hex("01 10 02 80"));
  CHECK(update(packed, "a", {102, 198}, 5080) == from_hex("01 10 02 d0"));
}

TEST_CASE("negative zero does not flip later signs in schema 4") {
  cursor::encoder encoder{schema::packed};
  cursor::decoder decoder;
  for (const float x : {5.0F, -0.0F, 1.5F, 2.5F, 3.0F, 4.0F}) {
    const std::string payload = update(encoder, "a", {x, 0});
    CHECK(decoder.decode(schema::packed, payload).value().positions[0].at.x == x);
  }
}

TEST_CASE("a cursor encoder that declines is unchanged") {
  const schema form = GENERATE(from_range(support::all_schemas));
  cursor::encoder tried{form, 1};
  cursor::encoder untried{form, 1};
  const cursor::interned_key a = tried.intern("a").value();
  CHECK(update(tried, "a", {1, 2}, 10) == update(untried, "a", {1, 2}, 10));

  constexpr float infinity = std::numeric_limits<float>::infinity();
  const std::vector<cursor::keyed_position> infinite{{"b", {1, 2}}, {"a", {3, infinity}}};
  const std::vector<cursor::interned_position> unknown{{a, {5, 6}}, {{}, {7, 8}}};
  const std::vector<cursor::keyed_value> garbled{{"b"}, {"\xff"}};
  std::string out = "kept";
  CHECK_FALSE(tried.bulk(out, infinite, 99));
  CHECK_FALSE(tried.bulk(out, unknown, 99));
  CHECK_FALSE(tried.update(out, {a, {-infinity, 0}}, 99));
  CHECK_FALSE(tried.catalog(out, garbled));
  CHECK_FALSE(tried.remove(out, "\xff"));
  CHECK_FALSE(tried.encode(out, "update", json::literal(R"({"key":"b","data":{"x":1e39,"y":0}})")));
  CHECK_FALSE(tried.encode(out, "catalog", json::literal(R"([{"key":"b"},{"key":7}])")));
  CHECK_FALSE(tried.encode(out, "you", json::literal(R"({"key":"b"})")));
  CHECK_FALSE(tried.encode(out, cursor::event{cursor::event_kind::update}));
  CHECK(out == "kept");
  CHECK(update(tried, "a", {2, 3}, 20) == update(untried, "a", {2, 3}, 20));
}

TEST_CASE("an interned key lasts until its last release") {
  cursor::encoder encoder{schema::dictionary};
  CHECK(encoder.intern("\xff").error().code == errc::invalid_utf8);
  const cursor::interned_key a = encoder.intern("a").value();
  encoder.release(encoder.intern("a").value());
  std::string out;
  CHECK(encoder.update(out, {a, {}}));
  encoder.release(a);
  CHECK_FALSE(encoder.update(out, {a, {}}));

  const cursor::interned_key b = encoder.intern("b").value();
  encoder.release(b);
  const cursor::interned_key c = encoder.intern("c").value();
  encoder.release(b);
  CHECK_FALSE(encoder.update(out, {b, {}}));
  CHECK(encoder.update(out, {c, {}}));
}

TEST_CASE("a full table has three-byte ids and gives up the least recently used") {
  cursor::encoder encoder{schema::dictionary};
  cursor::decoder decoder;
  const support::crowd everyone{support::short_keys, support::motion::still, cursor::max_ids};
  const auto positions = everyone.positions();
  std::string payload;
  REQUIRE(encoder.bulk(payload, positions));
  REQUIRE(decoder.decode(schema::dictionary, payload));

  CHECK(to_hex(remove(encoder, "16381")) == "03ff7f");
  CHECK(to_hex(remove(encoder, "16382")) == "03808001");
  CHECK(decoder.decode(schema::dictionary, remove(encoder, "65535")).value().key == "65535");
  CHECK(to_hex(remove(encoder, "0")) == "0302");
  CHECK(remove(encoder, "x") == from_hex("03 00 01 0178"));
  CHECK(remove(encoder, "1") == from_hex("03 00 02 0131"));
}

TEST_CASE("a very long key is written in full each time") {
  cursor::encoder encoder{schema::packed};
  cursor::decoder decoder;
  const std::string key(cursor::max_bound_key_size + GENERATE(0U, 1U), 'k');
  std::string payload;
  for (const float x : {1.0F, 2.0F}) {
    payload = update(encoder, key, {x, 0});
    CHECK(decoder.decode(schema::packed, payload).value().positions[0] ==
          cursor::keyed_position{key, {x, 0}});
  }
  CHECK((payload.size() > key.size()) == (key.size() > cursor::max_bound_key_size));
}

/// The rule for ids, by a search of the whole table.
struct plain_table {
  struct binding {
    std::string key;
    int last_use;
    int order;
  };

  std::size_t capacity;
  std::vector<binding> by_id{};
  int bindings = 0;

  void write(byte_writer out, const std::string& key, int message) {
    auto place = std::find_if(by_id.begin(), by_id.end(), [&](auto& b) { return b.key == key; });
    if (place != by_id.end()) {
      place->last_use = message;
      out.varint(static_cast<std::size_t>(place - by_id.begin()) + 2);
      return;
    }
    if (by_id.size() < capacity) by_id.push_back({"", -1, 0});
    place = std::min_element(by_id.begin(), by_id.end(), [](auto& a, auto& b) {
      return std::tie(a.last_use, a.order) < std::tie(b.last_use, b.order);
    });
    if (place == by_id.end() || place->last_use == message) {
      out.u8(1).str(key);
      return;
    }
    *place = {key, message, ++bindings};
    out.u8(0).varint(static_cast<std::size_t>(place - by_id.begin())).str(key);
  }
};

TEST_CASE("eviction agrees with a plain search, from strings and from interned keys") {
  const std::size_t capacity = GENERATE(0U, 1U, 2U, 5U, 12U);
  INFO("capacity and seed " << capacity);
  random_stream random{seed{capacity}};
  plain_table model{capacity};
  cursor::encoder encoder{schema::dictionary, capacity};
  std::vector<std::string> keys;
  std::vector<cursor::interned_key> handles;
  for (std::size_t i = 0; i < capacity + 4; ++i) {
    keys.push_back(std::to_string(i));
    handles.push_back(i % 4 == 3 ? cursor::interned_key{} : encoder.intern(keys[i]).value());
  }

  for (int message = 0; message < 600; ++message) {
    const std::uint64_t count = random.next() % 7;
    std::vector<cursor::keyed_position> by_string;
    std::vector<cursor::interned_position> by_handle;
    std::string expected;
    byte_writer{expected}.u8(2).varint(count);
    while (by_string.size() < count) {
      const auto pick = static_cast<std::size_t>(random.next() % keys.size());
      by_string.push_back({keys[pick]});
      by_handle.push_back({handles[pick]});
      model.write(byte_writer{expected}, keys[pick], message);
      byte_writer{expected}.f32(0).f32(0);
    }
    std::string payload;
    REQUIRE((encoder.bulk(payload, by_handle) || encoder.bulk(payload, by_string)));
    REQUIRE(to_hex(payload) == to_hex(expected));
  }
}

}  // namespace cursor_encoder_test

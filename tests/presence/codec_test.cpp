#include <roomwire/presence/codec.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace presence_codec_test {

using namespace roomwire;
using support::from_hex;
using support::to_hex;

std::string json_of(const presence::event& message) {
  std::string text;
  write_json(text, message);
  return text;
}

TEST_CASE("a presence diff is its joins and then its leaves") {
  const std::vector<presence::entry> joins{{"a", json::literal(R"({"n":1})")}};
  const std::vector<presence::entry> leaves{{"b", json::literal("2")}};
  const presence::event diff{presence::event_kind::diff, joins, leaves};
  std::string out = "head";
  REQUIRE(presence::encode(out, diff));
  CHECK(out == "head" + from_hex("02 01 0161 077b226e223a317d 01 0162 0132"));
  CHECK(json_of(diff) == R"({"joins":{"a":{"n":1}},"leaves":{"b":2}})");

  presence::decoder decoder;
  const std::string_view payload = std::string_view{out}.substr(4);
  const auto read = decoder.decode(presence::schema, payload).value();
  CHECK(json_of(read) == json_of(diff));
  CHECK(read.members[0].key.data() == &payload[3]);

  for (std::size_t size = 0; size < payload.size(); ++size) {
    const auto cut = decoder.decode(presence::schema, payload.substr(0, size));
    REQUIRE_FALSE(cut);
    CHECK(cut.error().code == errc::truncated);
    CHECK(cut.error().offset <= size);
  }
}

TEST_CASE("presence keys are listed as JavaScript lists them") {
  const std::vector<presence::entry> roster{{"b"},          {"10"},         {"2"}, {"01"},
                                            {"4294967295"}, {"4294967294"}, {"0"}};
  const presence::event state{presence::event_kind::state, roster};
  CHECK(json_of(state) == R"({"0":null,"2":null,"10":null,"4294967294":null,"b":null,)"
                          R"("01":null,"4294967295":null})");
  std::string payload;
  REQUIRE(presence::encode(payload, state));
  presence::decoder decoder;
  std::string keys;
  for (const auto& member : decoder.decode(presence::schema, payload).value().members) {
    keys.append(member.key).append(" ");
  }
  CHECK(keys == "0 2 10 4294967294 b 01 4294967295 ");
}

TEST_CASE("a large roster of descending numbers comes out ascending") {
  constexpr std::size_t size = 5000;
  std::vector<std::string> keys;
  for (std::size_t i = size; i-- > 0;) keys.push_back(std::to_string(i * 7919));
  std::vector<presence::entry> roster;
  for (const std::string& key : keys) roster.push_back({key});
  std::string payload;
  REQUIRE(presence::encode(payload, {presence::event_kind::heartbeat, roster}));

  presence::decoder decoder;
  std::vector<std::string> read;
  for (const auto& member : decoder.decode(presence::schema, payload).value().members) {
    read.emplace_back(member.key);
  }
  CHECK(read == std::vector<std::string>(keys.rbegin(), keys.rend()));
}

TEST_CASE("presence events read from JSON are written back the same") {
  const auto [name, data, binary] = GENERATE(table<std::string, std::string, bool>({
      {"state", "{}", true},
      {"state", R"({"a\n":1,"b\"":{"id":9007199254740993},"c\\":[]})", true},
      {"state", R"({"a":1,"a":2})", true},
      {"heartbeat", R"({"a":null})", true},
      {"heartbeat", R"(["b","1"])", false},
      {"diff", R"({"joins":{},"leaves":{"a":1}})", true},
      {"diff", R"({"joins":{},"leaves":{},"updates":{"a":{"typing":true}}})", false},
  }));
  INFO(data);
  presence::decoder decoder;
  CHECK(json_of(decoder.decode(name, json::parse(data).value()).value()) == data);
  std::string payload;
  REQUIRE(presence::encode(payload, name, json::parse(data).value()) == binary);
  CHECK(payload.empty() != binary);
  if (binary) CHECK(json_of(decoder.decode(presence::schema, payload).value()) == data);
}

TEST_CASE("bad presence input names its cause and its place") {
  presence::decoder decoder;
  const auto [hex, code, offset] = GENERATE(table<std::string, errc, std::size_t>({
      {"04 00", errc::unknown_op, 0},
      {"01 ffffffffffffff0f", errc::truncated, 1},
      {"01 01 02 61ff 0131", errc::invalid_utf8, 4},
      {"01 01 0161 03 5b312c", errc::invalid_json, 8},
  }));
  const auto read = decoder.decode(presence::schema, from_hex(hex));
  INFO(hex);
  REQUIRE_FALSE(read);
  CHECK(read.error().code == code);
  CHECK(read.error().offset == offset);
}

TEST_CASE("presence JSON of another shape is refused") {
  presence::decoder decoder;
  CHECK(decoder.decode("join", json::literal("{}")).error().code == errc::unknown_op);
  CHECK(decoder.decode("state", json::literal("[]")).error().code == errc::wrong_shape);
  CHECK(decoder.decode("diff", json::literal(R"({"leaves":7})")).error().offset == 10);
  CHECK(decoder.decode(2, from_hex("0100")).error().code == errc::unknown_schema);
}

TEST_CASE("a presence key that is not UTF-8 is declined") {
  const std::vector<presence::entry> roster{{"\xff"}};
  std::string out;
  CHECK_FALSE(presence::encode(out, {.kind = presence::event_kind::diff, .leaves = roster}));
  CHECK(to_hex(out).empty());
}

}  // namespace presence_codec_test

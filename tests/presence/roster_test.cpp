#include <roomwire/presence/roster.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/catch.hpp"

namespace presence_roster_test {

using namespace roomwire;
using lines = std::vector<std::string>;

json::view parsed(std::string_view text) { return json::parse(text).value(); }

/// A roster in which `typing` is transient.
struct fixture {
  explicit fixture(presence::options chosen = {})
      : members{seed{1}, (chosen.transient = {"typing"}, chosen)} {}

  void join(std::string_view key, std::uint64_t owner = 1) {
    members.join(key, owner, json::object{}.add("id", key)).value();
  }

  result<void> set(std::string_view fields, std::uint64_t owner = 1) {
    return members.update("a", owner, parsed(fields));
  }

  [[nodiscard]] std::string value() const { return std::string{members.find("a").value().str()}; }

  lines changes() {
    constexpr std::array kinds{"joined ", "replaced ", "updated ", "left ", "reverted "};
    lines all;
    for (const presence::change& each : members.take_changes()) {
      std::string& line = all.emplace_back(kinds.at(static_cast<std::size_t>(each.kind)));
      line += each.kind == presence::change_kind::updated ? each.key : each.value.str();
      if (!each.fields.is_null()) line.append(" ").append(each.fields.str());
    }
    return all;
  }

  presence::roster members;
};

/// The same, with `a` in it since an earlier window.
struct with_a : fixture {
  explicit with_a(const presence::options& chosen = {}) : fixture{chosen} {
    join("a");
    changes();
  }
};

TEST_CASE("a roster walks in the order of joining") {
  fixture room;
  for (const char* key : {"b", "10", "c", "2"}) room.join(key);
  room.members.leave("c", 1);
  lines keys;
  room.members.walk(2, [&](std::uint64_t /*place*/, const presence::entry& item) {
    keys.emplace_back(item.key);
    return true;
  });
  CHECK(keys == lines{"10", "2"});
  CHECK(room.members.size() == 3);
  CHECK_FALSE(room.members.find("c"));
}

TEST_CASE("a member stays while any owner holds it, with the latest identity") {
  with_a room;
  room.set(R"({"mood":1})").value();
  room.changes();
  room.members.join("a", 2, json::literal(R"({ "id" : "\u0061" })")).value();
  CHECK(room.changes().empty());
  room.members.join("a", 3, json::literal(R"({"id":"a","v":2})")).value();
  CHECK(room.changes() == lines{R"(replaced {"id":"a","v":2,"mood":1})"});
  CHECK(room.members.owner_count("a") == 3);

  room.members.leave("a", 3);
  room.members.leave("a", 3);
  room.members.leave("a", 1);
  CHECK(room.changes().empty());
  room.members.leave("a", 2);
  CHECK(room.changes() == lines{R"(left {"id":"a","v":2,"mood":1})"});
}

TEST_CASE("an update carries only the fields whose values differ") {
  with_a room;
  room.set(R"({"n":100,"s":"é/","o":{"x":[1,2],"y":null},"big":9007199254740993})").value();
  room.changes();
  room.set(R"({"n":1.0e2,"s":"\u00e9\/","o":{ "y":null, "x":[1,2.0] }})").value();
  CHECK(room.changes().empty());

  const std::string other =
      GENERATE(R"({"n":"100"})", R"({"o":{"x":[2,1],"y":null}})", R"({"o":{"x":[1,2]}})",
               R"({"big":9007199254740992})", R"({"new":null})");
  room.set(R"({"s":"é/",)" + other.substr(1)).value();
  CHECK(room.changes() == lines{"updated a " + other});
}

TEST_CASE("of two fields with one name the last counts") {
  with_a room;
  room.set(R"({"m":1,"\u006d":2})").value();
  CHECK(room.value() == R"({"id":"a","m":2})");
}

TEST_CASE("a window collapses to its net effect") {
  with_a room;
  room.set(R"({"m":0})").value();
  room.changes();

  SECTION("updates merge") {
    room.set(R"({"m":1,"n":1})").value();
    room.set(R"({"m":2})").value();
    CHECK(room.changes() == lines{R"(updated a {"m":2,"n":1})"});
  }
  SECTION("there and back is nothing") {
    room.set(R"({"m":1})").value();
    room.set(R"({"m":0})").value();
    room.join("b");
    room.members.leave("b", 1);
    CHECK(room.changes().empty());
  }
  SECTION("but is reported if the roster was read in between") {
    room.join("b");
    room.members.note_reading();
    room.members.leave("b", 1);
    CHECK(room.changes() == lines{R"(reverted {"id":"b"})"});
  }
  SECTION("an update and a leave are a leave") {
    room.set(R"({"m":1})").value();
    room.members.leave("a", 1);
    CHECK(room.changes() == lines{R"(left {"id":"a","m":1})"});
  }
  SECTION("a leave and a join start the fields afresh, and keep what follows") {
    room.members.leave("a", 1);
    room.join("a");
    room.set(R"({"typing":true,"n":1})").value();
    CHECK(room.changes() == lines{R"(replaced {"id":"a","n":1} {"typing":true})"});
  }
}

TEST_CASE("a transient field stays out of the value, and goes with its writer") {
  with_a room;
  room.join("a", 2);
  const std::uint64_t version = room.members.version();
  room.set(R"({"typing":true})", 2).value();
  CHECK(room.changes() == lines{R"(updated a {"typing":true})"});
  CHECK(room.value() == R"({"id":"a"})");
  CHECK(room.members.version() == version);

  room.members.leave("a", 1);
  CHECK(room.members.transient_fields("a").str() == R"({"typing":true})");
  room.join("a", 1);
  room.members.leave("a", 2);
  CHECK(room.changes() == lines{R"(replaced {"id":"a"})"});
  CHECK(room.members.transient_fields("a").empty());
}

TEST_CASE("a new identity displaces a field of the same name") {
  with_a room;
  room.set(R"({"role":"admin"})").value();
  room.members.join("a", 2, json::literal(R"({"id":"a","role":"guest"})")).value();
  CHECK(room.value() == R"({"id":"a","role":"guest"})");
}

TEST_CASE("bad fields are refused whole") {
  with_a room{{.max_update_bytes = 200, .max_fields_bytes = 180, .max_fields = 4}};
  room.members.join("a", 1, json::literal(R"({"id":"a","name":"Ann"})")).value();
  room.set(R"({"held":")" + std::string(20, 'x') + R"("})").value();
  room.changes();
  const std::string before = room.value();

  const auto nested = [](std::size_t depth) {
    return R"({"d":)" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
  };
  const auto padded = [](std::size_t size) { return R"({"p":")" + std::string(size, 'x') + "\"}"; };
  const std::vector<std::pair<std::string, errc>> cases{
      {"[]", errc::wrong_shape},
      {"null", errc::wrong_shape},
      {R"({"ok":1,"id":"b"})", errc::forbidden},
      {R"({"ok":1,"n\u0061me":"Bo"})", errc::forbidden},
      {R"({"ok":1,"__proto__":{}})", errc::forbidden},
      {R"({"ok":1,"constructor":1})", errc::forbidden},
      {R"({"ok":1,"toString":1})", errc::forbidden},
      {R"({"a":1,"b":1,"c":1,"d":1})", errc::too_large},
      {R"({"a":1,"b":1,"c":1,"d":1,"held":1})", errc::too_large},
      {R"({"ok":1)" + std::string(200, ' ') + "}", errc::too_large},
      {padded(144), errc::too_large},
      {nested(65), errc::too_deep},
  };
  for (const auto& [fields, code] : cases) {
    INFO(fields);
    const result<void> outcome = room.set(fields);
    REQUIRE_FALSE(outcome);
    CHECK(outcome.error().code == code);
    CHECK(room.value() == before);
    CHECK_FALSE(room.members.is_touched());
  }
  CHECK(room.set("{}", 2).error().code == errc::not_member);
  CHECK(room.set(GENERATE_REF(padded(143), nested(64), std::string{R"({"a":1,"b":1,"c":1})"})));
}

TEST_CASE("bad joins are refused") {
  with_a room{{.max_identity_bytes = 16, .max_members = 2}};
  const auto code = [&](std::string_view key, std::string_view identity) {
    return room.members.join(key, 1, parsed(identity)).error().code;
  };
  CHECK(code("b", "7") == errc::wrong_shape);
  CHECK(code("b", R"({"id":"12345678"})") == errc::too_large);
  CHECK(code("__proto__", "{}") == errc::invalid_name);
  CHECK(code("\xff", "{}") == errc::invalid_utf8);
  CHECK(code(std::string(presence::max_key_bytes + 1, 'k'), "{}") == errc::too_large);
  CHECK_FALSE(room.members.is_touched());
  room.join("b");
  CHECK(code("c", "{}") == errc::limit_reached);
  CHECK(room.members.join("b", 2, json::literal("{}")));
}

TEST_CASE("a key is its field as JavaScript spells it, made harmless") {
  const auto key = [](const std::string& value) {
    return presence::key_of(parsed(R"({"id":)" + value + "}"), "id");
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"42", "42"},
      {R"("42")", "42"},
      {"4.20e1", "42"},
      {"-0", "0"},
      {"1e21", "1e+21"},
      {"9007199254740993", "9007199254740993"},
      {"false", "false"},
      {R"("")", ""},
      {R"("\ud83d\ude00")", "\xf0\x9f\x98\x80"},
      {R"("\ud83d")", R"(__key:"\ud83d")"},
      {R"("__proto__")", "__key:__proto__"},
      {R"("__key:__proto__")", "__key:__key:__proto__"},
      {R"("__conn:1")", "__key:__conn:1"},
  };
  for (const auto& [value, expected] : cases) CHECK(key(value).value().value() == expected);
  CHECK_FALSE(key("null").value().has_value());
  CHECK(key("[]").error().code == errc::wrong_shape);
  CHECK(key("1e999").error().code == errc::out_of_range);
}

TEST_CASE("nodes that exchange shares agree, and a user outlasts either") {
  with_a one{{.node = 1}};
  with_a two{{.node = 2}};
  const auto exchange = [&] {
    const presence::share first = *one.members.local_share("a");
    one.members.apply(2, "a", *two.members.local_share("a")).value();
    two.members.apply(1, "a", first).value();
  };
  one.set(R"({"m":"one","n":1})").value();
  two.set(R"({"m":"two","typing":true})").value();
  exchange();
  CHECK(json::equal(parsed(one.value()), json::literal(R"({"id":"a","m":"two","n":1})")));
  CHECK(one.value() == two.value());
  one.set(R"({"m":"later"})").value();
  exchange();
  CHECK(parsed(two.value())["m"].is("later"));

  one.changes();
  one.members.withdraw(2, "a");
  CHECK(one.changes() == lines{"replaced " + two.value()});
  two.members.leave("a", 1);
  CHECK(two.members.size() == 1);
  CHECK(two.members.local_size() == 0);
  two.members.withdraw(1, "a");
  CHECK(two.members.size() == 0);
}

TEST_CASE("a bad share is refused") {
  fixture room{{.node = 1}};
  const json::text identity = json::literal(R"({"id":"a"})");
  const auto code = [&](std::uint64_t node, const presence::share& theirs) {
    return room.members.apply(node, "a", theirs).error().code;
  };
  CHECK(code(1, {identity}) == errc::invalid_option);
  CHECK(code(2, {json::literal("7")}) == errc::wrong_shape);
  CHECK(code(2, {identity, {max_wire_integer + 1, 2}}) == errc::out_of_range);
  CHECK(code(2, {identity, {}, {{"id", identity}}}) == errc::forbidden);
  CHECK(room.members.size() == 0);
}

TEST_CASE("presence options out of range are named") {
  CHECK_THROWS_WITH(fixture{{.max_fields = 0}}, "max_fields must be from 1 to 1,024");
  CHECK_FALSE(validate(presence::options{.grace = duration{-1}}));
  CHECK_FALSE(validate(presence::options{.key_prefix = "\""}));
  CHECK_FALSE(validate(presence::options{.max_frame_bytes = max_message_bytes + 1}));
}

}  // namespace presence_roster_test

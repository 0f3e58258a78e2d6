#include <roomwire/cursor/move_frame.hpp>

#include <bit>
#include <cstdint>
#include <random>
#include <string>

#include "support/catch.hpp"

namespace cursor_move_frame_test {

using namespace roomwire;
using namespace roomwire::cursor;

TEST_CASE("a move is read in any spelling") {
  const std::string text =
      GENERATE(R"({"type":"cursor","topic":"a b","data":{"x":1.5,"y":-20}})",
               R"({"type":"cursor","topic":"a\u0020b","data":{"x":15e-1,"y":-20}})",
               R"({"type":"cursor","topic":"a b","data":null,"position":{"y":-20.0,"x":1.5}})",
               R"( { "topic": "a b", "type": "cursor", "data": { "x": 1.5, "y": -20 } } )");
  std::string scratch;
  const move_frame move = read_move(text, scratch).value();
  CHECK(move.topic == "a b");
  CHECK(move.plain == position{1.5, -20});
  CHECK(move.data["y"].as_number() == -20);
}

TEST_CASE("a move with rich data has no plain position") {
  std::string scratch;
  const auto move =
      read_move(R"({"type":"cursor","topic":"a","data":{"x":1,"y":2,"z":3}})", scratch);
  CHECK(move.value().data.str() == R"({"x":1,"y":2,"z":3})");
  CHECK(!move->plain);
}

TEST_CASE("what is not a move is refused with its cause") {
  std::string scratch;
  const auto cause = [&](std::string_view text) { return read_move(text, scratch).error().code; };
  CHECK(cause(R"({"type":"cursor","topic":"a","data":{"x":01,"y":2}})") == errc::invalid_json);
  CHECK(cause(R"({"type":"cursor","topic":"a","data":{"x":1,"y":2}}})") == errc::invalid_json);
  CHECK(cause(R"({"type":"cursor","topic":"a","data":{"x":1,"y":2})") == errc::truncated);
  CHECK(cause(R"({"type":"cursor","topic":"a","data":{"x":1e999,"y":2}})") == errc::not_finite);
  CHECK(cause(R"({"type":"cursor","topic":7,"data":{"x":1,"y":2}})") == errc::wrong_shape);
  CHECK(cause(R"({"type":"hello","topic":"a"})") == errc::wrong_shape);
}

std::string random_number(std::mt19937& random) {
  std::string text = random() % 2 == 0 ? "-" : "";
  const unsigned most = random() % 4 == 0 ? 14 : 4;
  for (auto digits = 1 + (random() % most); digits > 0; --digits)
    text += std::to_string(random() % 10);
  if (random() % 4 != 0) text += '.';
  for (auto digits = random() % most; digits > 0; --digits) text += std::to_string(random() % 10);
  return text;
}

TEST_CASE("the short cut for the usual spelling agrees with the general parser") {
  int short_cuts = 0;
  for (std::uint32_t seed = 0; seed < 5000; ++seed) {
    std::mt19937 random{seed};
    const std::string x = random_number(random);
    std::string text = R"({"type":"cursor","topic":"b","data":{"x":)" + x + R"(,"y":)" +
                       random_number(random) + "}}";
    if (seed % 3 == 0) text[random() % text.size()] = static_cast<char>(random());
    if (seed % 7 == 0) text.resize(random() % text.size());
    CAPTURE(seed, text);

    const auto usual = cursor::detail::usual_move_reader{text}.read();
    if (!usual) continue;
    ++short_cuts;
    std::string scratch;
    const move_frame general = cursor::detail::read_any_move(text, scratch).value();
    REQUIRE(usual->topic == general.topic);
    REQUIRE(usual->data.str() == general.data.str());
    const double exact = json::detail::to_double_portably(general.data["x"].str());
    REQUIRE(std::bit_cast<std::uint64_t>(usual->at.x) == std::bit_cast<std::uint64_t>(exact));
    REQUIRE(narrow(usual->at.x, usual->at.y) == general.plain);
  }
  CHECK(short_cuts > 500);
}

TEST_CASE("a number read from one word is what the digit loop reads") {
  int read = 0;
  for (std::uint32_t seed = 0; seed < 5000; ++seed) {
    std::mt19937 random{seed};
    std::string text;
    while (text.size() < 8) text += "00123456789..,/:\xB0\xB9"[random() % 18];
    CAPTURE(seed, text);
    const auto quick = json::detail::read_decimal_in_word(roomwire::detail::get_u64(text.data()));
    const auto plain = json::detail::read_decimal(text);
    REQUIRE(quick.size == plain.size % 8);
    if (quick.size == 0) continue;
    ++read;
    REQUIRE(quick.value() == plain.value());
  }
  CHECK(read > 1000);
}

}  // namespace cursor_move_frame_test

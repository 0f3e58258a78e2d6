#include <roomwire/base/result.hpp>
#include <roomwire/base/turn_queue.hpp>

#include <stdexcept>
#include <string>

#include "support/catch.hpp"

namespace turn_queue_test {

using namespace roomwire;

TEST_CASE("postponed work runs in order, outside any turn, before the outermost call returns") {
  turn_queue turns;
  std::string log;
  const int gone = 0;
  turns.enter([&] {
    turns.take_turn([&] {
      turns.postpone(nullptr, [&] {
        log += turns.in_turn() ? '!' : 'c';
        turns.postpone(nullptr, [&] { log += 'e'; });
      });
      turns.postpone(&gone, [&] { log += '!'; });
      turns.postpone(nullptr, [&] { log += 'd'; });
      log += turns.in_turn() ? 'a' : '!';
    });
    turns.forget(&gone);
    log += 'b';
  });
  CHECK(log == "abcde");
}

TEST_CASE("the first exception is rethrown once all the work is done, and only once") {
  turn_queue turns;
  std::string log;
  const auto work = [&] {
    turns.postpone(nullptr, [] { throw std::runtime_error{"second"}; });
    turns.postpone(nullptr, [&] { log += 'b'; });
    if (!turns.guarded([] { throw std::runtime_error{"first"}; })) log += 'a';
  };
  CHECK_THROWS_WITH(turns.take_turn(work), "first");
  CHECK(log == "ab");
  CHECK(turns.take_turn([] { return 7; }) == 7);
  CHECK_FALSE(turns.in_turn());
}

TEST_CASE("asking a failed result for its value throws its error") {
  const error cause{errc::too_large, "too big", 3};
  CHECK_THROWS_WITH(result<int>{cause}.value(), "too big");
  CHECK_THROWS_AS(result<void>{cause}.value(), failure);
  CHECK(cause.shifted(4).offset == 7);
  CHECK(error{errc::too_large, "too big"}.shifted(4).offset == 4);
}

}  // namespace turn_queue_test

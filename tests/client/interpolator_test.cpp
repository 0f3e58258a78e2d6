#include <roomwire/cursor/interpolator.hpp>

#include "client/script.hpp"

namespace client_tests::gliding {

constexpr std::int64_t epoch_ms = 1'700'000'000'000;

TEST_CASE("steady motion is drawn steadily at any frame rate, however unevenly it arrives") {
  const auto frame_ms = GENERATE(4, 7, 33);
  const auto tick_ms = GENERATE(16, 50);
  random_stream dice{seed{5}};
  cursor::interpolator motion;
  double last = 0;
  int stamp = 0;
  int arrival = 0;
  for (int ms = 0; ms < 6000; ++ms) {
    const time_point now{1ms * ms};
    for (; arrival <= ms && stamp <= 4800; stamp += tick_ms) {
      motion.add("a", {static_cast<double>(stamp), 7}, epoch_ms + stamp, now);
      arrival = stamp + tick_ms + static_cast<int>(dice.next() % 30);
    }
    if (ms % frame_ms != 0) continue;
    const double x = motion.at("a", now)->x;
    INFO("at " << ms << " ms");
    REQUIRE((x >= last && x <= 4800));
    if (ms > 2000 && ms < 4700) {
      REQUIRE(x - last == Catch::Approx(frame_ms).epsilon(0.06));
      REQUIRE(ms - x < tick_ms + 70);
    }
    last = x;
  }
  CHECK(motion.at("a", time_point{6s}) == cursor::point{4800, 7});
  CHECK_FALSE(motion.is_playing(time_point{6s}));
}

TEST_CASE("a cursor at rest sets off from where it is") {
  cursor::interpolator motion;
  motion.add("a", {0, 0}, epoch_ms, {});
  motion.add("a", {100, 0}, epoch_ms + 5000, time_point{5s});
  CHECK(motion.at("a", time_point{5s})->x == 0);
  CHECK(motion.at("a", time_point{5028ms})->x == Catch::Approx(50).margin(1));
  CHECK(motion.is_playing(time_point{5028ms}));
}

TEST_CASE("keys are capped and forgotten, and an earlier clock starts afresh") {
  cursor::interpolator motion{2};
  for (const char* key : {"a", "b", "c"}) motion.add(key, {1, 1}, epoch_ms, {});
  motion.forget("b");
  CHECK((motion.at("a", {}) && !motion.at("b", {}) && !motion.at("c", {})));
  motion.add("b", {2, 2}, 5, {});
  CHECK((!motion.at("a", {}) && motion.at("b", {}) == cursor::point{2, 2}));
}

}  // namespace client_tests::gliding

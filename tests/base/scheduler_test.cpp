#include <roomwire/base/scheduler.hpp>
#include <roomwire/base/seed.hpp>

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace scheduler_test {

using namespace roomwire;
using namespace std::chrono_literals;

constexpr time_point origin{};

TEST_CASE("timers fire by deadline and then in arming order, however they were moved") {
  const auto number = GENERATE(range(1U, 6U));
  INFO("seed " << number);
  random_stream random{seed{number}};
  scheduler clock;
  std::vector<std::size_t> fired;
  std::deque<timer> timers;
  for (std::size_t i = 0; i < 100; ++i) timers.emplace_back(clock, [&, i] { fired.push_back(i); });

  std::multimap<time_point, std::size_t> model;
  for (int step = 0; step < 500; ++step) {
    const std::size_t which = random.next() % timers.size();
    std::erase_if(model, [&](const auto& each) { return each.second == which; });
    if (random.next() % 4 == 0) {
      timers[which].cancel();
    } else {
      const time_point deadline = origin + (1ms * static_cast<int>(random.next() % 20));
      model.emplace(deadline, which);
      timers[which].arm(deadline);
    }
  }
  CHECK(clock.next_deadline() == model.begin()->first);

  std::vector<std::size_t> expected;
  for (const auto& [deadline, which] : model) {
    if (deadline <= origin + 10ms) expected.push_back(which);
  }
  clock.advance(origin + 10ms);
  CHECK(fired == expected);
  clock.advance(origin + 20ms);
  CHECK(fired.size() == model.size());
  CHECK_FALSE(clock.next_deadline());
}

TEST_CASE("a timer that is always overdue fires once a call, and holds up no other") {
  scheduler clock;
  std::string fired;
  timer eager{clock, [&] {
                fired += 'e';
                eager.arm(origin);
              }};
  timer patient{clock, [&] { fired += 'p'; }};
  eager.arm(origin);
  patient.arm(origin + 5ms);
  clock.advance(origin + 10ms);
  CHECK(fired == "ep");
  clock.advance(origin + 10ms);
  CHECK(fired == "epe");
}

TEST_CASE("a callback may destroy its own timer and another that is due") {
  scheduler clock;
  std::string fired;
  std::unique_ptr<timer> first;
  auto second = std::make_unique<timer>(clock, [&] { fired += "second"; });
  first = std::make_unique<timer>(clock, [&, name = std::string(40, 'f')] {
    first.reset();
    second.reset();
    fired += name;
  });
  first->arm(origin + 1ms);
  second->arm(origin + 2ms);
  clock.advance(origin + 2ms);
  CHECK(fired == std::string(40, 'f'));
}

TEST_CASE("time never goes back, and a timekeeper hears only of a nearer deadline") {
  scheduler clock;
  clock.set_time(origin + 5ms);
  clock.advance(origin + 1ms);
  CHECK(clock.now() == origin + 5ms);

  std::vector<time_point> wakes;
  clock.set_timekeeper({[] { return origin + 1s; }, [&](time_point at) { wakes.push_back(at); }});
  timer a{clock, [] {}};
  timer b{clock, [] {}};
  a.arm_after(2s);
  b.arm_after(3s);
  b.arm_after(1s);
  CHECK(wakes == std::vector{origin + 3s, origin + 2s});
}

}  // namespace scheduler_test

#include <roomwire/cluster/in_process.hpp>

#include <atomic>
#include <cstddef>
#include <future>
#include <string>
#include <vector>

#include "cluster/live_server.hpp"
#include "support/catch.hpp"

namespace cluster_in_process_test {

using namespace cluster_support;
using rw::cluster::in_process_backplane;

struct two_links {
  two_links() {
    to.attach(&heard);
    to.subscribe("c");
    to.poll();
    heard.calls.clear();
    wakes = 0;
  }

  rw::cluster::in_process_bus bus;
  recorder heard;
  int wakes = 0;
  in_process_backplane from{bus, {}};
  in_process_backplane to{bus, [this] { ++wakes; }, 1000};
};

TEST_CASE_METHOD(two_links, "one wake announces all that waits for a poll", "[cluster]") {
  from.publish("c", "1");
  from.publish("other", "2");
  from.publish("c", "3");
  to.unsubscribe("c");
  from.publish("c", "4");
  CHECK(wakes == 1);
  CHECK(heard.calls.empty());
  to.poll();
  CHECK(heard.calls == lines{"c 1", "c 3"});
}

TEST_CASE_METHOD(two_links, "a hub that does not poll holds a bounded queue", "[cluster]") {
  for (int i = 0; i < 100; ++i) from.publish("c", std::string(600, 'x'));
  to.poll();
  CHECK(heard.calls.size() == 2);
  CHECK(to.dropped() == 98);
}

TEST_CASE_METHOD(two_links, "a listener that throws loses no later message", "[cluster]") {
  from.publish("c", "throw");
  from.publish("c", "2");
  CHECK_THROWS_WITH(to.poll(), "thrown");
  CHECK(wakes == 2);
  from.publish("c", "3");
  for (int polled = 1; polled < wakes; ++polled) to.poll();
  CHECK(heard.calls == lines{"c throw", "c 2", "c 3"});
}

TEST_CASE("hubs on threads of their own converge", "[cluster]") {
  constexpr std::size_t threads = 4;
  constexpr int rounds = 100;
  rw::cluster::in_process_bus bus;
  std::atomic<std::size_t> ready = 0;
  std::atomic<std::size_t> converged = 0;

  const auto run = [&](std::size_t number) {
    live_server<in_process_backplane> own{number + 1, bus};
    tab user{own.at, std::to_string(number)};
    user.subscribe().watch();
    ++ready;
    eventually([&] { return ready == threads; }, own);
    for (int round = 1; round <= rounds; ++round) {
      tab visitor{own.at, "visitor", "room" + std::to_string(round % 3)};
      visitor.subscribe().watch().move("0");
      user.move(std::to_string(round)).set(R"({"round":)" + std::to_string(round) + '}');
      own.at.publish(round);
      own.turn();
    }

    texts cursors;
    for (std::size_t each = 0; each < threads; ++each) cursors[std::to_string(each)] = "100";
    std::size_t events = 0;
    const auto has_all = [&] {
      events += user.on("").size();
      return events == threads * rounds && user.cursors() == cursors &&
             user.members().size() == threads;
    };
    const bool is_right = eventually(has_all, own);
    ++converged;
    eventually([&] { return converged == threads; }, own);
    return is_right;
  };

  std::vector<std::future<bool>> outcomes;
  for (std::size_t each = 0; each < threads; ++each) {
    outcomes.push_back(std::async(std::launch::async, run, each));
  }
  for (auto& each : outcomes) CHECK(each.get());
}

}  // namespace cluster_in_process_test

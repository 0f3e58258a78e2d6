#include <roomwire/server/leases.hpp>

#include <string>

#include "server/fixture.hpp"

namespace leases_test {

using namespace server_fixture;

std::string lease_of(int count) {
  return R"({"type":"lease","count":)" + std::to_string(count) + R"(,"ttlMs":10000})";
}

TEST_CASE("the first hello with lease is granted one, and then each request-n, and nothing else") {
  named_hub server{seed{1}};
  const lease_service leases{server};
  host_log host{server};
  peer ann{server};
  host.take();
  ann.hello({"batch"});
  ann.say(R"({"type":"request-n","n":256})");
  CHECK(ann.heard().empty());

  ann.hello({"lease"});
  ann.hello({"lease"});
  CHECK(ann.heard() == lines{R"({"type":"lease-ok"})", lease_of(256)});
  ann.hello({});
  ann.say(R"({"type":"request-n","n":1})");
  ann.say(R"({"type":"request-n"})");
  run_until(server, 60'000);
  CHECK(ann.heard() == lines(2, lease_of(256)));
  CHECK(host.take().empty());
}

TEST_CASE("a lease shrinks with memory and with subscriptions, to a twentieth") {
  const auto [memory, subscriptions, count] = GENERATE(table<double, int, int>({
      {0.7, 25, 256},
      {0.75, 0, 64},
      {0.0, 50, 128},
      {0.8, 50, 26},
      {1.5, 0, 13},
  }));
  named_hub server{seed{1}};
  pressure_monitor pressure{server,
                            {.read_memory = [used = memory] { return memory_reading{used}; }}};
  const lease_service leases{server, {.pressure = &pressure}};
  peer ann{server};
  for (int i = 0; i < subscriptions; ++i) ann.ask("subscribe", std::to_string(i));
  run_until(server, 1000);
  ann.hello({"lease"});
  CHECK(ann.heard().at(1) == lease_of(count));
}

TEST_CASE("a client's own backlog raises the pressure value, which then halves each sample") {
  named_hub server{seed{1}};
  pressure_monitor pressure{server};
  const lease_service leases{server, {.pressure = &pressure}};
  peer ann{server};
  ann.hello({"lease"});
  for (const char* queued : {"128", "64", "-300", "200.5", "\"256\""}) {
    ann.say(R"({"type":"request-n","n":256,"queued":)" + std::string{queued} + "}");
  }
  run_until(server, 1000);
  CHECK(pressure.latest().value == 0.5);
  run_until(server, 2000);
  CHECK(pressure.latest().value == 0.25);
}

}  // namespace leases_test

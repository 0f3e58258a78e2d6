#include <roomwire/server/shutdown.hpp>

#include <string>

#include "server/fixture.hpp"

namespace shutdown_test {

using namespace server_fixture;

TEST_CASE("a shutdown advises and closes everyone, behind or not, and then says that it is done") {
  named_hub server{seed{1}, {.max_backpressure = 100}};
  graceful_shutdown stop{server};
  lines log;
  server.on_close(
      [&](auto, auto& name, const close_info& how) { log.push_back(name + how.reason); });
  peer ann{server, std::string{"Ann: "}};
  peer bob{server, std::string{"Bob: "}};
  fall_behind(server, bob);

  stop.begin([&] { log.emplace_back("done"); });
  stop.begin([&] { log.emplace_back("twice"); });
  CHECK(log == lines{"Ann: Server shutting down", "Bob: Server shutting down", "done"});
  for (peer* const client : {&ann, &bob}) {
    CHECK(catch_up(*client) == lines{R"({"type":"reconnect","windowMs":5000})"});
    CHECK(client->socket.closed().value().code == 1001);
  }
}

TEST_CASE("in the grace, connections are served and newcomers turned away") {
  named_hub server{seed{1}};
  graceful_shutdown stop{server, {.reconnect_window = 0ms, .grace = 2s}};
  peer ann{server};
  bool done = false;
  stop.begin([&] { done = true; });
  const peer late{server};
  CHECK(late.socket.closed().value().code == 1001);
  run_until(server, 1999);
  CHECK(each("type", subscribe(ann, "t")) == lines{"subscribed"});
  CHECK_FALSE(done);

  const bool leaves_early = GENERATE(false, true);
  leaves_early ? ann.close() : run_until(server, 2000);
  CHECK(done);
  CHECK(ann.socket.closed().has_value() != leaves_early);
  CHECK_FALSE(server.next_deadline());
}

TEST_CASE("one connection can be advised, and stays open") {
  named_hub server{seed{1}};
  graceful_shutdown stop{server, {.reconnect_after = 1s}};
  peer ann{server};
  stop.advise(ann.id);
  CHECK(ann.heard() == lines{R"({"type":"reconnect","windowMs":5000,"afterMs":1000})"});
  CHECK(server.is_open(ann.id));
  CHECK_FALSE(stop.has_begun());
}

}  // namespace shutdown_test

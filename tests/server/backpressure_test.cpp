#include <string>

#include "server/fixture.hpp"

namespace backpressure_test {

using namespace server_fixture;

TEST_CASE("data is dropped for one connection alone, once its queue is already over the limit") {
  const std::size_t frame_size = envelope_of("t", "e", "null", 1).size();
  named_hub server{seed{1}, {.max_backpressure = 2 * frame_size}};
  host_log host{server};
  peer slow{server, std::string{"slow"}};
  peer fast{server};
  subscribe(slow, "t");
  subscribe(fast, "t");
  host.take();
  slow.socket.stall();
  for (int i = 0; i < 1000; ++i) server.publish("t", "e").value();
  CHECK(server.buffered_amount(slow.id) == 3 * frame_size);
  CHECK(server.send(slow.id, "t", "e").value() == send_status::dropped);
  CHECK(server.stats().dropped_over_backpressure == 998);
  CHECK(fast.heard().size() == 1000);

  slow.socket.release(1);
  server.drained(slow.id);
  CHECK(host.take() == lines{"drain slow"});
  CHECK(server.send(slow.id, "t", "last").value() == send_status::queued);
  CHECK(each("event", catch_up(slow)) == lines{"e", "e", "e", "last"});
}

TEST_CASE("with close_on_backpressure a connection is closed instead of missing data") {
  named_hub server{seed{1}, {.max_backpressure = 100, .close_on_backpressure = true}};
  peer slow{server};
  peer fast{server};
  subscribe(slow, "t");
  subscribe(fast, "t");
  fall_behind(server, slow);
  CHECK(server.is_open(slow.id));
  server.publish("t", "e").value();
  CHECK(slow.socket.closed().value().code == 4429);
  CHECK(fast.heard().size() == 1);
}

TEST_CASE("control frames queue past the limit, until their own backlog closes the connection") {
  const std::string denial = denial_of("", "INVALID_TOPIC");
  named_hub server{seed{1}, {.max_backpressure = 100, .max_control_backlog = 3 * denial.size()}};
  peer ann{server};

  // Each spell behind has the whole budget.
  for (int spell = 0; spell < 3; ++spell) {
    fall_behind(server, ann);
    for (int i = 0; i < 3; ++i) subscribe(ann, "");
    REQUIRE(catch_up(ann) == lines(3, denial));
  }

  // Nor is a client closed that reads as fast as it asks.
  fall_behind(server, ann);
  for (int i = 0; i < 2; ++i) subscribe(ann, "");
  for (int i = 0; i < 10; ++i) {
    subscribe(ann, "");
    ann.socket.release(1);
    server.drained(ann.id);
  }
  REQUIRE(server.is_open(ann.id));

  for (int i = 0; i < 4; ++i) subscribe(ann, "");
  CHECK(ann.socket.closed().value().code == 4429);
  CHECK(ann.socket.closed().value().reason == "control frame budget exhausted");
}

TEST_CASE("a transport's drop is counted, and its report of a close ends the connection") {
  named_hub server{seed{1}};
  host_log host{server};
  peer ann{server};
  host.take();
  drop_next(ann, "");
  CHECK(server.send(ann.id, "t", "e").value() == send_status::dropped);
  CHECK(server.stats().dropped_by_transport == 1);
  CHECK(server.stats().messages_out == 1);

  ann.socket.close(close_code::normal, "");
  CHECK(server.send(ann.id, "t", "e").value() == send_status::closed);
  CHECK(host.take() == lines{"close 1006"});
}

}  // namespace backpressure_test

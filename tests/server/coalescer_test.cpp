#include <roomwire/server/coalescer.hpp>

#include <string>

#include "server/fixture.hpp"

namespace coalescer_test {

using namespace server_fixture;

struct ticker {
  explicit ticker(const coalescer_options& options = {}) : latest{server, options} {}

  /// The event's first letter is its key.
  void send(const lines& events, std::string_view topic = "t") {
    for (const std::string& event : events) {
      latest.send(ann.id, event.substr(0, 1), topic, event).value();
    }
  }

  named_hub server{seed{1}, {.max_backpressure = 100}};
  coalescer latest;
  peer ann{server};
};

TEST_CASE("a connection that keeps up gets every value, uncompressed and with no seq") {
  ticker prices;
  prices.send({"a1", "a2"});
  CHECK(prices.ann.socket.take() ==
        std::vector<recorded_message>{{message_kind::text, false, envelope_of("t", "a1")},
                                      {message_kind::text, false, envelope_of("t", "a2")}});
  CHECK(code_of(prices.latest.send({}, "k", "t", "e")) == errc::closed);
}

TEST_CASE("one that is behind gets each key's latest value in its first place, before on_drain") {
  ticker prices;
  prices.server.on_drain(
      [&](connection_id id, auto&) { prices.server.send(id, "t", "host").value(); });
  fall_behind(prices.server, prices.ann);
  for (int i = 0; i < 100; ++i) prices.send({"a1", "b1"});
  prices.send({"c1", "a2"});
  CHECK(reading(prices.server, "coalescer.waiting") == 3);
  CHECK(each("event", catch_up(prices.ann)) == lines{"a2", "b1", "c1", "host"});
  CHECK(reading(prices.server, "coalescer.waiting") == 0);
}

TEST_CASE("written continues, queued pauses, and dropped is kept for the next drain") {
  ticker prices;
  fall_behind(prices.server, prices.ann);
  prices.send({"a1", "b1", "c1", "d1"});
  drop_next(prices.ann, "b1");
  CHECK(each("event", catch_up(prices.ann)) == lines{"a1"});

  prices.ann.socket.stall();
  prices.server.drained(prices.ann.id);
  CHECK(reading(prices.server, "coalescer.waiting") == 2);
  CHECK(each("event", catch_up(prices.ann)) == lines{"b1", "c1", "d1"});
}

TEST_CASE("past either cap the oldest key is given up") {
  const std::size_t entry_size = envelope_of("t", "a1").size() + 2;
  ticker prices{GENERATE_COPY(coalescer_options{.max_keys = 2},
                              coalescer_options{.max_bytes = 2 * entry_size})};
  fall_behind(prices.server, prices.ann);
  prices.send({"a1", "b1", "c1", "b2"});
  CHECK(each("event", catch_up(prices.ann)) == lines{"b2", "c1"});
  CHECK(reading(prices.server, "coalescer.evicted") == 1);
}

TEST_CASE("a revoke discards what waits for its topic, and a close all of it") {
  ticker prices;
  fall_behind(prices.server, prices.ann);
  prices.send({"a1"}, "secret");
  prices.send({"b1"});
  prices.server.revoke(prices.ann.id, "secret");
  CHECK(each("event", catch_up(prices.ann)) == lines{"b1"});

  fall_behind(prices.server, prices.ann);
  prices.send({"a1"});
  prices.ann.close();
  CHECK(reading(prices.server, "coalescer.waiting") == 0);
}

}  // namespace coalescer_test

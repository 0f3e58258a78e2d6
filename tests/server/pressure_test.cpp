#include <roomwire/server/pressure.hpp>

#include <span>
#include <string>

#include "server/fixture.hpp"

namespace pressure_test {

using namespace server_fixture;

struct monitored {
  explicit monitored(pressure_options options = {}) : pressure{server, with_memory(options)} {}

  pressure_options& with_memory(pressure_options& options) {
    options.read_memory = [this] { return memory; };
    return options;
  }

  void publish(int times, std::string_view topic = "t") {
    for (int i = 0; i < times; ++i) server.publish(topic, "e", {}, {.sequenced = false}).value();
  }

  const pressure_sample& sample() {
    run_until(server, now_ms += 1000);
    return pressure.latest();
  }

  memory_reading memory;
  long long now_ms = 0;
  named_hub server{seed{1}, {.max_backpressure = 100}};
  pressure_monitor pressure;
};

TEST_CASE("a signal fires at its threshold, and the reason is the most urgent") {
  monitored load{{.memory_ratio = 0.8, .publish_rate = 10, .subscriber_ratio = 2}};
  peer ann{load.server};
  load.publish(9);
  CHECK(load.sample().value == 0.9);
  CHECK_FALSE(load.pressure.latest().active);

  subscribe(ann, "a");
  subscribe(ann, "b");
  CHECK(to_string(load.sample().reason) == "SUBSCRIBERS");
  load.publish(10);
  CHECK(to_string(load.sample().reason) == "PUBLISH_RATE");
  load.publish(30);
  load.memory = {0.8, 3U << 20U};
  const pressure_sample worst = load.sample();
  CHECK(to_string(worst.reason) == "MEMORY");
  CHECK(worst.active);
  CHECK(worst.value == 1);
  CHECK(worst.memory_mb == 3);
  CHECK(worst.publish_rate == 30);
  CHECK(worst.subscriber_ratio == 2);
}

TEST_CASE("a signal that is off adds nothing, and a late sample is not read as a burst") {
  monitored load{{.memory_ratio = std::nullopt, .publish_rate = 10}};
  load.memory.used_ratio = 0.99;
  load.publish(20);
  load.server.advance(at(4000));
  CHECK(load.pressure.latest().value == 0.5);
  CHECK(load.server.next_deadline() == at(5000));
  CHECK_THROWS_WITH(monitored{{.publish_rate = 0}}, "publish_rate must be above 0");
}

TEST_CASE("the value includes the fullest send queue") {
  monitored load;
  peer ann{load.server};
  const peer idle{load.server};
  ann.socket.stall();
  const auto send = [&] {
    load.server.send_raw(ann.id, message_kind::text, filler(75).str()).value();
  };
  send();
  CHECK(load.sample().value == 0.75);
  send();
  send();
  const pressure_sample full = load.sample();
  CHECK(full.value == 1);
  CHECK_FALSE(full.active);
  CHECK(full.max_buffered_bytes == 150);
  CHECK(full.backpressured_connections == 1);
  CHECK(full.dropped_frames == 1);
  ann.drain();
  CHECK(load.sample().value == 0);
}

TEST_CASE("callbacks hear only of a new reason, may remove themselves, and stop no other") {
  monitored load;
  lines heard;
  pressure_monitor::callback_id once{};
  once = load.pressure.on_change([&](auto&) {
    load.pressure.remove(once);
    throw std::runtime_error{"host"};
  });
  load.pressure.on_change([&](auto& sample) { heard.emplace_back(to_string(sample.reason)); });
  load.memory.used_ratio = 0.5;
  load.sample();
  load.memory.used_ratio = 0.9;
  CHECK_THROWS_WITH(load.sample(), "host");
  load.sample();
  load.memory.used_ratio = 0.1;
  load.sample();
  CHECK(heard == lines{"MEMORY", "NONE"});
}

TEST_CASE("the busiest topics are listed, and those at a threshold reported, for one sample") {
  monitored load{{.topic_publish_rate = 7, .topic_byte_rate = 1000}};
  lines hot;
  load.pressure.on_publish_rate([&](std::span<const topic_rate> rates) {
    for (const topic_rate& rate : rates) hot.push_back(rate.topic);
  });
  for (int i = 2; i <= 7; ++i) load.publish(i, std::to_string(i));
  load.server.publish("large", "e", filler(1000)).value();

  const auto top = load.sample().top_publishers;
  REQUIRE(top.size() == 5);
  CHECK(top[0].messages_per_second == 7);
  CHECK(top[0].bytes_per_second == 7.0 * static_cast<double>(envelope_of("7", "e").size()));
  CHECK(top[4].topic == "3");
  CHECK(load.sample().top_publishers.empty());
  CHECK(hot == lines{"7", "large"});
}

TEST_CASE("topics past the meter's cap count only towards the whole rate") {
  monitored load{{.max_topics = 2}};
  for (int i = 0; i < 10; ++i) load.publish(1, std::to_string(i));
  CHECK(load.sample().top_publishers.size() == 2);
  CHECK(load.pressure.latest().publish_rate == 10);
  load.publish(1, "next");
  CHECK(load.sample().top_publishers.at(0).topic == "next");
}

}  // namespace pressure_test

#pragma once

#include <roomwire/server/batch_publisher.hpp>
#include <roomwire/server/coalescer.hpp>
#include <roomwire/server/codec_publisher.hpp>
#include <roomwire/server/leases.hpp>
#include <roomwire/server/message_limiter.hpp>
#include <roomwire/server/pressure.hpp>
#include <roomwire/server/recovery.hpp>
#include <roomwire/server/requester.hpp>
#include <roomwire/server/shutdown.hpp>

#include <optional>
#include <string>

#include "server/fixture.hpp"

namespace server_fixture {

/// Sends each event's name, and keeps the last.
struct recalling_codec {
  static constexpr std::string_view capability = "recall:1";
  static constexpr std::uint8_t schema = 1;
  using state = std::string;

  std::optional<state> attach(const connection& /*client*/) { return state(100, ' '); }
  bool encode(std::string& out, std::string_view event, json::view /*data*/, state& last) {
    out += last = event;
    return true;
  }
  void detach(const connection& /*client*/, state& /*last*/) {}
};

/// A hub with every optional part.
struct full_server {
  named_hub server{seed{1}, {.max_backpressure = 4000}};
  recovery past{server, {.max_events_per_topic = 2, .max_topics = 4}};
  codec_publisher<recalling_codec> binary{server};
  batch_publisher batches{server};
  coalescer latest{server};
  requester asker{server};
  pressure_monitor pressure{server};
  lease_service leases{server, {.pressure = &pressure}};
  message_limiter limiter{server, {.burst = 1}};
  graceful_shutdown stop{server, {.reconnect_after = 1s}};
};

}  // namespace server_fixture

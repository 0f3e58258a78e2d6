#pragma once

#include <roomwire/cursor/service.hpp>
#include <roomwire/presence/service.hpp>
#include <roomwire/server/batch_publisher.hpp>
#include <roomwire/server/coalescer.hpp>
#include <roomwire/server/codec_publisher.hpp>
#include <roomwire/server/hub.hpp>
#include <roomwire/server/leases.hpp>
#include <roomwire/server/message_limiter.hpp>
#include <roomwire/server/pressure.hpp>
#include <roomwire/server/recovery.hpp>
#include <roomwire/server/requester.hpp>
#include <roomwire/server/shutdown.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace fuzz {

/// Declines all but objects, which it sends as they are.
struct object_codec {
  static constexpr std::string_view capability = "object:1";
  static constexpr std::uint8_t schema = 1;

  static bool encode(std::string& out, std::string_view /*event*/, roomwire::json::view data) {
    if (data.is_object()) out += data.str();
    return data.is_object();
  }
};

/// A hub with every plug-in, whose users are their identities. Each letter among the settings
/// turns on one option, or makes some limits small enough to reach.
struct full_server {
  explicit full_server(std::string_view letters) : settings{letters} {}

  [[nodiscard]] bool has(char letter) const { return settings.find(letter) != std::string::npos; }

  [[nodiscard]] roomwire::hub_options hub_options() const {
    roomwire::hub_options chosen;
    if (has('q')) chosen.max_backpressure = 100;
    if (has('Q')) chosen.max_control_backlog = 200;
    if (has('H')) chosen.max_subscriptions = chosen.max_pending_checks = 4;
    if (has('I')) chosen.max_topic_ids = 1;
    return chosen;
  }

  [[nodiscard]] roomwire::cursor::options cursor_options() const {
    roomwire::cursor::options chosen;
    if (has('t')) chosen.throttle = {};
    if (has('T')) chosen.topic_throttle = {};
    if (has('j')) chosen.min_move = 30;
    if (has('v')) chosen.viewport = {.padding = 5, .cell = 20};
    if (has('b')) chosen.backpressure = {.max_buffered_bytes = 50};
    if (has('f')) chosen.max_frame_bytes = 160;
    if (has('C')) chosen.max_connections = chosen.max_topics = chosen.max_cursors_per_topic = 2;
    return chosen;
  }

  [[nodiscard]] roomwire::presence::options presence_options() const {
    roomwire::presence::options chosen{.transient = {"typing"}, .any_client_field = true};
    chosen.heartbeat = std::chrono::milliseconds{has('h') ? 120 : 0};
    if (has('T')) chosen.topic_throttle = {};
    if (has('g')) chosen.grace = std::chrono::milliseconds{60};
    if (has('f')) chosen.max_frame_bytes = 160;
    if (has('m')) chosen.auto_join = false;
    if (has('P')) chosen.max_connections = chosen.max_topics = chosen.max_members = 2;
    if (has('F')) chosen.max_fields = 2;
    return chosen;
  }

  static roomwire::json::view select(const roomwire::json::text& user) { return user; }

  std::string settings;
  roomwire::hub<roomwire::json::text> hub{roomwire::seed{1}, hub_options()};
  roomwire::recovery history{hub, {.max_events_per_topic = 3}};
  roomwire::cursor::service cursors{hub, select, cursor_options()};
  roomwire::presence::service presence{hub, select, presence_options()};
  roomwire::batch_publisher batches{hub};
  roomwire::codec_publisher<object_codec> objects{hub};
  roomwire::coalescer latest{hub, {.max_keys = 2}};
  roomwire::requester requests{hub, {.timeout = std::chrono::milliseconds{100}, .max_pending = 2}};
  roomwire::pressure_monitor pressure{hub, {.sample_interval = std::chrono::milliseconds{100}}};
  roomwire::lease_service leases{hub, {.pressure = &pressure}};
  roomwire::message_limiter limiter{hub, {.burst = 2}};
  roomwire::graceful_shutdown shutdown{hub, {.grace = std::chrono::milliseconds{50}}};
};

}  // namespace fuzz

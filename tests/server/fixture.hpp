#pragma once

#include <roomwire/server/hub.hpp>

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/peer.hpp"
#include "support/slow_check.hpp"

namespace server_fixture {

using namespace roomwire;
using namespace std::chrono_literals;
using support::at;
using support::lines;
using support::peer;
using support::run_until;
using support::slow_check;
using testing::recorded_message;

/// Each connection's value is its user's name.
using named_hub = hub<std::string>;

inline std::string envelope_of(std::string_view topic, std::string_view event,
                               std::string_view data = "null", int seq = 0) {
  std::string text = R"({"topic":")";
  text.append(topic).append(R"(","event":")").append(event).append(R"(","data":)").append(data);
  return text + (seq == 0 ? "" : R"(,"seq":)" + std::to_string(seq)) + "}";
}

inline std::string denial_of(std::string_view topic, std::string_view reason) {
  return R"({"type":"subscribe-denied","topic":")" + std::string{topic} +
         R"(","ref":1,"reason":")" + std::string{reason} + R"("})";
}

inline std::string batch_of(const lines& envelopes) {
  json::array events;
  for (const std::string& text : envelopes) events.add(json::parse(text).value());
  return std::string{control_frame("batch").add("events", events).str()};
}

/// A string member of each message, or an empty string where there is none.
inline lines each(std::string_view name, const lines& messages) {
  lines values;
  for (const std::string& text : messages) {
    values.push_back(json::parse(text).value()[name].as_string().value_or(""));
  }
  return values;
}

inline void ask_to_subscribe(peer& client, std::string_view topic = "b") {
  client.say(control_frame("subscribe").add("topic", topic).add("ref", 1).str());
}

/// Subscribes with the ref 1, and gives the answers.
inline lines subscribe(peer& client, std::string_view topic) {
  ask_to_subscribe(client, topic);
  return client.heard();
}

inline std::uint64_t epoch_of(const lines& answers) {
  return json::parse(answers.at(answers.size() - 1)).value()["epoch"].as_unsigned().value();
}

inline double reading(const hub_base& server, std::string_view name) {
  return server.metrics().find(name).value();
}

/// Throws on success, which `error()` alone would pass off as a code.
template <class T>
errc code_of(const result<T>& outcome) {
  if (outcome) throw std::logic_error{"expected a failure"};
  return outcome.error().code;
}

/// A JSON string whose text is `size` bytes.
inline json::text filler(std::size_t size) { return json::to_text(std::string(size - 2, 'x')); }

/// Stalls a client with its queue over `max_backpressure`. `catch_up` ends that.
inline void fall_behind(hub_base& server, peer& client) {
  client.socket.stall();
  const std::string bulk(server.options().max_backpressure + 1, '#');
  server.send_raw(client.id, message_kind::text, bulk).value();
}

/// Drains a client, and gives what it heard but for the bulk of `fall_behind`.
inline lines catch_up(peer& client) {
  client.drain();
  lines heard = client.heard();
  std::erase_if(heard, [](const std::string& text) { return text.starts_with('#'); });
  return heard;
}

/// Makes the transport drop the next message that holds `part`.
inline void drop_next(peer& client, std::string part) {
  client.socket.on_send(
      [part = std::move(part), done = false](const recorded_message& out) mutable {
        return out.bytes.find(part) == std::string::npos || std::exchange(done, true);
      });
}

/// Whether each message that has arrived was to be compressed, as a row of 0s and 1s.
inline std::string compression_of(peer& client) {
  std::string flags;
  for (const recorded_message& out : client.socket.take()) flags += out.compress ? '1' : '0';
  return flags;
}

/// Notes each of the host's callbacks as a line. Connections may outlive it.
class host_log {
 public:
  explicit host_log(named_hub& server) {
    const auto note = [all = lines_](std::string what, std::string_view detail) {
      all->push_back(what.append(detail));
    };
    server.on_open([note](auto, auto& user) { note("open ", user); });
    server.on_message([note](auto, auto&, auto& arrived) { note("", arrived.bytes); });
    server.on_subscribe([note](auto, auto&, auto topic) { note("subscribe ", topic); });
    server.on_unsubscribe([note](auto, auto&, auto topic) { note("unsubscribe ", topic); });
    server.on_drain([note](auto, auto& user) { note("drain ", user); });
    server.on_close([note](auto, auto&, auto& how) { note("close ", std::to_string(how.code)); });
  }

  lines take() { return std::exchange(*lines_, {}); }

 private:
  std::shared_ptr<lines> lines_ = std::make_shared<lines>();
};

}  // namespace server_fixture

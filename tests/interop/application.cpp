// `roomwire serve` with an application on it, which does what a test's messages tell it to:
//
//     {"do":"publish","topic":"todos","event":"created","data":{"id":1},"compress":false}
//
// It echoes any other message as the event `echo` of the topic `app`.
#include <roomwire/server/batch_publisher.hpp>
#include <roomwire/server/codec_publisher.hpp>
#include <roomwire/server/requester.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "serve/node.hpp"
#include "serve/server.hpp"

namespace {

using namespace roomwire;

/// The payload is the data's JSON text.
struct plain_codec {
  static constexpr std::string_view capability = "plain.protocol:1";
  static constexpr std::uint8_t schema = 1;

  static bool encode(std::string& out, std::string_view /*event*/, json::view data) {
    out += data.str();
    return true;
  }
};

class application {
 public:
  explicit application(hub<tool::visitor>& host) : hub_{&host} {
    host.on_message([this](connection_id id, tool::visitor&, const client_message& arrived) {
      const auto order = json::parse(arrived.bytes);
      if (order && (*order)["do"].is_string()) return obey(id, *order);
      hub_->send(id, "app", "echo", json::to_text(arrived.bytes)).value();
    });
  }

 private:
  void obey(connection_id id, json::view order) {
    const json::view action = order["do"];
    const std::string topic = order["topic"].as_string().value_or("");
    const std::string event = order["event"].as_string().value_or("");
    const json::view data = order["data"];
    const auto compress = order["compress"].as_bool();

    if (action.is("publish")) hub_->publish(topic, event, data, {.compress = compress}).value();
    if (action.is("send")) hub_->send(id, topic, event, data, {compress}).value();
    if (action.is("publish-wire"))
      wire_.publish(topic, event, data, {.compress = compress}).value();
    if (action.is("send-wire")) wire_.send(id, topic, event, data, {compress}).value();
    if (action.is("close")) hub_->close(id);
    if (action.is("request")) requests_.request(id, event, data, [](auto&&...) {}).value();
    if (action.is("batch")) {
      std::vector<batched_event> events;
      for (const json::view each : data.elements()) events.push_back({topic, event, each});
      batches_.publish(events, {compress}).value();
    }
  }

  hub<tool::visitor>* hub_;
  batch_publisher batches_{*hub_};
  codec_publisher<plain_codec> wire_{*hub_};
  requester requests_{*hub_};
};

}  // namespace

/// Takes `serve` and its flags, as the tool does.
int main(int argc, char** argv) {
  const std::vector<std::string_view> words(argv + 2, argv + argc);
  tool::run_server(tool::read_serve_flags(words), [](tool::node& room) {
    room.application = std::make_shared<application>(room.hub);
  });
}

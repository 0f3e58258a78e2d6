// One message, read as a binary frame, as an envelope, and by a hub as a client's control frame.
#include <roomwire/server/hub.hpp>
#include <roomwire/testing/memory_transport.hpp>
#include <roomwire/wire/envelope.hpp>
#include <roomwire/wire/frame.hpp>

#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/target.hpp"

namespace {

using namespace roomwire;

void check_frame(std::string_view bytes) {
  const auto read = decode_frame(bytes);
  if (!read) return ROOMWIRE_REQUIRE(read.error().offset <= bytes.size());
  ROOMWIRE_REQUIRE(bytes.ends_with(read->payload));
  const std::size_t head_size = bytes.size() - read->payload.size();
  for (std::size_t size = 0; size < head_size; ++size) {
    const auto cut = decode_frame(fuzz::fenced{bytes.substr(0, size)}.view());
    ROOMWIRE_REQUIRE(!cut && cut.error().code == errc::truncated);
  }

  // Only padded varints make the input longer than its encoding.
  std::string written;
  encode_frame(written, *read).value();
  ROOMWIRE_REQUIRE(written.size() < bytes.size() || written == bytes);
  const frame again = decode_frame(written).value();
  ROOMWIRE_REQUIRE(again.schema == read->schema && again.topic_id == read->topic_id &&
                   again.seq == read->seq && again.payload == read->payload);
}

void check_envelope(std::string_view text, json::view object) {
  envelope_decoder first;
  const auto read = first.decode(text);
  ROOMWIRE_REQUIRE(bool{read} == (object["topic"].is_string() && object["event"].is_string()));
  if (!read) return;

  std::string written;
  const bool is_nameable = check_name(read->topic) && check_name(read->event);
  ROOMWIRE_REQUIRE(bool{encode_envelope(written, *read)} == is_nameable);
  if (!is_nameable) return ROOMWIRE_REQUIRE(written.empty());
  envelope_decoder second;
  const envelope again = second.decode(written).value();
  ROOMWIRE_REQUIRE(again.topic == read->topic && again.event == read->event &&
                   again.data.str() == object["data"].str() && again.seq == read->seq);
  ROOMWIRE_REQUIRE(again.spread_ms == read->spread_ms || std::isinf(*read->spread_ms));
}

/// The topics that a well-formed subscribe of either kind names.
std::vector<json::view> topics_of(json::view object) {
  std::vector<json::view> all;
  if (object["type"].is("subscribe") && object["topic"].is_string()) all.push_back(object["topic"]);
  if (!object["type"].is("subscribe-batch")) return all;
  for (const json::view each : object["topics"].elements()) {
    if (all.size() < max_batch_topics || each.is_string()) all.push_back(each);
  }
  return all;
}

bool is_control_frame(json::view object) {
  const json::view type = object["type"];
  if (type.is("hello")) return object["caps"].is_array();
  if (type.is("subscribe-batch")) return object["topics"].is_array();
  return (type.is("subscribe") || type.is("unsubscribe")) && object["topic"].is_string();
}

bool has_too_many_tokens(json::view object) {
  std::size_t tokens = 0;
  for (const json::view each : object["caps"].elements()) {
    if (each.is_string()) ++tokens;
  }
  return object["type"].is("hello") && tokens > hub_options{}.max_capabilities;
}

/// A hub takes just its own frames, answers each topic once, and passes all else on untouched.
void check_control(std::string_view text, json::view object) {
  if (text.size() >= control_frame_limit) return;
  testing::memory_transport socket;
  hub<> server{seed{1}};
  bool passed_on = false;
  server.on_message([&](connection_id /*id*/, no_user& /*user*/, const client_message& arrived) {
    passed_on = arrived.bytes == text;
  });
  const connection_id id = server.opened(socket);
  static_cast<void>(socket.take());
  server.received(id, message_kind::text, text);
  ROOMWIRE_REQUIRE(passed_on != (may_be_control_frame(text) && is_control_frame(object)));

  auto answers = socket.take();
  if (!passed_on && has_too_many_tokens(object)) {
    ROOMWIRE_REQUIRE(!answers.empty() &&
                     json::parse(answers.back().bytes).value()["code"].is("LIMIT_REACHED"));
    answers.pop_back();
  }
  const json::view ref = object["ref"];
  ROOMWIRE_REQUIRE(answers.size() == (!passed_on && is_ref(ref) ? topics_of(object).size() : 0));
  for (const testing::recorded_message& each : answers) {
    const json::view answer = json::parse(each.bytes).value();
    ROOMWIRE_REQUIRE(answer["ref"].str() == ref.str());
    if (answer["type"].is("subscribe-denied")) continue;
    const std::string topic = answer["topic"].as_string().value();
    ROOMWIRE_REQUIRE(answer["type"].is("subscribed") && check_topic(topic));
    ROOMWIRE_REQUIRE(server.is_subscribed(id, topic));
  }
  server.closed(id);
  ROOMWIRE_REQUIRE(!socket.closed() && server.stats().topics == 0);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes = fuzz::text_of(data, size);
  const auto parsed = json::parse(bytes);
  check_frame(bytes);
  check_envelope(bytes, parsed ? *parsed : json::view{});
  check_control(bytes, parsed ? *parsed : json::view{});
  return 0;
}

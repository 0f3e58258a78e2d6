#pragma once

#include <roomwire/client/client.hpp>
#include <roomwire/cursor/store.hpp>
#include <roomwire/json/build.hpp>
#include <roomwire/presence/store.hpp>
#include <roomwire/testing/memory_transport.hpp>
#include <roomwire/wire/envelope.hpp>

#include <string>
#include <string_view>

namespace roomwire::tool {

/// A client on an open socket with a store of each kind, for `client.receive` and the merge rules.
class library_client {
 public:
  library_client() {
    client_.on_event([this](const envelope& heard) {
      json::object event;
      event.add("topic", heard.topic).add("event", heard.event).add("data", heard.data.str());
      if (heard.seq != 0) event.add("seq", heard.seq);
      events_.add(event);
    });
    client_.connect([this](const client_link& link) { link_ = link; });
    link_.opened(socket_);
  }

  json::object receive(message_kind kind, std::string_view bytes) {
    events_.clear();
    link_.received(kind, bytes);
    return json::object{}.add("events", events_);
  }

  json::object apply_cursor(std::string_view event, json::view data) {
    deliver(cursor::channel_prefix, event, data);
    json::array shown;
    for (const cursor::store_entry& each : cursors_.list()) {
      shown.add(json::object{}
                    .add("key", each.key)
                    .add("user", each.user.str())
                    .add("data", data_of(each).str()));
    }
    json::object answer;
    answer.add("shown", shown);
    if (!cursors_.own_key().empty()) answer.add("self", cursors_.own_key());
    return answer;
  }

  json::object apply_presence(std::string_view event, json::view data) {
    deliver(presence::channel_prefix, event, data);
    json::array shown;
    for (const auto& [key, value] : people_.list()) {
      shown.add(json::object{}.add("key", key).add("value", value.str()));
    }
    return json::object{}.add("shown", shown);
  }

 private:
  static constexpr std::string_view topic = "room";

  static json::text data_of(const cursor::store_entry& entry) {
    if (entry.rich_data || !entry.at) return entry.rich_data.value_or(json::text{});
    return json::object{}.add("x", double{entry.at->x}).add("y", double{entry.at->y});
  }

  void deliver(std::string_view prefix, std::string_view event, json::view data) {
    std::string text;
    encode_envelope(text, {std::string{prefix}.append(topic), event, data}).value();
    receive(message_kind::text, text);
  }

  json::array events_;
  testing::memory_transport socket_;
  client client_{seed{1}};
  client_link link_;
  cursor::store cursors_{client_, topic};
  presence::store people_{client_, topic};
};

}  // namespace roomwire::tool

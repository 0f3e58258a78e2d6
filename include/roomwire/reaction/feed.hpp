#pragma once

#include <roomwire/client/client.hpp>
#include <roomwire/reaction/event.hpp>
#include <roomwire/wire/control.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace roomwire::reaction {

/// The client's end: sends reactions to one room, and hears the others'. It keeps the room's topic
/// subscribed while it lives. Declare it after its client; it may be destroyed from any callback.
///
///     roomwire::reaction::feed reactions{client, "board", [](const roomwire::reaction::event& got)
///     {
///       show(got.name, got.from);
///     }};
class feed {
 public:
  /// `handler` gets each reaction of another connection, valid until it returns. Throws `failure`
  /// for a topic that cannot go on the wire.
  feed(client& owner, std::string_view topic, std::function<void(const event&)> handler = {})
      : client_{&owner}, topic_{topic}, room_{owner.subscribe(topic).value()} {
    if (!handler) return;
    const auto read = [handler = std::move(handler)](const envelope& arrived) {
      handler({arrived.event, arrived.data, arrived.id, arrived.from});
    };
    channel_ = owner.subscribe(std::string{channel_prefix} + topic_, read).value();
  }

  /// Sends now or not at all, and fails as `check_name` and `client::send` do. A refusal by the
  /// server comes to the client's `on_error`. `id`, a number or string, is passed to the receivers.
  result<void> send(std::string_view name, json::view data = {}, json::view id = {}) const {
    ROOMWIRE_CHECK(check_name(name));
    json::object frame = control_frame(frame_type).add("event", name).add("data", data);
    if (is_ref(id)) frame.add("id", id);
    return client_->send(frame.add("topic", topic_));
  }

  /// Whether the server has let this connection into the room, without which it refuses reactions.
  [[nodiscard]] bool is_live() const { return room_.is_acknowledged(); }

 private:
  client* client_;
  std::string topic_;
  client_subscription room_;
  client_subscription channel_;
};

}  // namespace roomwire::reaction

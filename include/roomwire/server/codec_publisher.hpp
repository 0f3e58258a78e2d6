#pragma once

#include <roomwire/server/broadcast.hpp>
#include <roomwire/server/detail/codec_states.hpp>
#include <roomwire/server/plugin.hpp>
#include <roomwire/wire/codec.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace roomwire {

/// Publishes and sends through a host's own codec: binary for connections that named its
/// capability, and the same event as JSON for the rest. Frames are uncompressed by default.
///
/// Nothing is encoded for a connection that is over `max_backpressure`, so falling behind does its
/// state no harm. If a frame is lost after it was encoded against that state, the state is
/// detached, and the connection gets JSON from that event on.
///
/// The codec is called during a turn. If it throws, the event goes as JSON, and the outermost call
/// to the hub rethrows. Use one publisher for each capability. One that goes before its connections
/// detaches their states, outside any turn, and `detach` must not call the hub then.
template <codec_for<connection> Codec>
class codec_publisher final : public plugin {
 public:
  /// Keeps `codec`. The hub must outlive the publisher.
  explicit codec_publisher(hub_base& hub, Codec codec = {})
      : plugin{hub}, codec_{std::move(codec)} {}

  /// As the hub's `publish`.
  result<void> publish(std::string_view topic, std::string_view event, json::view data = {},
                       const publish_options& options = {}) {
    ROOMWIRE_CHECK(check_event(topic, event, data, options));
    const auto work = [this, options](std::string_view name, std::string_view what,
                                      json::view value) {
      broadcast(parts(), name, what, value, options,
                [&](roomwire::topic& channel, const envelope& out) {
                  return fan_out(channel, out, options);
                });
    };
    in_turn(work, topic, event, data);
    return {};
  }

  /// As the hub's `send`. It shares each connection's state with `publish`.
  result<send_status> send(connection_id id, std::string_view topic, std::string_view event,
                           json::view data = {}, const send_options& options = {}) {
    ROOMWIRE_CHECK(check_event(topic, event, data));
    const auto work = [this, id, options](std::string_view name, std::string_view what,
                                          json::view value) {
      const auto client = hub_api().connection_of(id);
      if (!client) return send_status::closed;
      outgoing out = prepare({name, what, value}, options.compress);
      return deliver({*client, nullptr}, out);
    };
    return in_turn(work, topic, event, data);
  }

  /// The publisher's own copy, which encodes every event.
  [[nodiscard]] Codec& codec() noexcept { return codec_; }

 private:
  /// Leaves space for the frame's head under the size that clients discard.
  static constexpr std::size_t max_payload = max_message_bytes - message::max_head_size;

  struct outgoing {
    envelope event;
    bool compress;
    message_body text;
    /// The stateless payload, once someone has wanted it and the codec has not declined.
    std::optional<message_body> shared{};
    bool shared_tried = false;
  };

  struct recipient {
    connection* client;
    /// Null for a single send.
    subscription* member;
  };

  outgoing prepare(const envelope& event, std::optional<bool> compress) {
    text_.clear();
    detail::write_envelope(text_, event);
    return {event, compress.value_or(false), parts().delivery.body(text_)};
  }

  std::size_t fan_out(topic& channel, const envelope& event, const publish_options& options) {
    outgoing out = prepare(event, options.compress);
    for (subscription* const member : channel.subscribers()) {
      if (!member->is_live() || member->client().id() == options.except) continue;
      report_if_missed(parts(), *member, event, deliver({&member->client(), member}, out));
    }
    return text_.size();
  }

  send_status deliver(recipient to, outgoing& out) {
    // One that would not take the frame goes this way too, to be refused and counted.
    if (!to.client->has_capability(codec_.capability) || !parts().delivery.would_take(*to.client)) {
      return send_json(to, out);
    }
    if constexpr (detail::declares_state<Codec>) {
      auto& link = states_.open(*to.client);
      if (link.poisoned) return send_json(to, out);
      if (link.state) return send_with_state(to, out, link);
    }
    return send_shared(to, out);
  }

  send_status send_shared(recipient to, outgoing& out) {
    if constexpr (stateless_codec<Codec>) {
      if (!std::exchange(out.shared_tried, true) && encode(shared_, out.event).value_or(false) &&
          shared_.size() <= max_payload) {
        out.shared = parts().delivery.body(shared_);
      }
    }
    if (!out.shared || !reserve_topic_id(to, out)) return send_json(to, out);
    return send_binary(to, out, *out.shared, codec_.schema);
  }

  template <class Link>
  send_status send_with_state(recipient to, outgoing& out, Link& link) {
    if (!reserve_topic_id(to, out)) return send_json(to, out);
    const std::optional<bool> encoded = encode(own_, out.event, *link.state);
    if (encoded == false) return send_json(to, out);
    if (encoded && own_.size() <= max_payload) {
      const send_status status =
          send_binary(to, out, parts().delivery.body(own_), schema_of(*link.state));
      if (is_accepted(status) || !to.client->is_open()) return status;
    }
    ++poisonings_;
    states_.poison(link);
    return send_json(to, out);
  }

  /// Whether the codec took the event; nothing if it threw.
  template <class... State>
  std::optional<bool> encode(std::string& payload, const envelope& event, State&... state) {
    std::optional<bool> encoded;
    payload.clear();
    parts().turns.guarded(
        [&] { encoded = codec_.encode(payload, event.event, event.data, state...); });
    if (encoded != true) ++declined_;
    return encoded;
  }

  template <class State>
  [[nodiscard]] std::uint8_t schema_of([[maybe_unused]] const State& state) const {
    if constexpr (detail::has_schema<State>) {
      return state.schema;
    } else {
      return codec_.schema;
    }
  }

  bool reserve_topic_id(recipient to, const outgoing& out) {
    return to.member != nullptr ? parts().delivery.reserve_topic_id(*to.member)
                                : parts().delivery.reserve_topic_id(*to.client, out.event.topic);
  }

  send_status send_json(recipient to, const outgoing& out) {
    return to.member != nullptr ? parts().delivery.send_text(*to.member, out.text, out.compress)
                                : parts().delivery.send_text(*to.client, out.text, out.compress);
  }

  send_status send_binary(recipient to, const outgoing& out, const message_body& payload,
                          std::uint8_t schema) {
    const frame_options head{schema, out.event.seq, out.compress};
    const send_status status =
        to.member != nullptr
            ? parts().delivery.send_frame(*to.member, payload, head)
            : parts().delivery.send_frame(*to.client, out.event.topic, payload, head);
    if (is_accepted(status)) ++frames_;
    return status;
  }

  void on_closed(connection& client) override { states_.close(client); }

  void on_report(metrics& out) const override {
    const std::string prefix = "codec." + std::string{std::string_view{codec_.capability}};
    out.gauge(prefix + ".states", states_.attached());
    out.counter(prefix + ".frames", frames_);
    out.counter(prefix + ".declined", declined_);
    out.counter(prefix + ".poisonings", poisonings_);
  }

  Codec codec_;
  detail::codec_states<Codec> states_{codec_, parts().turns};
  // Turns never nest, so these buffers serve every event.
  std::string text_;
  std::string shared_;
  std::string own_;
  std::uint64_t frames_ = 0;
  std::uint64_t declined_ = 0;
  std::uint64_t poisonings_ = 0;
};

}  // namespace roomwire

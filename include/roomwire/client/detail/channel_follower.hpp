#pragma once

#include <roomwire/client/client.hpp>
#include <roomwire/client/detail/back_door.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace roomwire::detail::client_side {

/// The part of a store that follows its channel, and reads both forms into the same events.
/// `Channel` has the types `decoder` and `event`, the texts `prefix` and `snapshot_type`, and
/// `name_of(event)`. `write_json(out, event)` is found beside the event.
template <class Channel>
class channel_follower : follower {
 public:
  using channel_event = typename Channel::event;

  channel_follower(const channel_follower&) = delete;
  channel_follower& operator=(const channel_follower&) = delete;

  /// A sink that hands events to stores as they are, and spells them as JSON only for handlers.
  template <class MakeDecoder>
  static auto sink_for(client& owner, MakeDecoder make) {
    // The registry's original is never called, so each connection's copy makes its own decoder.
    return [&parts = back_door::core_of(owner), make, json_text = std::string{},
            reader = std::shared_ptr<typename Channel::decoder>{}](
               std::string_view channel, const frame& arrived) mutable -> result<void> {
      if (!reader) reader = make();
      ROOMWIRE_TRY(decoded, reader->decode(arrived.schema, arrived.payload));
      const auto wanted = parts.topics.find(channel);
      if (wanted) {
        wanted->for_each([&](const listener& each) {
          if (each.store != nullptr) static_cast<channel_follower*>(each.store)->apply(decoded);
        });
      }
      if (!parts.events.has_handlers(wanted.get())) return {};
      json_text.clear();
      write_json(json_text, decoded);
      parts.events.tell_handlers(
          {channel, Channel::name_of(decoded), json::view::unchecked(json_text), arrived.seq});
      return {};
    };
  }

  static bool has_codec(client& owner) {
    return back_door::core_of(owner).codecs.find_exactly(Channel::prefix) != nullptr;
  }

 protected:
  channel_follower(client& owner, std::string_view name)
      : parts_{&back_door::core_of(owner)},
        topic_{(check_topic(name, {max_topic_length, true, false}).value(), name)},
        subscription_{back_door::follow(owner, std::string{Channel::prefix} + topic_, *this)} {}
  ~channel_follower() = default;

  [[nodiscard]] core& parts() const noexcept { return *parts_; }
  [[nodiscard]] const std::string& topic_name() const noexcept { return topic_; }

  /// The start of one of the plug-in's frames.
  [[nodiscard]] json::object request(std::string_view type) const {
    return control_frame(type).add("topic", topic_);
  }

  /// Its last act may be to call the application, which may destroy the store.
  virtual void apply(const channel_event& message) = 0;
  virtual void snapshot_requested() = 0;

 private:
  void rejoin() final {
    parts_->out.send_control(request(Channel::snapshot_type));
    snapshot_requested();
  }

  void take(const envelope& arrived) final {
    const auto decoded = json_reader_.decode(arrived.event, arrived.data);
    if (decoded) return apply(*decoded);
    // An event that a later protocol adds is no fault.
    if (decoded.error().code == errc::unknown_op) return;
    parts_->shared.report_undecodable(decoded.error(), arrived.topic);
  }

  core* parts_;
  std::string topic_;
  typename Channel::decoder json_reader_;
  client_subscription subscription_;
};

}  // namespace roomwire::detail::client_side

#pragma once

#include <roomwire/server/hub.hpp>

#include <cstddef>
#include <functional>
#include <string_view>

#include "support/instant_transport.hpp"

namespace support {

/// A client for crowds, which only counts its messages. Declare it after its hub and the plug-ins:
/// it closes when it goes.
class counting_peer : public instant_transport {
 public:
  template <class User>
  explicit counting_peer(roomwire::hub<User>& hub, User user = {})
      : id{hub.opened(*this, std::move(user))}, hub_{&hub} {}
  counting_peer(const counting_peer&) = delete;
  counting_peer& operator=(const counting_peer&) = delete;
  ~counting_peer() { hub_->closed(id); }

  void say(std::string_view text) const { hub_->received(id, roomwire::message_kind::text, text); }

  /// Sends `{"type":type,"topic":topic}`.
  void ask(std::string_view type, std::string_view topic) const {
    say(roomwire::control_frame(type).add("topic", topic).str());
  }

  roomwire::send_status send(const roomwire::message& out) {
    ++messages;
    if (on_send) on_send(out);
    return roomwire::send_status::written;
  }

  std::size_t messages = 0;
  std::function<void(const roomwire::message&)> on_send;
  roomwire::connection_id id;

 private:
  roomwire::hub_base* hub_;
};

}  // namespace support

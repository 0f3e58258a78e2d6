#pragma once

#include <roomwire/json/build.hpp>
#include <roomwire/server/hub.hpp>
#include <roomwire/testing/memory_transport.hpp>

#include <string_view>

namespace roomwire::tool {

/// A hub with one connection and no plug-ins, for `server.receive`.
class library_server {
 public:
  /// `denied` is an array of the topics that the host refuses.
  explicit library_server(json::view denied) : denied_{denied} {
    hub_.authorise([this](const access_request& asked, const no_user& /*user*/) {
      for (const json::view topic : denied_.view().elements()) {
        if (topic.is(asked.topic)) return false;
      }
      return true;
    });
    hub_.on_message([this](connection_id, no_user&, const client_message&) { passed_on_ = true; });
    client_ = hub_.opened(socket_);
    static_cast<void>(socket_.take());
  }

  json::object receive(message_kind kind, std::string_view bytes) {
    passed_on_ = false;
    hub_.received(client_, kind, bytes);
    json::array replies;
    for (const auto& reply : socket_.take()) replies.add(json::parse(reply.bytes).value());
    return json::object{}.add("replies", replies).add("passedOn", passed_on_);
  }

 private:
  json::text denied_;
  bool passed_on_ = false;
  testing::memory_transport socket_;
  hub<> hub_{seed{1}};
  connection_id client_;
};

}  // namespace roomwire::tool

#pragma once

#include <roomwire/client/detail/core.hpp>
#include <roomwire/json/text.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace roomwire {

/// A question from the server. It owns its text, so a copy can be answered later, and the server
/// takes the first answer. Answering fails with `errc::closed` once its connection has gone.
class server_request {
 public:
  [[nodiscard]] std::string_view event() const noexcept { return event_; }
  [[nodiscard]] json::view data() const noexcept { return data_; }

  /// A reply that does not fit a control frame fails, and the server is told so instead.
  result<void> reply(json::view value = {}) const {
    const result<void> sent = answer("data", value);
    if (!sent && sent.error().code == errc::too_large) {
      static_cast<void>(fail("the reply is too large"));
    }
    return sent;
  }

  /// Answers with an error, cut to 1,024 bytes.
  result<void> fail(std::string_view reason) const {
    return answer("error", json::to_text(reason.substr(0, 1024)));
  }

 private:
  friend class client;
  using core = detail::client_side::core;

  server_request(const std::shared_ptr<core>& owner, json::view ref, std::string_view name,
                 json::view value)
      : core_{owner}, attempt_{owner->attempt()}, ref_{ref}, event_{name}, data_{value} {}

  result<void> answer(std::string_view field, json::view value) const {
    const auto owner = core_.lock();
    if (!owner || owner->attempt() != attempt_) {
      return error{errc::closed, "the connection that asked has gone"};
    }
    return owner->send_control(control_frame("reply").add("ref", ref_.view()).add(field, value));
  }

  std::weak_ptr<core> core_;
  std::uint64_t attempt_;
  json::text ref_;
  std::string event_;
  json::text data_;
};

}  // namespace roomwire

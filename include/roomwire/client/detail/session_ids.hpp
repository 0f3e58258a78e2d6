#pragma once

#include <roomwire/client/detail/outbox.hpp>
#include <roomwire/wire/control.hpp>

#include <string>
#include <utility>
#include <vector>

namespace roomwire::detail::client_side {

/// The present session's id, and those of earlier ones that a server may still take to be open.
class session_ids {
 public:
  /// Names each earlier session, so that the server closes its socket now and not at a timeout.
  void opened(outbox& out) const {
    for (const std::string& id : earlier_) {
      out.send_control(
          control_frame("resume").add("sessionId", id).add("lastSeenSeqs", json::object{}));
    }
  }

  /// The server has dealt with the oldest.
  void resumed() {
    if (!earlier_.empty()) earlier_.erase(earlier_.begin());
  }

  void closed() {
    if (present.empty()) return;
    if (earlier_.size() == max_earlier_sessions) earlier_.erase(earlier_.begin());
    earlier_.push_back(std::exchange(present, {}));
  }

  /// Empty until `welcome`.
  std::string present;

 private:
  std::vector<std::string> earlier_;
};

}  // namespace roomwire::detail::client_side

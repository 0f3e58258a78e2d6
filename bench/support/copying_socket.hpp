#pragma once

#include <roomwire/wire/transport.hpp>

#include <cstddef>
#include <cstring>
#include <string_view>
#include <vector>

#include "support/instant_transport.hpp"

namespace bench {

/// A transport that copies head and body into a buffer of its own, as a socket library would. It
/// holds only its latest message.
class copying_socket : public support::instant_transport {
 public:
  roomwire::send_status send(const roomwire::message& out) {
    copy(out.head, out.body.view());
    return roomwire::send_status::written;
  }

  /// All that a baseline has to do for one message.
  void copy(std::string_view head, std::string_view body) {
    size_ = head.size() + body.size();
    head_size_ = head.size();
    if (size_ > buffer_.size()) buffer_.resize(size_ + (size_ / 2));
    if (!head.empty()) std::memcpy(buffer_.data(), head.data(), head.size());
    std::memcpy(buffer_.data() + head.size(), body.data(), body.size());
  }

  [[nodiscard]] std::string_view latest() const noexcept { return {buffer_.data(), size_}; }
  [[nodiscard]] std::size_t head_size() const noexcept { return head_size_; }

  /// Lets go of the room that a large snapshot needed.
  void shrink() {
    buffer_ = std::vector<char>{};
    size_ = 0;
  }

 private:
  std::vector<char> buffer_;
  std::size_t size_ = 0;
  std::size_t head_size_ = 0;
};

}  // namespace bench

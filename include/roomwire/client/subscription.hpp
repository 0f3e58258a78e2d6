#pragma once

#include <roomwire/client/detail/core.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace roomwire {

/// Keeps a topic wanted, across reconnects, until it is released or destroyed. That may happen
/// inside its own handler, and after its client has gone.
class [[nodiscard]] client_subscription {
 public:
  client_subscription() = default;
  client_subscription(client_subscription&& other) noexcept = default;
  client_subscription& operator=(client_subscription&& other) noexcept {
    client_subscription old{std::move(other)};
    std::swap(core_, old.core_);
    std::swap(topic_, old.topic_);
    std::swap(id_, old.id_);
    return *this;
  }
  ~client_subscription() { release(); }

  /// The handler is not called again. With the topic's last release the client unsubscribes.
  void release() {
    if (const auto owner = std::exchange(core_, {}).lock()) owner->topics.remove(topic_, id_);
  }

  /// Whether the server has acknowledged the topic on the present connection.
  [[nodiscard]] bool is_acknowledged() const {
    const auto owner = core_.lock();
    return owner && owner->topics.find(topic_)->is_acknowledged;
  }

 private:
  friend class client;

  client_subscription(std::weak_ptr<detail::client_side::core> owner, std::string_view topic,
                      std::uint64_t id)
      : core_{std::move(owner)}, topic_{topic}, id_{id} {}

  std::weak_ptr<detail::client_side::core> core_;
  std::string topic_;
  std::uint64_t id_ = 0;
};

}  // namespace roomwire

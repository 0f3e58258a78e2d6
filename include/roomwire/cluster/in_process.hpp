#pragma once

#include <roomwire/cluster/backplane.hpp>
#include <roomwire/cluster/detail/mailbox.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire::cluster {

/// Where the hubs of one process meet, whatever their threads. It must outlive their backplanes.
class in_process_bus {
 private:
  friend class in_process_backplane;

  std::shared_mutex mutex_;
  std::map<std::string, std::vector<detail::mailbox*>, std::less<>> subscribers_;
};

/// One hub's link to an `in_process_bus`. It belongs to that hub's thread.
///
///     in_process_backplane link{bus, [&] { loop.post([&] { link.poll(); }); }};
class in_process_backplane final : public backplane {
 public:
  /// `wake` is called from any thread, the hub's included, until this is destroyed, when `poll` has
  /// become due. It must not throw or call a backplane. Messages that find `max_queued_bytes`
  /// unpolled are dropped.
  in_process_backplane(in_process_bus& bus, std::function<void()> wake,
                       std::size_t max_queued_bytes = std::size_t{64} << 20U)
      : bus_{&bus}, inbox_{std::move(wake), max_queued_bytes} {}

  ~in_process_backplane() override {
    const std::scoped_lock lock{bus_->mutex_};
    for (auto at = bus_->subscribers_.begin(); at != bus_->subscribers_.end();) leave(at++);
  }

  void poll() override { inbox_.deliver(listener_); }

  [[nodiscard]] std::uint64_t dropped() const override { return inbox_.dropped(); }

  void attach(backplane_listener* listener) override {
    listener_ = listener;
    if (listener != nullptr) listener->on_linked();
  }

  bool publish(std::string_view channel, std::string_view bytes) override {
    const std::shared_lock lock{bus_->mutex_};
    const auto found = bus_->subscribers_.find(channel);
    if (found == bus_->subscribers_.end()) return true;
    for (detail::mailbox* const each : found->second) {
      if (each != &inbox_) each->post(detail::mailbox::notice::message, channel, bytes);
    }
    return true;
  }

  void subscribe(std::string_view channel) override {
    {
      const std::scoped_lock lock{bus_->mutex_};
      std::vector<detail::mailbox*>& all = bus_->subscribers_[std::string{channel}];
      if (std::find(all.begin(), all.end(), &inbox_) == all.end()) all.push_back(&inbox_);
    }
    inbox_.post(detail::mailbox::notice::listening, channel);
  }

  void unsubscribe(std::string_view channel) override {
    const std::scoped_lock lock{bus_->mutex_};
    const auto found = bus_->subscribers_.find(channel);
    if (found != bus_->subscribers_.end()) leave(found);
  }

 private:
  void leave(decltype(in_process_bus::subscribers_)::iterator channel) {
    std::erase(channel->second, &inbox_);
    if (channel->second.empty()) bus_->subscribers_.erase(channel);
  }

  in_process_bus* bus_;
  detail::mailbox inbox_;
  backplane_listener* listener_ = nullptr;
};

}  // namespace roomwire::cluster

#pragma once

#include <roomwire/client/detail/context.hpp>
#include <roomwire/client/detail/lease_window.hpp>
#include <roomwire/client/detail/outbox.hpp>
#include <roomwire/client/detail/subscribe_frame.hpp>
#include <roomwire/client/detail/topic_state.hpp>
#include <roomwire/wire/names.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace roomwire::detail::client_side {

/// The topics that the application wants. Adding and removing only record that; `flush` then tells
/// the server the net change, so a removal cannot overtake its own subscribe. Nothing that a server
/// sends adds a topic.
class subscriptions {
 public:
  subscriptions(context& shared, outbox& out)
      : shared_{&shared}, out_{&out}, random_{shared.key.derive("subscribe retries")} {}

  result<std::uint64_t> add(std::string_view topic, listener added) {
    ROOMWIRE_CHECK(check_topic(topic, {max_topic_length, true, true}));
    std::shared_ptr<topic_state> wanted = find(topic);
    if (!wanted) {
      wanted = std::make_shared<topic_state>();
      wanted->topic = topic;
      all_.emplace(wanted->topic, wanted);
    }
    const bool is_follower = added.is_follower();
    if (is_follower) {
      ++wanted->followers;
      channel_prefixes_.emplace(topic.substr(0, topic.find(':') + 1));
    }
    wanted->listeners.emplace(++last_id_, std::make_shared<listener>(std::move(added)));
    if (is_follower || !wanted->is_asked) mark_changed(*wanted);
    return last_id_;
  }

  void remove(std::string_view topic, std::uint64_t id) {
    topic_state& wanted = *find(topic);
    // Kept to the end, since a handler may own other subscriptions.
    const auto removed = wanted.listeners.extract(id);
    if (removed.mapped()->is_follower()) --wanted.followers;
    if (wanted.listeners.empty()) mark_changed(wanted);
  }

  [[nodiscard]] std::shared_ptr<topic_state> find(std::string_view topic) const {
    const auto found = all_.find(topic);
    return found == all_.end() ? nullptr : found->second;
  }

  /// Calls `visit(topic_state&)` for each of the topic's channels that a store follows.
  template <class Visit>
  void for_each_channel(std::string_view topic, Visit visit) const {
    for (const std::string& prefix : channel_prefixes_) {
      const auto channel = find(prefix + std::string{topic});
      if (channel && channel->followers > 0) visit(*channel);
    }
  }

  /// Whether any subscribe is waiting for a permit.
  [[nodiscard]] bool is_waiting() const noexcept { return !waiting_.empty(); }

  // The rest are for use during a turn.

  void opened() {
    for (const auto& [topic, wanted] : all_) changed_.insert(topic);
    flush();
  }

  void closed() {
    lease_.reset();
    waiting_.clear();
    lease_timer_.cancel();
    for (const auto& [topic, wanted] : all_) {
      wanted->is_asked = wanted->is_acknowledged = false;
      wanted->ref.reset();
      wanted->retries = 0;
      wanted->retry.reset();
    }
  }

  void flush() {
    if (changed_.empty()) return;
    flush_timer_.cancel();
    std::set<std::string_view> channels;
    for (const std::string_view topic : std::exchange(changed_, {})) {
      const std::shared_ptr<topic_state> wanted = find(topic);
      if (wanted->listeners.empty()) {
        drop(*wanted, channels);
      } else if (out_->is_open() && wanted->followers > 0) {
        channels.insert(topic);
      } else if (out_->is_open() && !is_system_topic(topic) && !wanted->is_asked) {
        waiting_.insert(topic);
      }
    }
    send_waiting();
    for (const std::string_view channel : channels) request_snapshots(*find(channel));
  }

  void lease_offered() noexcept { lease_.turn_on(); }

  void lease_granted(std::uint64_t count, duration lifetime) {
    lease_.grant(count, lifetime);
    flush();
    send_waiting();
  }

  /// Asks again after a while, unless that has been tried often enough. Says whether it will.
  bool retry_later(topic_state& wanted) {
    constexpr unsigned max_retries = 6;
    constexpr std::chrono::milliseconds first_wait{250};
    if (wanted.retries == max_retries) return false;
    const auto wait = first_wait * (1U << wanted.retries++) * (1 + random_.fraction());
    ask_again_after(wanted, std::chrono::duration_cast<duration>(wait));
    return true;
  }

  void ask_again_after(topic_state& wanted, duration wait) {
    if (wanted.retry && wanted.retry->armed()) return;
    wanted.retry.emplace(shared_->clock, [this, &wanted] {
      if (is_system_topic(wanted.topic) || wanted.listeners.empty()) return mark_changed(wanted);
      waiting_.insert(wanted.topic);
      send_waiting();
    });
    wanted.retry->arm_after(wait);
  }

 private:
  void mark_changed(const topic_state& wanted) {
    changed_.insert(wanted.topic);
    if (!flush_timer_.armed()) flush_timer_.arm_after({});
  }

  /// An unsubscribe also ends the topic's `__` channels, so it adds those still wanted.
  void drop(const topic_state& unwanted, std::set<std::string_view>& channels) {
    if (unwanted.is_asked) {
      out_->send_control(control_frame("unsubscribe").add("topic", unwanted.topic));
      for_each_channel(unwanted.topic, [&](topic_state& each) { channels.insert(each.topic); });
    }
    waiting_.erase(unwanted.topic);
    all_.erase(unwanted.topic);
  }

  void request_snapshots(topic_state& channel) {
    channel.is_asked = true;
    channel.may_be_revoked = false;
    channel.for_each([this](const listener& each) { shared_->notify(each.request_snapshot); });
  }

  void send_waiting() {
    const bool had_any = !waiting_.empty();
    while (!waiting_.empty() && lease_.take_permit()) {
      subscribe_frame request;
      ++last_ref_;
      for (; !waiting_.empty(); waiting_.erase(waiting_.begin())) {
        topic_state& wanted = *find(*waiting_.begin());
        if (!request.add(wanted.topic, wanted.position.recover())) break;
        wanted.is_asked = true;
        wanted.ref = last_ref_;
        wanted.position.asked();
      }
      out_->send_control(request.finish(last_ref_));
    }
    if (had_any) lease_.refill(waiting_.size());
    if (is_waiting() && !lease_timer_.armed())
      lease_timer_.arm_after(lease_window::request_timeout);
  }

  context* shared_;
  outbox* out_;
  random_stream random_;
  lease_window lease_{*shared_, *out_};

  // Every key views its state's `topic`.
  std::map<std::string_view, std::shared_ptr<topic_state>> all_;
  std::set<std::string_view> changed_;
  std::set<std::string_view> waiting_;

  std::set<std::string> channel_prefixes_;
  std::uint64_t last_id_ = 0;
  std::uint64_t last_ref_ = 0;
  timer flush_timer_{shared_->clock, [this] { flush(); }};
  timer lease_timer_{shared_->clock, [this] { send_waiting(); }};
};

}  // namespace roomwire::detail::client_side

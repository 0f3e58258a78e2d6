#pragma once

#include <roomwire/cluster/detail/channel_table.hpp>
#include <roomwire/cluster/detail/presence_mirror.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire::cluster::detail {

/// The host's questions about a topic's members. The node joins the topic's channel as it would for
/// a watcher, which any release answers, and each question waits until the hub has every member.
class roster_lookups {
 public:
  using answer = std::function<void(const result<void>&)>;

  /// `members` may be null.
  roster_lookups(context& shared, channel_table& channels, presence::service* members)
      : shared_{&shared}, channels_{&channels}, members_{members} {}

  /// During a turn. `done` is called after that or a later one.
  void add(std::string_view topic, answer done) {
    lookup made{std::string{topic}, shared_->now() + 2 * shared_->options.expiry, std::move(done)};
    if (const result<void> allowed = check_new(topic); !allowed) return finish(made, allowed);
    if (try_finish(made)) return;
    waiting_.push_back(std::move(made));
    arm();
  }

 private:
  static constexpr std::size_t max_waiting = 10'000;

  struct lookup {
    std::string topic;
    time_point deadline;
    answer done;
  };

  [[nodiscard]] result<void> check_new(std::string_view topic) const {
    if (members_ == nullptr) return error{errc::invalid_option, "the node has no presence service"};
    if (waiting_.size() >= max_waiting) {
      return error{errc::limit_reached, "10,000 lookups are waiting"};
    }
    return shared_->api.check_host_topic(topic);
  }

  bool try_finish(lookup& asked) {
    const options& chosen = shared_->options;
    auto& copies = channels_->open<presence_mirror>(asked.topic, *members_);
    copies.hold_until(shared_->now() + (std::max)(chosen.linger, chosen.retry));
    if (copies.confirm_copies()) {
      finish(asked, {});
    } else if (!shared_->stats.is_linked && shared_->stats.links_lost > 0) {
      finish(asked, error{errc::closed, "the link to the other nodes is lost"});
    } else if (asked.deadline <= shared_->now()) {
      finish(asked, error{errc::timed_out, "another node's members did not come, or did not fit"});
    } else {
      return false;
    }
    return true;
  }

  void finish(lookup& asked, const result<void>& outcome) const {
    shared_->api.after_turn([done = std::move(asked.done), outcome] { done(outcome); });
  }

  void arm() {
    if (!waiting_.empty() && !timer_.armed()) timer_.arm_after(shared_->options.retry / 4);
  }

  void poll() {
    for (lookup& each : std::exchange(waiting_, {})) {
      if (!try_finish(each)) waiting_.push_back(std::move(each));
    }
    arm();
  }

  context* shared_;
  channel_table* channels_;
  presence::service* members_;
  std::vector<lookup> waiting_;
  timer timer_{shared_->hub.clock, [this] { poll(); }};
};

}  // namespace roomwire::cluster::detail

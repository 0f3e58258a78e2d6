#pragma once

#include <roomwire/cluster/detail/context.hpp>
#include <roomwire/wire/envelope.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

namespace roomwire::cluster::detail {

/// The events that this node has lately published to one topic. It numbers and keeps them, so that
/// a node that misses one can tell, and ask for it. It ends when it has been quiet for `expiry`.
class event_source {
 public:
  /// `channel` must outlive it.
  event_source(context& shared, std::string_view channel) : shared_{&shared}, channel_{channel} {
    ++shared.kept_topics;
  }
  event_source(const event_source&) = delete;
  event_source& operator=(const event_source&) = delete;
  ~event_source() {
    while (!kept_.empty()) drop_oldest();
    --shared_->kept_topics;
  }

  void publish(const envelope& event, const publish_options& options) {
    ++seq_;
    latest_at_ = shared_->now();
    kept_event& made = kept_.emplace_back(kept_event{latest_at_});
    write_event(made.entry, event.event, event.data, options);
    shared_->stats.kept_bytes += made.cost();
    say({own(kind::event)}, made.entry);
    beat_soon();
    while (!kept_.empty() && shared_->stats.kept_bytes > shared_->options.max_kept_bytes) {
      drop_oldest();
    }
  }

  /// Other nodes get a whole `expiry` in which to ask for what the outage cost them.
  void on_linked() {
    linked_at_ = shared_->now();
    beat_soon();
  }

  void on_ask(const message& ask) {
    const time_point now = shared_->now();
    const auto is_older = [&](const kept_event& each) { return to_age(now - each.at) > ask.ago; };
    const std::uint64_t floor = seq_ - kept_.size();
    auto next = kept_.begin();
    if (ask.after) {
      next += static_cast<std::ptrdiff_t>(std::clamp(*ask.after, floor, seq_) - floor);
    } else {
      next = std::partition_point(kept_.begin(), kept_.end(), is_older);
    }
    const message head{.from = own(kind::repeat),
                       .to = ask.from.node,
                       .after = floor + static_cast<std::uint64_t>(next - kept_.begin()),
                       .ago = to_age(now - (next == kept_.begin() ? dropped_at_ : next[-1].at))};
    std::string& page = shared_->entries;
    for (page.clear(); next != kept_.end() && page.size() < page_bytes; ++next) {
      byte_writer{page}.varint(to_age(now - next->at)).bytes(next->entry);
    }
    ++shared_->stats.repairs_given;
    say(head, page);
  }

  /// Gives the next deadline, or `never` when it is time to `sign_off`.
  time_point on_time(time_point now) {
    const duration expiry = shared_->options.expiry;
    if (shared_->stats.is_linked && linked_at_ + expiry <= now) {
      while (!kept_.empty() && kept_.front().at + expiry <= now) drop_oldest();
      if (latest_at_ + expiry <= now) return never;
    }
    if (beat_at_ <= now) beat(kind::beat);
    return beat_at_;
  }

  void sign_off() { beat(kind::bye); }

  [[nodiscard]] time_point next_deadline() const noexcept { return beat_at_; }

 private:
  struct kept_event {
    time_point at;
    std::string entry{};

    /// With its bookkeeping, so that the cap on bytes also bounds tiny events.
    [[nodiscard]] std::size_t cost() const noexcept { return sizeof(kept_event) + entry.size(); }
  };

  [[nodiscard]] header own(kind type) const noexcept { return {type, shared_->id, life_, seq_}; }

  void say(const message& head, std::string_view body = {}) {
    shared_->send(channel_, head, body);
    beat_at_ = shared_->now() + shared_->options.heartbeat;
  }

  /// Only a later message shows that the last one was lost.
  void beat_soon() { beat_at_ = shared_->now() + shared_->options.retry; }

  void beat(kind type) { say({.from = own(type), .ago = to_age(shared_->now() - latest_at_)}); }

  void drop_oldest() noexcept {
    dropped_at_ = kept_.front().at;
    shared_->stats.kept_bytes -= kept_.front().cost();
    kept_.pop_front();
  }

  context* shared_;
  std::string_view channel_;
  std::uint64_t life_ = ++shared_->lives;
  std::uint64_t seq_ = 0;
  std::deque<kept_event> kept_;
  time_point latest_at_ = shared_->now();
  /// When the event before the oldest that is kept was published.
  time_point dropped_at_ = latest_at_;
  time_point linked_at_ = latest_at_;
  time_point beat_at_ = never;
};

}  // namespace roomwire::cluster::detail

#pragma once

#include <roomwire/json/text.hpp>
#include <roomwire/server/recovery_options.hpp>
#include <roomwire/server/topic_table.hpp>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <string>
#include <unordered_map>
#include <utility>

namespace roomwire::detail {

struct stored_event {
  std::string event;
  json::text data;
  /// The name of the client that was left out, if one was.
  std::string except;

  /// With its bookkeeping, so that the cap on bytes also bounds tiny events.
  [[nodiscard]] std::size_t cost() const noexcept {
    return sizeof(stored_event) + event.size() + data.str().size() + except.size();
  }
};

/// The latest events of one topic, with no seq missing between them.
struct topic_history {
  topic_hold held;
  std::uint64_t latest = 0;
  std::deque<stored_event> events{};

  /// The seq just before the oldest event.
  [[nodiscard]] std::uint64_t floor() const noexcept { return latest - events.size(); }

  /// For a seq above `floor` and up to `latest`.
  [[nodiscard]] const stored_event& at(std::uint64_t seq) const noexcept {
    return events[static_cast<std::size_t>(seq - floor() - 1)];
  }
};

/// Recent events, bounded as `recovery_options` says. A topic in it keeps its seq and epoch.
class replay_store {
 public:
  replay_store(topic_table& topics, const recovery_options& options) noexcept
      : topics_{&topics}, options_{&options} {}

  [[nodiscard]] const topic_history* find(const topic& channel) const {
    const auto found = by_topic_.find(&channel);
    return found == by_topic_.end() ? nullptr : &*found->second;
  }

  /// The seq of the topic's latest event that history has heard of, if it has any.
  [[nodiscard]] std::uint64_t latest(const topic& channel) const {
    const topic_history* const history = find(channel);
    return history == nullptr ? channel.seq() : history->latest;
  }

  void add(const topic& channel, std::uint64_t seq, stored_event event) {
    topic_history& history = touch(channel);
    // A host's own seqs may jump, and then what came between is unknown.
    if (seq != history.latest + 1) clear(history);
    history.latest = seq;
    if (event.cost() > options_->max_bytes) return clear(history);

    bytes_ += event.cost();
    ++events_;
    history.events.push_back(std::move(event));
    if (history.events.size() > options_->max_events_per_topic) drop_oldest(history);
    while (bytes_ > options_->max_bytes) {
      topic_history& quietest = by_age_.front();
      quietest.events.empty() ? evict_quietest() : drop_oldest(quietest);
    }
  }

  /// Notes an event that is not recorded, so that no earlier history passes for the whole of it.
  void skip(const topic& channel, std::uint64_t seq) {
    const auto found = by_topic_.find(&channel);
    if (found == by_topic_.end()) return;
    clear(*found->second);
    found->second->latest = seq;
  }

  /// Discards a topic's events. Its seq and epoch live on.
  void forget(const topic& channel) {
    if (const auto found = by_topic_.find(&channel); found != by_topic_.end())
      clear(*found->second);
  }

  void report(metrics& out) const {
    out.gauge("recovery.topics", by_topic_.size());
    out.gauge("recovery.events", events_);
    out.gauge("recovery.bytes", bytes_);
  }

 private:
  topic_history& touch(const topic& channel) {
    if (const auto found = by_topic_.find(&channel); found != by_topic_.end()) {
      by_age_.splice(by_age_.end(), by_age_, found->second);
    } else {
      if (by_topic_.size() == options_->max_topics) evict_quietest();
      by_topic_[&channel] = by_age_.insert(by_age_.end(), {topics_->hold(channel.name())});
    }
    return by_age_.back();
  }

  void drop_oldest(topic_history& history) {
    bytes_ -= history.events.front().cost();
    --events_;
    history.events.pop_front();
  }

  void clear(topic_history& history) {
    while (!history.events.empty()) drop_oldest(history);
  }

  void evict_quietest() {
    clear(by_age_.front());
    by_topic_.erase(&*by_age_.front().held);
    by_age_.pop_front();
  }

  topic_table* topics_;
  const recovery_options* options_;
  std::list<topic_history> by_age_;
  std::unordered_map<const topic*, std::list<topic_history>::iterator> by_topic_;
  std::size_t events_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace roomwire::detail

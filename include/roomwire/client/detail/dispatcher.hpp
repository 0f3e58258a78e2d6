#pragma once

#include <roomwire/client/detail/context.hpp>
#include <roomwire/client/detail/subscriptions.hpp>
#include <roomwire/json/fields.hpp>

#include <chrono>
#include <string>
#include <string_view>

namespace roomwire::detail::client_side {

/// Takes what the server says about topics to those who listen. For use during a turn.
class dispatcher {
 public:
  dispatcher(context& shared, subscriptions& topics) noexcept
      : shared_{&shared}, topics_{&topics} {}

  void deliver(const envelope& event) {
    if (const auto wanted = topics_->find(event.topic)) {
      wanted->mark.saw(event.seq);
      wanted->for_each([&](const listener& each) {
        if (each.store != nullptr) each.store->take(event);
      });
    }
    tell_handlers(event);
    if (event.topic.starts_with(replay_prefix)) on_replay(event);
  }

  /// Whether anything but a store would hear an event of this topic.
  [[nodiscard]] bool has_handlers(const interest* wanted) const noexcept {
    return shared_->on_event || (wanted != nullptr && wanted->listeners.size() > wanted->stores);
  }

  void tell_handlers(const envelope& event) {
    if (const auto wanted = topics_->find(event.topic)) {
      wanted->for_each([&](const listener& each) { shared_->tell(each.handler, event); });
    }
    shared_->tell(shared_->on_event, event);
  }

  /// One of the topic's events could not be read.
  void lost(std::string_view topic) {
    // Paced, since the snapshot may be what cannot be read.
    constexpr std::chrono::seconds pause{1};
    const auto wanted = topics_->find(topic);
    if (!wanted) return;
    if (wanted->stores > 0) return topics_->ask_again_after(*wanted, pause);
    tell_gap(*wanted);
  }

  void on_subscribed(const json::fields& ack) {
    const auto wanted = named_in(ack);
    if (!wanted || !take_answer(*wanted, ack)) return;
    wanted->is_acknowledged = true;
    wanted->retries = 0;
    if (wanted->mark.acknowledged(ack["epoch"].as_unsigned())) tell_gap(*wanted);
  }

  void on_denied(const json::fields& refusal) {
    const auto wanted = named_in(refusal);
    if (!wanted || !take_answer(*wanted, refusal)) return;
    const std::string reason = refusal["reason"].as_string().value_or("");
    if (reason == denial::rate_limited && topics_->retry_later(*wanted)) return;
    shared_->tell(shared_->on_denied, wanted->topic, reason);
  }

 private:
  static constexpr std::string_view replay_prefix = "__replay:";

  [[nodiscard]] std::shared_ptr<interest> named_in(const json::fields& answer) const {
    return topics_->find(answer["topic"].as_string().value_or(""));
  }

  /// False for the answer to a subscribe that has since been withdrawn.
  static bool take_answer(interest& wanted, const json::fields& answer) {
    if (!wanted.ref || wanted.ref != answer["ref"].as_unsigned()) return false;
    wanted.ref.reset();
    return true;
  }

  void on_replay(const envelope& part) {
    const auto wanted = topics_->find(part.topic.substr(replay_prefix.size()));
    // One with a `reqId` answers the application's own `replay` frame.
    if (!wanted || is_system_topic(wanted->topic) || part.data.find("reqId")) return;
    if (part.event == "truncated" || part.event == "rehydrate" || part.event == "gap") {
      wanted->mark.broken();
      tell_gap(*wanted);
    } else if (part.event == "end") {
      wanted->mark.replay_ended(!part.data["truncated"].as_bool().value_or(false));
    } else if (part.event == "msg" && wanted->mark.is_recovering()) {
      const auto name = part.data["event"].as_string();
      if (!name) return shared_->report_undecodable(nameless, wanted->topic);
      const std::uint64_t seq = part.data["seq"].as_unsigned().value_or(0);
      wanted->mark.saw(seq);
      tell_handlers({wanted->topic, *name, part.data["data"], seq});
    }
  }

  void tell_gap(const interest& wanted) {
    ++shared_->stats.gaps;
    shared_->tell(shared_->on_gap, wanted.topic);
  }

  static constexpr error nameless{errc::wrong_shape, "replayed message has no string event"};

  context* shared_;
  subscriptions* topics_;
};

}  // namespace roomwire::detail::client_side

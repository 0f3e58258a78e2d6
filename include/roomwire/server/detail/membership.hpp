#pragma once

#include <roomwire/json/build.hpp>
#include <roomwire/json/detail/members_by_name.hpp>
#include <roomwire/json/fields.hpp>
#include <roomwire/json/text.hpp>
#include <roomwire/server/host_events.hpp>
#include <roomwire/server/hub_parts.hpp>
#include <roomwire/wire/control.hpp>
#include <roomwire/wire/names.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace roomwire::detail {

/// Joining and leaving topics: the subscribe frames with their checks and acks, and the host's own
/// calls. All but `silence` run during a turn.
class membership {
 public:
  membership(hub_parts& parts, const host_hooks& hooks) noexcept : parts_{&parts}, hooks_{&hooks} {}

  static bool owns_frame(std::string_view type) noexcept {
    return type == "subscribe" || type == "subscribe-batch" || type == "unsubscribe";
  }

  /// False if the frame has the wrong shape.
  bool on_frame(connection& client, std::string_view type, const json::fields& frame) {
    if (type == "subscribe-batch") return subscribe_batch(client, frame);
    const auto topic = frame["topic"].as_string();
    if (!topic) return false;
    if (type == "unsubscribe") {
      leave(client, *topic);
    } else if (const auto ref = shared_ref(frame); is_valid(*topic)) {
      subscribe(client, *topic, ref, frame["recover"]);
    } else {
      refuse(client, *topic, *ref, denial::invalid_topic);
    }
    return true;
  }

  /// Null at the connection's cap.
  subscription* join(connection& client, std::string_view topic, json::view recover = {}) {
    const bool is_new = parts_->topics.find(client, topic) == nullptr;
    subscription* const member = parts_->topics.join(client, topic);
    if (member == nullptr) return nullptr;
    parts_->refusals.end(client, parts_->topics.subscribe_request(topic));
    // Queued first, so that it comes before a close that a plug-in causes.
    if (is_new) tell_host(hooks_->subscribed, client, topic);
    parts_->listeners.notify(&listener::on_subscribed, *member, recover);
    return parts_->topics.find(client, topic);
  }

  /// Like an unsubscribe, but a client that had anything of the topic is told that it is refused.
  void revoke(connection& client, std::string_view topic) {
    const std::string name{topic};  // `topic` may be a view of the topic that this frees.
    if (!client.has_capability(refusals_capability)) return leave(client, name);
    bool had_any = parts_->refusals.end_all(client, name, true);
    parts_->topics.for_each_in_room(client, name,
                                    [&](subscription& /*member*/) { had_any = true; });
    remove(client, name);
    if (!had_any) return;
    const request_name asked = parts_->topics.subscribe_request(name);
    parts_->refusals.set(client, {asked, refusal_cause::denied, denial::forbidden}, {});
  }

  /// Asks again about all that the connection has been allowed or refused, in one topic or in all.
  void recheck(connection& client, std::optional<std::string_view> topic) {
    const auto matches = [&](std::string_view name) {
      return !topic || parts_->topics.is_in_room(name, *topic);
    };
    const std::function<void()> retry_refused = parts_->refusals.begin_recheck(client.id(), topic);
    const std::vector<std::string> held = parts_->gate.begin_recheck(client.id(), matches);
    std::set<std::string> allowed{held.begin(), held.end()};
    const auto add = [&allowed](const subscription& member) {
      if (member.is_checked()) allowed.emplace(member.topic().name());
    };
    if (topic) {
      parts_->topics.for_each_in_room(client, *topic, add);
    } else {
      for (const subscription* const member : client.subscriptions()) add(*member);
    }

    for (const std::string& name : allowed) {
      parts_->gate.recheck(client, {name, hub_service}, this,
                           [this, &client, name](const verdict& it) {
                             if (!it.is_allowed()) withdraw(client, name, it);
                           });
    }
    parts_->listeners.notify(&listener::on_recheck, client, topic);
    retry_refused();
  }

  /// The part of revoking that cannot wait for a turn: nothing more of the topic is sent.
  void silence(const connection& client, std::string_view topic) {
    parts_->gate.revoke(client.id(), [&](std::string_view asked) {
      return parts_->topics.is_in_room(asked, topic);
    });
    parts_->refusals.stop_retries(client.id(), topic);
    parts_->topics.for_each_in_room(client, topic, topic_table::silence);
  }

  void leave_all(connection& client) {
    parts_->gate.cancel(client.id(), [](std::string_view /*asked*/) { return true; });
    while (!client.subscriptions().empty()) parts_->topics.leave(*client.subscriptions().back());
    parts_->refusals.erase(client.id());
  }

 private:
  /// One copy for all the checks of a batch, since a ref may be kilobytes long.
  using ref_text = std::shared_ptr<const json::text>;

  /// A subscribe that has yet to be granted.
  struct request {
    connection* client;
    std::string topic;
    ref_text ref;
    json::text recover;
    /// The reason that the client was last given, which a retry does not repeat.
    std::optional<std::string> denied_as{};
  };
  using shared_request = std::shared_ptr<request>;

  void leave(connection& client, const std::string& topic) {
    remove(client, topic);
    parts_->refusals.end(client, parts_->topics.subscribe_request(topic));
    parts_->refusals.end_all(client, topic, false);
  }

  void remove(connection& client, const std::string& topic) {
    const bool was_member = parts_->topics.find(client, topic) != nullptr;
    parts_->gate.cancel(client.id(), [&](std::string_view asked) {
      return parts_->topics.is_in_room(asked, topic);
    });
    parts_->topics.for_each_in_room(client, topic,
                                    [this](subscription& member) { parts_->topics.leave(member); });
    parts_->listeners.notify(&listener::on_left, client, std::string_view{topic});
    if (was_member) tell_host(hooks_->unsubscribed, client, topic);
  }

  /// Ends a subscription that a recheck has denied, but not the channels that have checks of their
  /// own.
  void withdraw(connection& client, const std::string& topic, const verdict& it) {
    parts_->gate.end_holds(client.id(), topic, it);
    const subscription* const denied = parts_->topics.find(client, topic);
    if (denied == nullptr || !denied->is_checked()) return;
    parts_->topics.for_each_in_room(client, topic, [&](subscription& member) {
      const auto keeps = [&](const listener& each) {
        return each.rechecks_channel(member.topic().name());
      };
      const bool stays = member.is_checked() || parts_->listeners.any(keeps);
      if (member.topic().name() == topic || !stays) parts_->topics.leave(member);
    });
    const request again{&client, topic, std::make_shared<const json::text>(), {}};
    remember(std::make_shared<request>(again), refusal_cause::denied, it.reason());
    parts_->listeners.notify(&listener::on_subscription_withdrawn, client, std::string_view{topic});
    tell_host(hooks_->unsubscribed, client, topic);
  }

  static ref_text shared_ref(const json::fields& frame) {
    return std::make_shared<const json::text>(frame["ref"]);
  }

  [[nodiscard]] bool is_valid(std::string_view topic) const noexcept {
    return static_cast<bool>(check_topic(topic, parts_->options.topics));
  }

  /// Answers in the reference implementation's order: overflow, bad names, and then the rest.
  bool subscribe_batch(connection& client, const json::fields& frame) {
    if (!frame["topics"].is_array()) return false;
    const ref_text ref = shared_ref(frame);
    std::vector<json::view> entries;
    for (const json::view entry : frame["topics"].elements()) {
      if (entries.size() < max_batch_topics) {
        entries.push_back(entry);
      } else if (const auto topic = entry.as_string()) {
        refuse(client, *topic, *ref, denial::batch_overflow);
      }
    }

    std::vector<std::string> topics;
    for (const json::view entry : entries) {
      std::string topic = entry.as_string().value_or(std::string{entry.str()});
      if (entry.is_string() && is_valid(topic)) {
        topics.push_back(std::move(topic));
      } else {
        refuse(client, topic, *ref, denial::invalid_topic);
      }
    }

    auto recover = json::detail::members_by_name(frame["recover"]);
    for (const std::string& topic : topics) subscribe(client, topic, ref, recover[topic]);
    return true;
  }

  void subscribe(connection& client, const std::string& topic, const ref_text& ref,
                 json::view recover) {
    attempt(std::make_shared<request>(request{&client, topic, ref, recover}));
  }

  void attempt(const shared_request& asked) {
    if (!parts_->topics.has_room(*asked->client, asked->topic)) {
      ++parts_->stats.cap_refusals;
      return refuse_as_full(asked);
    }
    (parts_->gate.check)(*asked->client, asked->topic, access::subscribe, this, handler_of(asked),
                         hub_service);
  }

  gate::answer_handler handler_of(const shared_request& asked) {
    return [this, asked](const verdict& it) { decide(asked, it); };
  }

  void decide(const shared_request& asked, const verdict& it) {
    connection& client = *asked->client;
    const std::string& topic = asked->topic;
    if (!client.is_open()) return;
    if (!it.is_allowed()) {
      if (!it.is_cancelled()) remember(asked, it.cause(), it.reason());
      // One that has had its answer is not told that it has been cancelled.
      if (!it.is_cancelled() || !asked->denied_as) deny_once(*asked, it.reason());
      return;
    }
    const gate::answer_handler retry = handler_of(asked);
    const auto delays = [&](listener& each) {
      return each.delays_subscribe(client, topic, asked->recover, retry);
    };
    if (parts_->listeners.any(delays)) return;
    subscription* const member = join(client, topic, asked->recover);
    if (member == nullptr) return refuse_as_full(asked);
    topic_table::mark_checked(*member);
    const json::view ref = *asked->ref;
    answer(client, ref, reply("subscribed", topic, ref).add("epoch", member->topic().epoch()));
  }

  /// Keeps a subscribe for a retry. One that is denied a repeat has lost nothing.
  void remember(const shared_request& asked, refusal_cause cause, std::string_view reason) {
    connection& client = *asked->client;
    const request_name name = parts_->topics.subscribe_request(asked->topic);
    if (cause == refusal_cause::denied && parts_->topics.find(client, asked->topic) != nullptr) {
      return parts_->refusals.end(client, name);
    }
    const std::size_t size =
        sizeof(request) + asked->ref->str().size() + asked->recover.str().size();
    parts_->refusals.set(client, {name, cause, reason},
                         {this, [this, asked] { attempt(asked); }, size});
  }

  void refuse_as_full(const shared_request& asked) {
    ++parts_->stats.denials;
    remember(asked, refusal_cause::full, denial::full);
    deny_once(*asked, denial::rate_limited);
  }

  void deny_once(request& asked, std::string_view reason) {
    if (asked.denied_as == reason) return;
    asked.denied_as = reason;
    deny(*asked.client, asked.topic, *asked.ref, reason);
  }

  /// A denial of a frame's own making. The gate counts and reports those of the check.
  void refuse(connection& client, std::string_view topic, json::view ref, std::string_view reason) {
    // A browser cannot ping, so it tests a silent connection by subscribing to the empty name.
    if (!topic.empty()) {
      ++parts_->stats.denials;
      parts_->refusals.tell_host(client.id(),
                                 {{topic, hub_service}, refusal_cause::denied, reason});
    }
    deny(client, topic, ref, reason);
  }

  void deny(connection& client, std::string_view topic, json::view ref, std::string_view reason) {
    parts_->listeners.notify(&listener::on_denied, client, topic);
    answer(client, ref, reply("subscribe-denied", topic, ref).add("reason", reason));
  }

  static json::object reply(std::string_view type, std::string_view topic, json::view ref) {
    return control_frame(type).add("topic", topic).add("ref", ref);
  }

  void answer(connection& client, json::view ref, json::view frame) {
    if (is_ref(ref)) parts_->delivery.send_control(client, frame);
  }

  void tell_host(const std::function<void(connection_id, std::string_view)>& hook,
                 const connection& client, std::string_view topic) {
    if (!hook) return;
    parts_->turns.postpone(this, [&hook, id = client.id(), name = std::string{topic}] {
      if (hook) hook(id, name);
    });
  }

  hub_parts* parts_;
  const host_hooks* hooks_;
};

}  // namespace roomwire::detail

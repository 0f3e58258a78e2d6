#pragma once

#include <roomwire/json/detail/depth.hpp>
#include <roomwire/reaction/detail/refusals.hpp>
#include <roomwire/reaction/detail/room.hpp>
#include <roomwire/reaction/observer.hpp>
#include <roomwire/server/detail/observer_list.hpp>
#include <roomwire/server/detail/token_bucket.hpp>
#include <roomwire/server/room_service.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire::reaction::detail {

/// Whether a reaction can go in an envelope, inside a `batch`.
inline result<void> check_sendable(const event& sent) noexcept {
  constexpr std::size_t max_bytes = std::size_t{128} << 10U;
  if (sent.name.size() + sent.data.str().size() + sent.id.str().size() > max_bytes) {
    return error{errc::too_large, "a reaction is over 128 KiB"};
  }
  if (sent.from.str().size() > max_identity_bytes) {
    return error{errc::too_large, "a sender's identity is over 8,192 bytes"};
  }
  if (!sent.id.is_null() && !is_ref(sent.id)) {
    return error{errc::wrong_shape, "a reaction's id must be a number or a string"};
  }
  ROOMWIRE_CHECK(check_name(sent.name));
  ROOMWIRE_CHECK(json::detail::check_depth(sent.data, max_event_depth));
  return json::detail::check_depth(sent.from, max_event_depth);
}

struct waiting_frame {
  std::string text;
  time_point arrived_at;
  memory_charge cost;
};

/// One subscriber of one room.
struct member : participant {
  /// Its frames that wait for the host's check, oldest first.
  std::vector<waiting_frame> waiting;
};

/// One connection, over all its rooms.
struct sender {
  std::size_t rooms = 0;
  member* default_room = nullptr;
  roomwire::detail::token_bucket bucket;
};

/// Takes `game` frames through the limits and the host's check to their rooms. Every subscriber of
/// a topic is a member, so no limit but the hub's own can leave one out.
class core final : public room_service<room, member, sender> {
 public:
  core(hub_base& hub, options chosen, std::function<json::text(connection_id)> select)
      : room_service{hub,
                     {.channel_prefix = std::string{channel_prefix},
                      .outlast_channel = true,
                      .max_connections = unlimited,
                      .max_topics = unlimited,
                      .max_topics_per_connection = unlimited}},
        shared_{hub_api(), std::move(chosen)},
        select_{std::move(select)} {}

  result<void> set_default_room(connection_id id, std::string_view name) {
    ROOMWIRE_CHECK(hub_api().connection_of(id));
    member* const who = find_participant(id, name);
    if (who == nullptr) return error{errc::not_member, "the connection is not in that topic"};
    state_of(id)->default_room = who;
    return {};
  }

  result<void> deliver(std::string_view name, const event& sent) {
    room* const found = find_room(name);
    if (found == nullptr) return {};
    if (found->is_full()) {
      ++shared_.stats.over_flush;
      return error{errc::limit_reached, "the room's next flush is full"};
    }
    found->add(sent, {});
    return {};
  }

  [[nodiscard]] const service_stats& stats() const noexcept { return shared_.stats; }

  roomwire::detail::observer_list<observer> observers;

 private:
  static constexpr std::size_t unlimited = (std::numeric_limits<std::size_t>::max)();

  /// A reaction that has waited longer for the check would no longer mean what it did.
  static constexpr std::chrono::seconds max_wait{5};

  void on_subscribed(subscription& made, json::view /*recover*/) override {
    const connection_id id = made.client().id();
    const std::string_view name = made.topic().name();
    if (find_participant(id, name) != nullptr || !add_participant(made.client(), name)) return;
    ++state_of(id)->rooms;
    if (++(*open_room(name, shared_, name))->members == 1) {
      observers.tell(hub_api(), &observer::on_occupied, name);
    }
  }

  [[nodiscard]] bool is_in_use(const member& /*who*/) const override { return true; }

  void on_removed(member& who) override {
    answer_waiting(who, false);
    sender& state = *state_of(who.client->id());
    --state.rooms;
    if (state.default_room == &who) state.default_room = nullptr;
    const auto left = rooms().find(who.topic);
    if (--left->second.members > 0) return;
    rooms().erase(left);
    observers.tell(hub_api(), &observer::on_vacated, who.topic);
  }

  [[nodiscard]] bool owns_frame(std::string_view type) const override { return type == frame_type; }

  bool on_frame(connection& client, std::string_view /*type*/, const json::fields& frame) override {
    const refusals refuse{shared_, client, frame};
    sender* const state = state_of(client.id());
    if (state != nullptr && !take_allowance(*state, refuse)) return true;

    member* const who = state == nullptr ? nullptr : room_for(client.id(), *state, frame["topic"]);
    const std::size_t size = frame.object().str().size();
    if (who == nullptr) {
      refuse.forbidden();
    } else if (size > shared_.options.max_reaction_bytes) {
      refuse.too_large(who->topic, size);
    } else if (who->may_write == permission::granted || who->may_write == permission::denied) {
      const bool allowed = who->may_write == permission::granted;
      answer_waiting(*who, allowed);
      allowed ? accept(*who, frame) : refuse.forbidden();
    } else if (hold(*who, frame.object().str())) {
      ask(*who, access::write,
          [this](member& asker, bool allowed) { answer_waiting(asker, allowed); });
    } else {
      refuse.queue_full();
    }
    return true;
  }

  bool take_allowance(sender& state, const refusals& refuse) const {
    const time_point now = hub_api().clock().now();
    const time_point allowed_at = state.bucket.next_token(now, rate_);
    if (allowed_at > now) {
      refuse.over_rate(allowed_at);
      return false;
    }
    state.bucket.take(now, rate_);
    return true;
  }

  member* room_for(connection_id id, const sender& state, json::view named) {
    if (const auto name = named.as_string(scratch_)) return find_participant(id, *name);
    member* found = state.default_room;
    if (state.rooms == 1) for_each_participant(id, [&](member& only) { found = &only; });
    return found;
  }

  bool hold(member& who, std::string_view text) {
    refuse_stale(who);
    memory_charge cost;
    const std::size_t bytes = sizeof(waiting_frame) + text.size();
    if (who.waiting.size() >= shared_.options.burst ||
        !hub_api().budget().charge(cost, *who.client, who.topic, bytes)) {
      return false;
    }
    who.waiting.push_back({std::string{text}, hub_api().clock().now(), std::move(cost)});
    return true;
  }

  void refuse_stale(member& who) {
    const time_point oldest = hub_api().clock().now() - max_wait;
    auto fresh = who.waiting.begin();
    for (; fresh != who.waiting.end() && fresh->arrived_at < oldest; ++fresh) {
      refusals{shared_, *who.client, *json::fields::parse(fresh->text)}.forbidden();
    }
    who.waiting.erase(who.waiting.begin(), fresh);
  }

  void answer_waiting(member& who, bool allowed) {
    refuse_stale(who);
    for (const waiting_frame& each : std::exchange(who.waiting, {})) {
      const json::fields frame = *json::fields::parse(each.text);
      allowed ? accept(who, frame) : refusals{shared_, *who.client, frame}.forbidden();
    }
  }

  [[nodiscard]] bool is_listed(std::string_view name) const {
    const std::vector<std::string>& listed = shared_.options.events;
    return listed.empty() || std::find(listed.begin(), listed.end(), name) != listed.end();
  }

  void accept(const member& who, const json::fields& frame) {
    const refusals refuse{shared_, *who.client, frame};
    // A revoke from inside a transport or a check takes effect before `on_removed` is called.
    if (!host().is_subscribed(who.client->id(), who.topic)) return refuse.forbidden();
    const auto name = frame["event"].as_string(scratch_);
    json::text from;
    if (!name || !is_listed(*name) ||
        !hub_api().guarded([&] { from = select_(who.client->id()); })) {
      return refuse.invalid();
    }
    const event sent{*name, frame["data"], is_ref(frame["id"]) ? frame["id"] : json::view{}, from};
    if (const result<void> sendable = check_sendable(sent); !sendable) {
      const error& cause = sendable.error();
      if (cause.code == errc::too_large || cause.code == errc::too_deep) {
        hub_api().report_limit_to_host(*who.client, who.topic, cause.message);
      }
      return refuse.invalid();
    }

    room& target = *find_room(who.topic);
    if (target.is_full()) return refuse.over_flush(target.next_flush());
    target.add(sent, who.client->id());
    observers.tell(hub_api(), &observer::on_reaction, who.topic, sent);
  }

  void on_report(metrics& out) const override { shared_.stats.report(out); }

  context shared_;
  std::function<json::text(connection_id)> select_;
  roomwire::detail::token_rate rate_ =
      roomwire::detail::token_rate::per_second(shared_.options.per_second, shared_.options.burst);
  std::string scratch_;
};

}  // namespace roomwire::reaction::detail

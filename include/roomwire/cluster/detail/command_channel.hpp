#pragma once

#include <roomwire/cluster/detail/event_sink.hpp>
#include <roomwire/cluster/detail/publishing_channel.hpp>
#include <roomwire/json/build.hpp>
#include <roomwire/presence/service.hpp>

#include <algorithm>
#include <string_view>

namespace roomwire::cluster::detail {

/// What one node has all the others do. Commands travel as events, so lost ones are repeated, on a
/// channel that no topic has and that 0.1.0 never subscribes to.
class command_channel final : public publishing_channel, event_sink::target {
 public:
  /// `members` may be null.
  command_channel(context& shared, channel_map& all, presence::service* members)
      : publishing_channel{shared, all, R"(e:"commands")"}, members_{members} {
    set_listening(true);
  }

  void remove_user(std::string_view room, std::string_view key) {
    publish("remove", json::object{}.add("topic", room).add("key", key));
  }

  /// These gather, since every client of a node that has died sends one.
  void close_session(std::string_view session_id) {
    sessions_.add(session_id);
    if (sessions_.str().size() >= page_bytes) return send_sessions();
    sessions_at_ = (std::min)(sessions_at_, shared().now() + shared().options.gather);
    wake_by(sessions_at_);
  }

 private:
  void publish(std::string_view command, json::view data) {
    source().publish({topic(), command, data}, {.sequenced = false});
    wake_by(source().next_deadline());
  }

  void send_sessions() {
    publish("close-sessions", sessions_);
    sessions_ = {};
    sessions_at_ = never;
  }

  void on_source_message(const message& in) override { wake_by(sink_.on_message(in)); }

  /// A command that this version does not know is passed over.
  void take(const event_entry& command) override {
    if (command.name == "close-sessions") {
      shared().hub.turns.take_turn([&] {
        for (const json::view each : command.data.elements()) {
          if (const auto id = each.as_string()) shared().api.close_session(*id);
        }
      });
    } else if (command.name == "remove" && members_ != nullptr) {
      const auto room = command.data["topic"].as_string();
      const auto key = command.data["key"].as_string();
      if (room && key) members_->remove_local(*room, *key);
    }
  }

  void on_gap() override { ++shared().stats.command_gaps; }

  time_point on_time(time_point now) override {
    if (sessions_at_ <= now) send_sessions();
    const time_point source_due = advance_source(now);
    // It lasts as long as its node.
    return (std::min)({source_due, sink_.on_time(now), sessions_at_, now + max_delay});
  }

  presence::service* members_;
  event_sink sink_{shared(), topic(), *this};
  json::array sessions_;
  time_point sessions_at_ = never;
};

}  // namespace roomwire::cluster::detail

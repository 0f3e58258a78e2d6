#pragma once

#include <roomwire/json/build.hpp>
#include <roomwire/server/detail/replay_store.hpp>
#include <roomwire/server/hub_parts.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace roomwire::detail {

struct gap_fill_stats {
  std::uint64_t replayed = 0;
  std::uint64_t truncated = 0;
  std::uint64_t rehydrated = 0;
  std::uint64_t denied = 0;
};

/// Writes to one client's `__replay:` channel of one topic, during a turn.
class gap_fill {
 public:
  /// The names that a client goes by, now and in the session that it resumes. Either may be empty.
  using names = std::array<std::string_view, 2>;

  /// `topic` has passed `check_name`. `request_id` is echoed unless it is `null`.
  gap_fill(hub_parts& parts, gap_fill_stats& stats, connection& client, std::string_view topic,
           json::view request_id = {})
      : parts_{&parts},
        stats_{&stats},
        client_{&client},
        member_{parts.topics.find(client, topic)},
        channel_{std::string{"__replay:"}.append(topic)},
        request_id_{request_id} {}

  /// Sends the events after `offset` up to `latest`, and `end`. Wherever some are missing, from
  /// `history` or for want of room in the client's queue, it says `truncated`.
  void replay(const topic_history* history, std::uint64_t offset, std::uint64_t latest,
              names self) {
    const std::uint64_t floor = history == nullptr ? latest : history->floor();
    bool whole = offset >= floor;
    if (!whole) truncated();
    for (std::uint64_t seq = (std::max)(offset, floor) + 1; history != nullptr && seq <= latest;
         ++seq) {
      const stored_event& next = history->at(seq);
      const bool is_own =
          !next.except.empty() && (next.except == self[0] || next.except == self[1]);
      if (is_own || send_event(seq, next)) continue;
      whole = false;
      truncated();
      break;
    }
    end(whole);
  }

  /// The reference client erases its offset on this, and not on an `end` that says the same.
  void truncated() {
    ++stats_->truncated;
    mark("truncated", {});
  }

  void rehydrate(std::uint64_t epoch) {
    ++stats_->rehydrated;
    mark("rehydrate", json::object{}.add("epoch", epoch));
  }

  void denied(std::string_view reason) {
    ++stats_->denied;
    json::object data;
    data.add("code", reason);
    mark("denied", with_request_id(data));
  }

  void end(bool whole) {
    json::object data;
    with_request_id(data);
    if (!whole) data.add("truncated", true);
    mark("end", data.empty() ? json::view{} : data.view());
  }

 private:
  json::object& with_request_id(json::object& data) const {
    return request_id_.is_null() ? data : data.add("reqId", request_id_);
  }

  bool send_event(std::uint64_t seq, const stored_event& stored) {
    data_.clear();
    with_request_id(data_)
        .add("seq", seq)
        .add("event", stored.event)
        .add("data", stored.data.view());
    write("msg", data_);
    if (text_.size() > max_message_bytes || is_revoked()) return false;
    if (!is_accepted(parts_->delivery.send_text(*client_, parts_->delivery.body(text_), true))) {
      return false;
    }
    ++stats_->replayed;
    return true;
  }

  /// A client that cannot be told is closed before a later event moves its offset past the loss.
  void mark(std::string_view event, json::view data) {
    if (is_revoked()) return;
    write(event, data);
    if (parts_->delivery.send_control(*client_, json::view::unchecked(text_)) ==
        send_status::dropped) {
      parts_->connections.close(*client_, close_code::throttled, "too far behind");
    }
  }

  void write(std::string_view event, json::view data) {
    text_.clear();
    write_envelope(text_, {channel_, event, data});
  }

  [[nodiscard]] bool is_revoked() const noexcept {
    return member_ != nullptr && !member_->is_live();
  }

  hub_parts* parts_;
  gap_fill_stats* stats_;
  connection* client_;
  const subscription* member_;
  std::string channel_;
  json::view request_id_;
  json::object data_;
  std::string text_;
};

}  // namespace roomwire::detail

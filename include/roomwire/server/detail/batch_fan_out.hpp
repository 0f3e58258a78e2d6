#pragma once

#include <roomwire/server/broadcast.hpp>
#include <roomwire/server/hub_parts.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace roomwire::detail {

/// Collects the events of one batch, and sends each subscriber its share. It lasts for one turn.
class batch_fan_out {
 public:
  batch_fan_out(hub_parts& parts, bool compress) noexcept : parts_{&parts}, compress_{compress} {}

  /// Gives the size of the event's envelope. Its event name and data must outlive this.
  std::size_t add(const envelope& event, connection_id except) {
    auto found = channels_.find(event.topic);
    if (found == channels_.end()) {
      found = channels_.emplace(event.topic, channel{parts_->topics.hold(event.topic)}).first;
    }
    found->second.entries.push_back(entries_.size());
    entry& made = entries_.emplace_back(entry{event, except});
    write_envelope(made.text, event);
    made.body = parts_->delivery.body(made.text);
    return made.text.size();
  }

  /// Gives the number of `batch` frames that were accepted.
  std::uint64_t send() {
    std::vector<recipient> recipients;
    for (const auto& [name, each] : channels_) {
      for (subscription* const member : each.held->subscribers())
        recipients.push_back({member, &each});
    }
    if (channels_.size() > 1) {
      std::sort(recipients.begin(), recipients.end(), [](const recipient& a, const recipient& b) {
        return a.member->client().number() < b.member->client().number();
      });
    }
    for (auto next = recipients.begin(); next != recipients.end();) {
      connection& client = next->member->client();
      share_.clear();
      for (; next != recipients.end() && &next->member->client() == &client; ++next)
        take_share(*next);
      if (!std::is_sorted(share_.begin(), share_.end())) std::sort(share_.begin(), share_.end());
      client.has_capability("batch") ? send_in_frames(client) : send_one_by_one();
    }
    return frames_sent_;
  }

 private:
  static constexpr std::string_view opening = R"({"type":"batch","events":[)";
  static constexpr std::string_view closing = "]}";

  struct entry {
    envelope event;
    connection_id except;
    std::string text{};
    message_body body{{}};
  };

  struct channel {
    topic_hold held;
    std::vector<std::size_t> entries{};
  };

  struct recipient {
    subscription* member;
    const channel* joined;
  };

  /// One entry for one subscriber.
  struct piece {
    std::size_t index;
    subscription* member;

    bool operator<(const piece& other) const noexcept { return index < other.index; }
    bool operator==(const piece& other) const noexcept { return index == other.index; }
  };

  struct built_frame {
    std::vector<piece> pieces;
    std::string text;
    message_body body{{}};
  };

  void take_share(const recipient& at) {
    for (const std::size_t index : at.joined->entries) {
      if (entries_[index].except != at.member->client().id()) share_.push_back({index, at.member});
    }
  }

  void send_one_by_one() {
    for (const auto& [index, member] : share_) {
      const send_status status =
          parts_->delivery.send_text(*member, entries_[index].body, compress_);
      report_if_missed(*parts_, *member, entries_[index].event, status);
    }
  }

  void send_in_frames(connection& client) {
    for (std::size_t next = 0, ordinal = 0; fill_part(next); ++ordinal) {
      const send_status status =
          parts_->delivery.send_text(client, frame_of_part(ordinal), compress_);
      if (is_accepted(status)) ++frames_sent_;
      for (const auto& [index, member] : part_) {
        report_if_missed(*parts_, *member, entries_[index].event, status);
      }
    }
  }

  /// Takes as much of the share, from `next` on, as fits one frame. False when none is left.
  bool fill_part(std::size_t& next) {
    part_.clear();
    for (std::size_t size = opening.size() + closing.size(); next < share_.size(); ++next) {
      if (!share_[next].member->is_live()) continue;
      size += entries_[share_[next].index].text.size() + (part_.empty() ? 0 : 1);
      if (size > max_message_bytes && !part_.empty()) break;
      part_.push_back(share_[next]);
    }
    return !part_.empty();
  }

  /// Subscribers mostly want the same events, and then share one body.
  const message_body& frame_of_part(std::size_t ordinal) {
    if (ordinal == frames_.size()) frames_.emplace_back();
    built_frame& built = frames_[ordinal];
    if (built.pieces == part_) return built.body;
    built.pieces = part_;
    built.text = opening;
    for (const piece& each : part_) built.text.append(entries_[each.index].text).append(",");
    built.text.pop_back();
    built.body = parts_->delivery.body(built.text.append(closing));
    return built.body;
  }

  hub_parts* parts_;
  bool compress_;
  // Deques, since each body views the text beside it.
  std::deque<entry> entries_;
  std::deque<built_frame> frames_;
  std::map<std::string_view, channel> channels_;
  std::vector<piece> share_;
  std::vector<piece> part_;
  std::uint64_t frames_sent_ = 0;
};

}  // namespace roomwire::detail

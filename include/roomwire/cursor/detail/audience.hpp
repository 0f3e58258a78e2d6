#pragma once

#include <roomwire/cursor/detail/catch_up.hpp>
#include <roomwire/cursor/detail/context.hpp>
#include <roomwire/cursor/detail/outgoing.hpp>
#include <roomwire/cursor/detail/viewer.hpp>
#include <roomwire/server/topic_table.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace roomwire::cursor::detail {

/// The viewers of one room, and the broadcasts to them. A broadcast goes first to all who are up to
/// date, as one shared event. Whoever misses it is behind, and is then served alone.
class audience {
 public:
  audience(context& shared, const board& room, topic_hold channel) noexcept
      : shared_{&shared}, room_{&room}, channel_{std::move(channel)} {}

  [[nodiscard]] std::span<viewer* const> viewers() const noexcept { return viewers_; }

  void add(viewer& joining) {
    joining.place_in_room = viewers_.size();
    viewers_.push_back(&joining);
  }

  void remove(viewer& leaving) noexcept {
    forget_view(leaving);
    viewers_.back()->place_in_room = leaving.place_in_room;
    viewers_[leaving.place_in_room] = viewers_.back();
    viewers_.pop_back();
  }

  void pan(viewer& who, const region& to) noexcept {
    if (!who.positions.is_culled()) ++culled_count_;
    who.positions.pan(to);
  }

  /// Only for a viewer that is leaving, or a board that is empty.
  void forget_view(viewer& who) noexcept {
    if (who.positions.is_culled()) --culled_count_;
    who.positions = sight{room_->version()};
  }

  void announce_join(const record& cursor) {
    outgoing join{room_, op::join, value_kind::user, {&cursor.place, 1}};
    broadcast(join, splitter_of(value_kind::user).size_of(cursor), [&](viewer& each) {
      if (offer(each, join)) each.note_joins_through(cursor.joined);
    });
  }

  /// Everyone who knew the cursor is told, culled or not. It has left the board already.
  void announce_remove(const record& cursor) {
    outgoing remove{
        .room = room_, .event = op::remove, .slots = {&cursor.place, 1}, .removed_key = cursor.key};
    broadcast(remove, cursor.key.size(), [&](viewer& each) {
      each.positions.forget(cursor.place);
      if (cursor.place < each.shortcuts.size()) each.shortcuts[cursor.place] = {};
      if (cursor.joined > each.joins_ever_seen || offer(each, remove)) return;
      each.owed_removes.push_back(cursor.key);
    });
  }

  /// Sends the moves that the board has just committed, if any, and answers pans.
  void flush(std::span<slot> movers) {
    shared_->courier.read_clock();
    if (!movers.empty()) {
      share_with_whole_board_viewers(movers);
      if (culled_count_ > 0) build_index(movers);
    }
    for (viewer* const each : viewers_) {
      if (std::exchange(each->takes_flush, false)) {
        each->positions.keep_up(room_->version());
        each->end_previews(*room_, [](slot /*just_sent*/) {});
      } else if (!movers.empty()) {
        serve_alone(*each, movers.size());
      } else if (each->positions.has_panned()) {
        catch_up{*shared_, *room_, *each}.run();
      }
    }
  }

 private:
  [[nodiscard]] splitter splitter_of(value_kind values) const noexcept {
    return {*room_, values, channel_->name(), shared_->options.max_frame_bytes};
  }

  /// Sends a broadcast to a viewer that can take it. One that cannot is left behind.
  bool offer(viewer& to, outgoing& event) {
    to.is_behind = to.is_behind || shared_->skips(to) || !shared_->courier.send(to, event);
    return !to.is_behind;
  }

  template <class Tell>
  void broadcast(outgoing& event, std::size_t size, Tell tell) {
    event.seq = channel_->next_seq();
    bool any_behind = false;
    for (viewer* const each : viewers_) {
      tell(*each);
      any_behind = any_behind || each->is_behind;
    }
    shared_->hub.delivery.count_broadcast(*channel_, size);
    if (!any_behind) return;
    shared_->courier.read_clock();
    for (viewer* const each : viewers_) {
      if (each->is_behind) catch_up{*shared_, *room_, *each}.run();
    }
  }

  void share_with_whole_board_viewers(std::span<slot> movers) {
    // Such a flush differs from one subscriber to the next, so it has no place in the sequence.
    const bool is_walk = shared_->options.backpressure || culled_count_ > 0;
    if (is_walk) ++shared_->stats.per_subscriber_flushes;
    bool is_first = true;
    splitter_of(value_kind::shown).for_each_part(movers, true, [&](outgoing& part) {
      part.seq = is_walk ? 0 : channel_->next_seq();
      for (viewer* const each : viewers_) {
        const bool takes =
            is_first ? !each->is_behind && !each->positions.is_culled() && !shared_->skips(*each)
                     : each->takes_flush;
        each->takes_flush = takes && shared_->courier.send(*each, part);
      }
      is_first = false;
      shared_->hub.delivery.count_broadcast(*channel_, part.slots.size() * room_->widest_entry());
      return true;
    });
  }

  void build_index(std::span<const slot> movers) {
    shared_->movements.clear();
    shared_->for_all.clear();
    for (const slot place : movers) {
      const trace& moved = room_->traces()[place];
      if (moved.for_all == moved.version) {
        shared_->for_all.push_back(place);
      } else {
        shared_->movements.push_back({moved.before.value_or(*moved.at), *moved.at, place});
      }
    }
    shared_->index.build(shared_->movements, shared_->options.viewport->cell);
  }

  /// One flush, for a viewer that is culled, behind, or has just missed the shared event.
  void serve_alone(viewer& to, std::size_t mover_count) {
    catch_up repair{*shared_, *room_, to};
    if (shared_->skips(to)) {
      ++shared_->stats.bp_skips;
    } else if (to.positions.is_culled()) {
      to.owe_overtaken_previews(*room_);
      if (!to.is_behind && !to.positions.has_panned()) {
        if (send_what_is_in_view(to, mover_count)) return;
      } else if (shared_->has_room(to)) {
        repair.review();
        shared_->stats.culled_entries_dropped += mover_count - owed_movers(to);
      }
    }
    // Some of this flush may have got through, so the first miss is worked out while it is known.
    if (!to.is_behind) repair.review();
    repair.run();
  }

  [[nodiscard]] std::size_t owed_movers(viewer& to) const noexcept {
    const std::span<const slot> owed = to.owed_positions.slots();
    return static_cast<std::size_t>(std::count_if(owed.begin(), owed.end(), [this](slot place) {
      return room_->traces()[place].version == room_->version();
    }));
  }

  /// The movers in view, and one last position for each that has just left it.
  bool send_what_is_in_view(viewer& to, std::size_t mover_count) {
    const auto [inside, left] = shared_->index.find(*to.positions.view());
    std::vector<slot>& chosen = shared_->selection;
    chosen.assign(inside.begin(), inside.end());
    chosen.insert(chosen.end(), left.begin(), left.end());
    chosen.insert(chosen.end(), shared_->for_all.begin(), shared_->for_all.end());

    const auto send = [&](outgoing& part) { return shared_->courier.send(to, part); };
    if (splitter_of(value_kind::shown).for_each_part(chosen, true, send) < chosen.size()) {
      return false;
    }
    to.positions.park(*room_, left);
    to.positions.park(*room_, shared_->for_all);
    to.positions.keep_up(room_->version());
    shared_->stats.culled_entries_dropped += mover_count - chosen.size();
    return true;
  }

  context* shared_;
  const board* room_;
  topic_hold channel_;
  std::vector<viewer*> viewers_;
  std::size_t culled_count_ = 0;
};

}  // namespace roomwire::cursor::detail

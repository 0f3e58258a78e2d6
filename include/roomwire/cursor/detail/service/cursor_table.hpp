#pragma once

#include <roomwire/cursor/detail/codec/payload_writer.hpp>
#include <roomwire/cursor/detail/service/coarse_point.hpp>
#include <roomwire/cursor/detail/service/cursor_state.hpp>
#include <roomwire/cursor/detail/service/id_set.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace roomwire::cursor::detail {

/// A cursor's last flushed move. Flushes that move something are numbered from 1.
struct last_move {
  /// 0 before its first.
  std::uint64_t flush = 0;
  /// The last flush whose move could not be culled, as when it had no point at one end.
  std::uint64_t unculled_flush = 0;
  std::optional<point> to;
  std::optional<point> from;
};

/// The cursors of one room. What a flush reads for every subscriber lies in arrays by id.
class cursor_table {
 public:
  explicit cursor_table(coarse_scale scale) noexcept : scale_{scale} {}

  [[nodiscard]] std::size_t size() const noexcept { return by_join_.size(); }
  /// Every id in use is below this.
  [[nodiscard]] cursor_id id_count() const noexcept {
    return static_cast<cursor_id>(cursors_.size());
  }
  /// Null for a free id.
  [[nodiscard]] cursor_state* at(cursor_id id) const noexcept { return cursors_[id].get(); }
  /// The id for each `join_number`.
  [[nodiscard]] const std::map<std::uint64_t, cursor_id>& by_join() const noexcept {
    return by_join_;
  }

  [[nodiscard]] std::span<const last_move> moves() const noexcept { return moves_; }
  [[nodiscard]] const coarse_table& coarse_to() const noexcept { return coarse_to_; }
  [[nodiscard]] const coarse_table& coarse_from() const noexcept { return coarse_from_; }
  [[nodiscard]] const coarse_scale& scale() const noexcept { return scale_; }
  /// The flushed position of each plain cursor as an entry of schemas 2 and 3, if `has_entries`.
  [[nodiscard]] std::span<const encoded_entry> entries() const noexcept { return entries_; }
  [[nodiscard]] bool has_entries() const noexcept { return id_count() <= max_ids; }

  [[nodiscard]] std::uint64_t last_join() const noexcept { return last_join_; }
  [[nodiscard]] std::uint64_t last_flush() const noexcept { return last_flush_; }
  [[nodiscard]] std::uint64_t last_unculled_flush() const noexcept { return last_unculled_flush_; }
  /// The last flush whose entries had to bind their ids.
  [[nodiscard]] std::uint64_t last_binding_flush() const noexcept { return last_binding_flush_; }
  [[nodiscard]] bool flush_binds() const noexcept { return last_binding_flush_ == last_flush_; }
  [[nodiscard]] bool is_dirty() const noexcept { return dirty_count_ > 0; }
  [[nodiscard]] bool is_dirty(cursor_id id) const noexcept { return dirty_.contains(id); }
  /// The cursor's last data to have been released, whether or not that has been flushed.
  [[nodiscard]] const cursor_data& last_released(const cursor_state& cursor) const noexcept {
    return is_dirty(cursor.id) ? cursor.released : cursor.flushed;
  }
  [[nodiscard]] bool has_rich_data() const noexcept { return rich_count_ > 0; }
  /// No key and flushed data together are longer than this.
  [[nodiscard]] std::size_t widest_entry() const noexcept { return widest_entry_; }

  /// Takes the lowest free id, so that a small room keeps short ids.
  cursor_state& add(std::unique_ptr<cursor_state> made) {
    if (free_.empty()) grow();
    std::pop_heap(free_.begin(), free_.end(), std::greater<>{});
    const cursor_id id = made->id = free_.back();
    free_.pop_back();
    last_join_ = made->join_number;
    by_join_.emplace_hint(by_join_.end(), last_join_, id);
    return *(cursors_[id] = std::move(made));
  }

  std::unique_ptr<cursor_state> take(cursor_id id) {
    std::unique_ptr<cursor_state> gone = std::move(cursors_[id]);
    if (is_dirty(id)) --dirty_count_;
    dirty_.remove(id);
    if (is_rich(*gone)) --rich_count_;
    by_join_.erase(gone->join_number);
    moves_[id] = {};
    free_.push_back(id);
    std::push_heap(free_.begin(), free_.end(), std::greater<>{});
    return gone;
  }

  /// Lets the cursor's latest data into the next flush.
  void release(cursor_state& cursor) {
    cursor.released = cursor.latest;
    if (dirty_.add(cursor.id)) ++dirty_count_;
  }

  /// Makes all that is released flushed, and puts its ids in `movers`. They ascend, so that ids
  /// of one width lie together, which halves the time to decode them.
  void commit(std::vector<cursor_id>& movers) {
    movers.clear();
    if (is_dirty()) ++last_flush_;
    dirty_.for_each([&](cursor_id id) {
      commit(*at(id));
      movers.push_back(id);
    });
    dirty_.clear();
    dirty_count_ = 0;
  }

 private:
  [[nodiscard]] bool is_rich(const cursor_state& cursor) const noexcept {
    return moves_[cursor.id].flush != 0 && !cursor.flushed.plain;
  }

  void grow() {
    free_.push_back(id_count());
    cursors_.emplace_back();
    moves_.emplace_back();
    coarse_to_.cover(cursors_.size());
    coarse_from_.cover(cursors_.size());
    entries_.emplace_back();
  }

  void commit(cursor_state& cursor) {
    if (is_rich(cursor)) --rich_count_;
    std::swap(cursor.flushed, cursor.released);
    const cursor_data& now = cursor.flushed;
    widest_entry_ =
        (std::max)(widest_entry_, cursor.quoted_key.str().size() + now.text.str().size());

    last_move& moved = moves_[cursor.id];
    const bool may_be_drawn_anywhere = moved.flush == 0 ? cursor.is_returning : !moved.to;
    const bool binds = now.plain && std::exchange(cursor.is_unbound, false);
    if (binds) last_binding_flush_ = last_flush_;
    if (!now.at || may_be_drawn_anywhere || binds) {
      last_unculled_flush_ = moved.unculled_flush = last_flush_;
    }
    moved.flush = last_flush_;
    moved.from = std::exchange(moved.to, now.at);
    coarse_from_.set(cursor.id, coarse_to_[cursor.id]);
    coarse_to_.set(cursor.id, now.at ? scale_.of(*now.at) : coarse_point{});

    if (!now.plain) {
      ++rich_count_;
    } else if (cursor.id < max_ids) {
      entries_[cursor.id] = {cursor.id, *now.plain};
    }
  }

  coarse_scale scale_;
  std::vector<std::unique_ptr<cursor_state>> cursors_;
  std::vector<last_move> moves_;
  coarse_table coarse_to_;
  coarse_table coarse_from_;
  std::vector<encoded_entry> entries_;
  /// A heap, lowest first.
  std::vector<cursor_id> free_;
  std::map<std::uint64_t, cursor_id> by_join_;
  id_set dirty_;
  std::size_t dirty_count_ = 0;
  std::size_t rich_count_ = 0;
  std::size_t widest_entry_ = 0;
  std::uint64_t last_join_ = 0;
  std::uint64_t last_flush_ = 0;
  std::uint64_t last_unculled_flush_ = 0;
  std::uint64_t last_binding_flush_ = 0;
};

}  // namespace roomwire::cursor::detail

#pragma once

#include <roomwire/base/time.hpp>
#include <roomwire/cursor/detail/codec/extended_writer.hpp>
#include <roomwire/cursor/detail/service/cursor_table.hpp>
#include <roomwire/cursor/detail/service/id_queue.hpp>
#include <roomwire/cursor/spatial_index.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace roomwire::cursor::detail {

/// One cursor as the extended wire has it, as of the last flush.
struct extended_row {
  [[nodiscard]] bool is_bound() const noexcept { return !join.empty(); }

  /// Appends its data for a decoder that has every flush but the last that changed it.
  void write_change(entry_writer& out, cursor_id id) const {
    if (last_change == change_kind::move) return out.move(id, last_step);
    out.other(id, last_change, sent);
  }

  /// The same for any decoder.
  void write_data(entry_writer& out, cursor_id id) const {
    out.other(id, has_position(last_change) ? change_kind::position : last_change, sent);
  }

  /// `out_of_view` until it has data.
  change_kind last_change = change_kind::out_of_view;
  step last_step;
  /// The position that decoders have, and the true one.
  point sent;
  point exact;
  /// The point that it is culled by.
  std::optional<point> at;
  time_point moved_at;
  bool is_moving = false;

  // The last flush that changed each part, or 0.
  std::uint64_t data_flush = 0;
  std::uint64_t state_flush = 0;
  std::uint64_t join_flush = 0;
  /// This outlasts the cursor.
  std::uint64_t remove_flush = 0;

  json::text state = empty_state;
  /// Its `join` entry.
  std::string join;
  std::uint64_t join_number = 0;
};

/// What one flush changed, encoded once.
struct extended_flush {
  /// The removes and joins, and then the states and data.
  std::string entries;
  std::size_t roster_size = 0;
  /// Where each part of `entries` ends. A part fits a frame.
  std::vector<std::size_t> part_ends;

  id_set removed;
  id_set new_states;
  /// The cursors with new data: those that have a point at both ends, and those that do not.
  std::vector<movement> movements;
  std::vector<cursor_id> unculled;
  /// By id. Only that of a cursor that has just moved, with no new state, is of use.
  std::vector<encoded_move> moves;
};

/// What every decoder of the extended wire has of a room, once it is up to date. It changes only at
/// a flush, so it can be sent from while the `cursor_table` is ahead of it.
class extended_table {
 public:
  /// Takes the cursors that have been flushed already. Entries are cut into parts of `part_size`.
  extended_table(const cursor_table& cursors, const options& chosen, std::size_t part_size)
      : cursors_{&cursors},
        has_own_point_{static_cast<bool>(chosen.position)},
        rest_delay_{(std::max)(shortest_rest_delay, 2 * chosen.throttle)},
        part_size_{part_size} {
    std::vector<cursor_id> flushed;
    for (const auto& [join_number, id] : cursors.by_join()) {
      joined_.add(id);
      if (cursors.moves()[id].flush != 0) flushed.push_back(id);
    }
    commit(flushed, {});
  }

  [[nodiscard]] std::span<const extended_row> rows() const noexcept { return rows_; }
  [[nodiscard]] const extended_flush& flush() const noexcept { return flush_; }
  [[nodiscard]] std::uint64_t last_flush() const noexcept { return last_flush_; }
  [[nodiscard]] std::size_t part_size() const noexcept { return part_size_; }

  /// Whether a join or a remove is waiting for a flush.
  [[nodiscard]] bool is_dirty() const noexcept { return !left_.empty() || !joined_.empty(); }

  /// When a flush would next have a `rest` to send.
  [[nodiscard]] std::optional<time_point> next_rest() const noexcept { return next_rest_; }

  void note_left(cursor_id id) { left_.add(id); }

  /// Also for a new user.
  void note_joined(cursor_id id) { joined_.add(id); }

  /// Takes in what the `cursor_table` has just committed, and says whether that made a flush.
  bool commit(std::span<const cursor_id> movers, time_point now) {
    rows_.resize(cursors_->id_count());
    flush_.moves.resize(rows_.size());
    flush_.entries.clear();
    flush_.part_ends.clear();
    flush_.removed.clear();
    flush_.new_states.clear();
    flush_.movements.clear();
    flush_.unculled.clear();
    ++last_flush_;

    // Removes go first, since a key that left may be back, and its id may be another's.
    for (const cursor_id id : left_.ids()) remove(id);
    for (const cursor_id id : joined_.ids()) join(id);
    left_.remove_first(left_.ids().size());
    joined_.remove_first(joined_.ids().size());
    flush_.roster_size = flush_.entries.size();
    for (const cursor_id id : movers) move(id, now);
    send_rests(now);

    if (flush_.entries.empty()) {
      --last_flush_;
      return false;
    }
    flush_.part_ends.push_back(flush_.entries.size());
    return true;
  }

 private:
  /// Longer than the gap between the moves of a client that sends ten a second.
  static constexpr duration shortest_rest_delay = std::chrono::milliseconds{125};

  /// Calls `write(entry_writer&)`, and starts a new part before what it wrote if need be.
  template <class Write>
  void append(Write write) {
    const std::size_t start = flush_.entries.size();
    const std::size_t part_start = flush_.part_ends.empty() ? 0 : flush_.part_ends.back();
    entry_writer out{flush_.entries};
    write(out);
    if (start > part_start && flush_.entries.size() - part_start > part_size_) {
      flush_.part_ends.push_back(start);
    }
  }

  void remove(cursor_id id) {
    extended_row& row = rows_[id];
    if (!row.is_bound()) return;
    const extended_row gone = std::exchange(row, {});
    row.is_moving = gone.is_moving;
    row.remove_flush = last_flush_;
    flush_.removed.add(id);
    append([id](entry_writer& out) { out.other(id, change_kind::remove); });
  }

  void join(cursor_id id) {
    const cursor_state* const cursor = cursors_->at(id);
    if (cursor == nullptr) return;
    extended_row& row = rows_[id];
    row.join.clear();
    entry_writer{row.join}.join(id, cursor->key, cursor->user);
    row.join_flush = last_flush_;
    row.join_number = cursor->join_number;
    append([&](entry_writer& /*out*/) { flush_.entries += row.join; });
  }

  /// As `change_of`, without reading again what the service has read.
  change change_of(const cursor_data& data) {
    if (has_own_point_ || !data.at) return cursor::change_of({}, data.text, scratch_);
    return {
        change_kind::move, {}, *data.at, data.plain ? empty_state : state_of(data.text, scratch_)};
  }

  void move(cursor_id id, time_point now) {
    const cursor_data& data = cursors_->at(id)->flushed;
    const change made = change_of(data);
    extended_row& row = rows_[id];
    const bool is_new_state = has_state(made.kind) && made.value.str() != row.state.str();
    if (is_new_state) {
      row.state = made.value;
      row.state_flush = last_flush_;
      flush_.new_states.add(id);
    }

    const bool can_step = has_position(made.kind) && has_position(row.last_change);
    const auto by = can_step ? step::between(row.sent, made.at) : std::nullopt;
    row.last_change = has_position(made.kind) && !by ? change_kind::position : made.kind;
    row.last_step = by.value_or(step{});
    row.sent = by ? by->from(row.sent) : made.at;
    row.exact = made.at;
    row.moved_at = now;
    if (by && !std::exchange(row.is_moving, true)) moving_.push_back(id);
    publish(id, data.at, is_new_state);
  }

  void send_rests(time_point now) {
    next_rest_.reset();
    std::erase_if(moving_, [&](cursor_id id) {
      extended_row& row = rows_[id];
      if (!has_same_bits(row.sent, row.exact)) {
        const time_point due = row.moved_at + rest_delay_;
        if (due > now) {
          next_rest_ = (std::min)(due, next_rest_.value_or(due));
          return false;
        }
        row.sent = row.exact;
        row.last_change = change_kind::rest;
        publish(id, row.at, false);
      }
      row.is_moving = false;
      return true;
    });
  }

  /// Adds the row's new data to the flush.
  void publish(cursor_id id, std::optional<point> at, bool with_state) {
    extended_row& row = rows_[id];
    const std::optional<point> from = row.data_flush == 0 ? at : row.at;
    if (from && at) {
      flush_.movements.push_back({*from, *at, id});
    } else {
      flush_.unculled.push_back(id);
    }
    row.at = at;
    row.data_flush = last_flush_;

    const bool is_short =
        row.last_change == change_kind::move && !with_state && id < encoded_move::id_limit;
    flush_.moves[id] = is_short ? encoded_move{id, row.last_step} : encoded_move{};
    append([&](entry_writer& out) {
      if (with_state) out.state(id, row.state);
      row.write_change(out, id);
    });
  }

  const cursor_table* cursors_;
  bool has_own_point_;
  duration rest_delay_;
  std::size_t part_size_;

  std::vector<extended_row> rows_;
  id_queue left_;
  id_queue joined_;
  /// The rows that are `is_moving`: those whose position may not be exact.
  std::vector<cursor_id> moving_;
  std::optional<time_point> next_rest_;

  extended_flush flush_;
  std::uint64_t last_flush_ = 0;
  std::string scratch_;
};

}  // namespace roomwire::cursor::detail

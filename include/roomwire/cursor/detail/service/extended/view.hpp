#pragma once

#include <roomwire/cursor/detail/service/extended/table.hpp>
#include <roomwire/cursor/detail/service/id_queue.hpp>
#include <roomwire/cursor/detail/service/id_set.hpp>
#include <roomwire/cursor/viewport.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace roomwire::cursor::detail {

/// What one decoder of the extended wire has of a room. It is told when a cursor leaves its view,
/// so this needs no positions: two bits for each cursor, and none without a viewport.
///
/// As of the flush `seen`, the decoder has every row that it `wants`, but for what is pending.
struct extended_view {
  [[nodiscard]] bool wants(const extended_row& row) const noexcept {
    return !area || !row.at || area->contains(*row.at);
  }

  /// Whether the decoder has data for the cursor, or may have.
  [[nodiscard]] bool shows(cursor_id id) const noexcept { return !area || in_view.contains(id); }

  /// `table` is null if nothing has been sent from it.
  void pan(const region& to, const extended_table* table) {
    if (!area && table != nullptr) {
      for (cursor_id id = 0; id < table->rows().size(); ++id) {
        if (table->rows()[id].data_flush != 0) in_view.add(id);
      }
    }
    has_panned = has_panned || area != to;
    area = to;
  }

  /// The decoder is about to forget everything.
  void start_again(const extended_table& table) {
    *this = {.area = area, .stamp = stamp, .needs_snapshot = true};
    review(table);
    removes = {};
    // A client lists cursors in the order it hears of them.
    for (id_queue* const queue : {&joins, &data}) {
      std::sort(queue->ids().begin(), queue->ids().end(), [&](cursor_id a, cursor_id b) {
        return table.rows()[a].join_number < table.rows()[b].join_number;
      });
    }
  }

  /// Makes pending all that has changed since `seen`.
  void review(const extended_table& table) {
    if (seen == table.last_flush()) return;
    for (cursor_id id = 0; id < table.rows().size(); ++id) {
      const extended_row& row = table.rows()[id];
      if (row.remove_flush > seen) {
        removes.add(id);
        in_view.remove(id);
        states.remove(id);
      }
      if (row.join_flush > seen) joins.add(id);
      if (row.state_flush > seen) states.add(id);
      if (row.data_flush > seen) data.add(id);
    }
    seen = table.last_flush();
  }

  /// Calls `visit(cursor_id)` once for each cursor that it shows, or that has a point in its area.
  template <class Visit>
  void for_each_near(const extended_table& table, const cursor_table& cursors, Visit visit) const {
    in_view.for_each(visit);
    cursors.coarse_to().for_each_in(cursors.scale().of(*area), [&](cursor_id id) {
      if (id >= table.rows().size() || in_view.contains(id)) return;
      if (const auto& at = table.rows()[id].at; at && area->contains(*at)) visit(id);
    });
  }

  /// Appends what the decoder needs of one cursor's data. With `is_in_step`, it lacks only the last
  /// flush. Follow it with `note_sent`, once that is on its way.
  void write(entry_writer& out, const extended_row& row, cursor_id id, bool is_in_step) const {
    if (!wants(row)) {
      if (shows(id)) out.other(id, change_kind::out_of_view);
      return;
    }
    if (states.contains(id)) out.state(id, row.state);
    is_in_step&& shows(id) ? row.write_change(out, id) : row.write_data(out, id);
  }

  void note_sent(const extended_row& row, cursor_id id) {
    if (!wants(row)) return in_view.remove(id);
    states.remove(id);
    if (area) in_view.add(id);
  }

  std::optional<region> area{};
  /// The area has changed, and `in_view` has yet to follow.
  bool has_panned = false;
  id_set in_view{};
  std::uint64_t seen = 0;
  /// The decoder's clock.
  std::uint64_t stamp = 0;

  // What is pending. The state of a cursor that is out of view stays so until it is back.
  bool needs_snapshot = false;
  id_queue removes{};
  id_queue joins{};
  id_queue data{};
  id_set states{};
};

}  // namespace roomwire::cursor::detail

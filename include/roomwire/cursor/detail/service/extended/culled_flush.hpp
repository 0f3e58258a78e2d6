#pragma once

#include <roomwire/base/detail/copy_bytes.hpp>
#include <roomwire/cursor/detail/service/extended/frames.hpp>
#include <roomwire/cursor/detail/service/extended/view.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace roomwire::cursor::detail {

/// One flush of the extended wire, for the subscribers that are `culled`. Each frame is the flush's
/// removes and joins, copies of the moves in view, and an entry for each cursor that crosses its
/// edge.
class extended_culled_flush {
 public:
  extended_culled_flush(context& service, const extended_table& table, const cursor_table& cursors)
      : service_{&service}, table_{&table}, cursors_{&cursors}, flush_{&table.flush()} {
    service.scratch.index.build(flush_->movements, service.options.viewport->cell);
    // The buffer only grows, and so is never cleared.
    std::string& buffer = service.scratch.gathered;
    const std::size_t most = flush_->roster_size + (change_count() * sizeof(encoded_move));
    if (buffer.size() < most) buffer.resize(most);
    flush_->entries.copy(buffer.data(), flush_->roster_size);
  }

  /// False if the subscriber needs a catch-up instead.
  bool send(extended_frames& frames, subscriber& to) {
    extended_view& view = *to.extended;
    view.in_view.remove(flush_->removed);
    view.states.remove(flush_->removed);
    view.states.add(flush_->new_states);

    std::vector<cursor_id>& others = service_->scratch.selection;
    others.clear();
    const gatherer moves = gather(view, others);
    std::string& buffer = service_->scratch.gathered;
    auto size = static_cast<std::size_t>(moves.end - buffer.data());
    if (!others.empty()) size = append(buffer, size, view, others);
    if (size > table_->part_size()) return false;
    if (size > 0 && !frames.send(to, {buffer.data(), size})) return false;

    std::size_t sent = moves.count;
    for (const cursor_id id : others) {
      if (row(id).data_flush > view.seen) ++sent;
      view.note_sent(row(id), id);
    }
    service_->stats.culled_entries_dropped += change_count() - sent;
    view.has_panned = false;
    view.seen = table_->last_flush();
    return true;
  }

 private:
  /// Copies the moves of cursors that the decoder shows, and lists the rest.
  struct gatherer {
    void add(cursor_id id) {
      const encoded_move& entry = moves[id];
      if (entry.size == 0 || !view->in_view.contains(id)) [[unlikely]] {
        return others->push_back(id);
      }
      // One copy of fixed size, of which the next overwrites the spare end.
      roomwire::detail::copy_bytes(end, &entry, sizeof entry);
      end += entry.size;
      ++count;
    }

    const encoded_move* moves;
    const extended_view* view;
    std::vector<cursor_id>* others;
    char* end;
    std::size_t count = 0;
  };

  [[nodiscard]] const extended_row& row(cursor_id id) const noexcept { return table_->rows()[id]; }

  [[nodiscard]] std::size_t change_count() const noexcept {
    return flush_->movements.size() + flush_->unculled.size();
  }

  gatherer gather(const extended_view& view, std::vector<cursor_id>& others) {
    gatherer out{flush_->moves.data(), &view, &others,
                 service_->scratch.gathered.data() + flush_->roster_size};
    if (view.has_panned) {
      view.for_each_near(*table_, *cursors_, [&](cursor_id id) {
        if (!view.wants(row(id)) || !view.shows(id)) {
          others.push_back(id);
        } else if (row(id).data_flush > view.seen) {
          out.add(id);
        }
      });
      for (const cursor_id id : flush_->unculled) {
        if (!row(id).at && !view.shows(id)) others.push_back(id);
      }
      return out;
    }
    spatial_index& index = service_->scratch.index;
    const auto [inside, left] = index.find(*view.area);
    for (const cursor_id id : inside) out.add(id);
    others.insert(others.end(), left.begin(), left.end());
    for (const cursor_id id : flush_->unculled) {
      if (view.wants(row(id)) || view.shows(id)) others.push_back(id);
    }
    return out;
  }

  /// Writes their entries after the first `size` bytes, and gives the new size.
  std::size_t append(std::string& buffer, std::size_t size, const extended_view& view,
                     const std::vector<cursor_id>& ids) const {
    std::string& entries = service_->scratch.entries;
    entries.clear();
    entry_writer out{entries};
    for (const cursor_id id : ids) view.write(out, row(id), id, true);
    if (buffer.size() < size + entries.size()) buffer.resize(size + entries.size());
    return size + entries.copy(buffer.data() + size, entries.size());
  }

  context* service_;
  const extended_table* table_;
  const cursor_table* cursors_;
  const extended_flush* flush_;
};

}  // namespace roomwire::cursor::detail

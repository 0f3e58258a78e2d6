#pragma once

#include <roomwire/cursor/detail/service/context.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace roomwire::cursor::detail {

/// Sends one subscriber what is pending, for as long as its connection takes it: a snapshot, lost
/// removes and joins, and then positions. The rest stays pending, and the next attempt goes on from
/// there. Snapshots, pans, skips and drops are all repaired by this one path.
class catch_up {
 public:
  catch_up(context& service, const cursor_table& table, subscriber& to) noexcept
      : service_{&service}, table_{&table}, to_{&to}, pending_{&to.pending} {}

  /// Makes a whole snapshot pending.
  void add_snapshot() {
    pending_->snapshot = part::time;
    pending_->catalog = true;
    to_->previews.clear();
    for (const auto& [join_number, id] : table_->by_join()) pending_->positions.add(id);
  }

  /// Says whether nothing is left.
  bool run() {
    if (pending_->snapshot == part::not_begun) return false;
    to_->review(*table_, service_->scratch.candidates);
    // Removes go before joins, since a key that left may be back, and its id may be another's.
    return service_->send_time_and_you(*to_) && send_removes() && send_catalog() && send_joins() &&
           send_positions();
  }

 private:
  using part = pending_events::snapshot_part;

  template <class... Event>
  bool send(Event&&... event) {
    return service_->would_take(*to_->channel) && service_->sender.send(*to_, event...);
  }

  [[nodiscard]] splitter splitter_of(value_kind values) const noexcept {
    return service_->splitter_of(*table_, values, to_->channel->topic());
  }

  bool list_catalog() {
    return splitter_of(value_kind::user).list_catalog(service_->scratch.selection);
  }

  /// Many go together, as in a broadcast.
  bool send_removes() {
    std::vector<std::string>& keys = pending_->removes;
    const auto remove = [this](std::string_view key) { return remove_of(*table_, key); };
    if (is_many(keys.size(), *table_)) {
      if (to_->client->has_own_ids) to_->client->keys.forget_ids();
      if (to_->takes_batch()) {
        const std::size_t sent = service_->for_each_batch(
            to_->channel->topic(), std::span{keys}, remove,
            [this](const message_body& batch, auto /*keys*/) { return send(batch); });
        keys.erase(keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(sent));
        if (!keys.empty()) return false;
      } else if (list_catalog()) {
        pending_->catalog = true;
        keys.clear();
      }
    }
    for (; !keys.empty(); keys.pop_back()) {
      if (!send(remove(keys.back()))) return false;
    }
    keys.shrink_to_fit();
    return true;
  }

  /// As many users as fit one frame. The rest then count as missed joins.
  bool send_catalog() {
    if (!pending_->catalog) return true;
    list_catalog();
    const std::vector<cursor_id>& users = service_->scratch.selection;
    if (!send(outgoing{table_, event_kind::catalog, value_kind::user, users})) return false;
    const std::uint64_t last_listed = users.empty() ? 0 : table_->at(users.back())->join_number;
    // A client may delete the data of a cursor that two catalogs in a row omit.
    const auto& all = table_->by_join();
    for (auto next = all.upper_bound((std::max)(last_listed, to_->joins_seen)); next != all.end();
         ++next) {
      pending_->positions.add(next->second);
    }
    to_->note_joins_through(last_listed);
    pending_->catalog = false;
    return true;
  }

  bool send_joins() {
    std::vector<cursor_id>& missed = service_->scratch.candidates;
    missed.clear();
    const auto& all = table_->by_join();
    for (auto next = all.upper_bound(to_->joins_seen); next != all.end(); ++next)
      missed.push_back(next->second);

    if (is_many(missed.size(), *table_)) {
      if (to_->takes_batch()) return send_join_batches(missed);
      pending_->catalog = list_catalog();
      if (pending_->catalog) return send_catalog();
    }
    for (const cursor_id& id : missed) {
      if (!send(join_of(*table_, id))) return false;
      to_->note_joins_through(table_->at(id)->join_number);
    }
    return true;
  }

  /// Their positions follow, in view or not, to bind their ids.
  bool send_join_batches(std::span<const cursor_id> missed) {
    const auto join = [this](const cursor_id& id) { return join_of(*table_, id); };
    const auto send_part = [this](const message_body& batch, std::span<const cursor_id> ids) {
      if (!send(batch)) return false;
      to_->note_joins_through(table_->at(ids.back())->join_number);
      pending_->binds = true;
      for (const cursor_id id : ids) {
        pending_->positions.add(id);
        if (table_->moves()[id].flush == 0) table_->at(id)->is_unbound = true;
      }
      return true;
    };
    return service_->for_each_batch(to_->channel->topic(), missed, join, send_part) ==
           missed.size();
  }

  bool send_positions() {
    const bool is_snapshot = pending_->snapshot != part::none;
    const value_kind values = is_snapshot ? value_kind::latest : value_kind::flushed;
    id_queue& queue = pending_->positions;
    queue.remove_if([&](cursor_id id) {
      return is_snapshot ? table_->at(id) == nullptr : table_->moves()[id].flush == 0;
    });
    if (queue.empty() && pending_->snapshot == part::bulk) {
      if (!send(outgoing{table_, event_kind::bulk, values})) return false;
    }

    const bool is_binary = !queue.empty() && service_->sender.form_of(*to_);
    queue.remove_first(
        splitter_of(values).for_each_part(queue.ids(), is_binary, [&](outgoing& each) {
          if (is_snapshot) each.kind = event_kind::bulk;
          each.binds = pending_->binds;
          if (!send(each)) return false;
          if (each.binds && each.is_rich) {
            for (const cursor_id id : each.ids) table_->at(id)->is_unbound = true;
          }
          to_->view.note_sent(*table_, each.ids);
          if (is_snapshot) note_snapshot_part(each.ids);
          return true;
        }));
    if (!queue.empty()) return false;
    pending_->snapshot = part::none;
    // Behind a rich preview there may be a plain position, which a pan would send.
    if (to_->previews.empty()) pending_->binds = false;
    return true;
  }

  void note_snapshot_part(std::span<const cursor_id> sent) {
    pending_->snapshot = part::more_bulk;
    for (const cursor_id id : sent) {
      cursor_state& cursor = *table_->at(id);
      const bool is_delayed = cursor.delayed_by != cursor_state::delay::none;
      if (is_delayed) cursor.is_previewed = true;
      if (is_delayed || table_->is_dirty(id))
        to_->previews.push_back({id, table_->moves()[id].flush});
    }
  }

  context* service_;
  const cursor_table* table_;
  subscriber* to_;
  pending_events* pending_;
};

}  // namespace roomwire::cursor::detail

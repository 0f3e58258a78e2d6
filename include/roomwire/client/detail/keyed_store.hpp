#pragma once

#include <roomwire/base/detail/string_map.hpp>
#include <roomwire/client/detail/context.hpp>
#include <roomwire/client/store_change.hpp>
#include <roomwire/json/text.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <iterator>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace roomwire::detail::client_side {

/// How often a store looks for entries past `max_age`.
constexpr duration sweep_period(duration max_age) noexcept {
  return (std::max)(max_age / 2, duration{std::chrono::seconds{1}});
}

/// A store's entries, shown or hidden, within its limits, and the net changes since it last told
/// them. `Entry` is what the application sees, and has a `key`; `Notes` is the store's own.
template <class Entry, class Notes>
class keyed_store {
 public:
  using change = store_change<Entry>;
  using hook = std::function<void(std::span<const change>)>;

  struct slot : Notes {
    Entry& operator*() const noexcept { return *place; }
    Entry* operator->() const noexcept { return &*place; }

    typename std::list<Entry>::iterator place;
    std::size_t bytes = 0;
    bool is_shown = false;
    // As of the last `tell`.
    bool was_shown = false;
    bool is_touched = false;
    bool is_changed = false;
    bool is_erased = false;
  };

  keyed_store(context& shared, const store_limits& limits)
      : shared_{&shared}, limits_{limits}, index_{0, seeded_hash{shared.key.derive("store")}} {}

  [[nodiscard]] bool empty() const noexcept { return count_ == 0; }
  [[nodiscard]] const std::list<Entry>& shown() const noexcept { return shown_; }

  [[nodiscard]] const Entry* find_shown(std::string_view key) const {
    const auto found = index_.find(key);
    return found != index_.end() && found->second.is_shown ? &*found->second : nullptr;
  }

  [[nodiscard]] slot* find(std::string_view key) {
    const auto found = index_.find(key);
    return found == index_.end() || found->second.is_erased ? nullptr : &found->second;
  }

  /// The key's slot, hidden if it is new; null at a limit.
  [[nodiscard]] slot* find_or_add(std::string_view key) {
    const auto found = index_.find(key);
    if (found != index_.end() && !found->second.is_erased) return &found->second;
    if (count_ >= limits_.max_entries || !has_room(0, key.size())) {
      refuse();
      return nullptr;
    }
    ++count_;
    slot& made = found == index_.end() ? add(key) : found->second;
    made.is_erased = false;
    bytes_ += made.bytes = key.size();
    return &made;
  }

  /// Accounts for an entry that is about to hold `size` bytes beside its key. False at the limit.
  [[nodiscard]] bool resize(slot& held, std::size_t size) {
    size += held->key.size();
    if (!has_room(held.bytes, size)) {
      refuse();
      return false;
    }
    bytes_ = bytes_ - held.bytes + size;
    held.bytes = size;
    return true;
  }

  void show(slot& held, bool is_shown) {
    if (held.is_shown == is_shown) return;
    std::list<Entry>& to = is_shown ? shown_ : hidden_;
    to.splice(to.end(), is_shown ? hidden_ : shown_, held.place);
    held.is_shown = is_shown;
    touch(held);
  }

  void note_change(slot& held) {
    held.is_changed = true;
    touch(held);
  }

  /// Makes a shown entry the last.
  void move_to_back(slot& held) noexcept { shown_.splice(shown_.end(), shown_, held.place); }

  /// The entry keeps its last values until it has been told.
  void erase(slot& held) {
    show(held, false);
    touch(held);
    held.is_erased = true;
    bytes_ -= held.bytes;
    --count_;
  }

  /// Calls `visit(slot&)`, which may show, hide or erase it, for each entry, the shown first.
  template <class Visit>
  void for_each(Visit visit) {
    std::vector<slot*> all;
    for (const auto* list : {&shown_, &hidden_}) {
      for (const Entry& each : *list) {
        if (slot* const held = find(each.key)) all.push_back(held);
      }
    }
    for (slot* const held : all) visit(*held);
  }

  void on_change(hook told) { report_->told = std::move(told); }

  /// Tells the application the changes, and of any refusal. It may destroy the store.
  void tell(std::string_view topic) {
    // All that is used after the first callback is local.
    context& shared = *shared_;
    const std::shared_ptr<report> kept = report_;
    const std::string refused_in{std::exchange(has_refused_, false) ? topic : ""};
    std::list<Entry> gone;
    settle(kept->changes, gone);
    if (!kept->changes.empty()) shared.tell(kept->told, std::span<const change>{kept->changes});
    if (refused_in.empty()) return;
    const error cause{errc::limit_reached, "a store is at one of its limits"};
    shared.tell(shared.on_error, client_error{cause, refused_in});
  }

 private:
  struct report {
    hook told;
    std::vector<change> changes;
  };

  [[nodiscard]] bool has_room(std::size_t freed, std::size_t size) const noexcept {
    return size <= limits_.max_entry_bytes && size <= limits_.max_bytes - (bytes_ - freed);
  }

  void refuse() noexcept {
    ++shared_->stats.refused;
    has_refused_ = true;
  }

  slot& add(std::string_view key) {
    hidden_.emplace_back().key = key;
    slot& made = index_[hidden_.back().key];
    made.place = std::prev(hidden_.end());
    return made;
  }

  void touch(slot& held) {
    if (!std::exchange(held.is_touched, true)) touched_.push_back(&held);
  }

  void settle(std::vector<change>& changes, std::list<Entry>& gone) {
    changes.clear();
    for (slot* const held : touched_) {
      if (held->is_shown != held->was_shown) {
        changes.push_back(
            {held->is_shown ? store_change_kind::added : store_change_kind::removed, **held});
      } else if (held->is_shown && held->is_changed) {
        changes.push_back({store_change_kind::changed, **held});
      }
      held->was_shown = held->is_shown;
      held->is_touched = held->is_changed = false;
      if (!held->is_erased) continue;
      gone.splice(gone.end(), hidden_, held->place);
      index_.erase(gone.back().key);
    }
    touched_.clear();
  }

  context* shared_;
  store_limits limits_;
  std::list<Entry> shown_;
  std::list<Entry> hidden_;
  /// Each key views its entry's.
  std::unordered_map<std::string_view, slot, seeded_hash> index_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  bool has_refused_ = false;
  std::vector<slot*> touched_;
  std::shared_ptr<report> report_ = std::make_shared<report>();
};

/// Assigns without keeping much spare storage, which the limits would not count.
inline void assign_snugly(json::text& kept, json::view value) {
  if (value.str().size() >= kept.str().size()) {
    kept = value;
  } else {
    const json::text larger = std::exchange(kept, json::text{value});
  }
}

}  // namespace roomwire::detail::client_side

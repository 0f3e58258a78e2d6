#pragma once

#include <roomwire/base/detail/string_map.hpp>
#include <roomwire/client/channel.hpp>
#include <roomwire/client/store_change.hpp>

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

namespace roomwire {

namespace detail {

/// How often the cursor and presence stores look for entries past `max_age`.
constexpr duration sweep_period(duration max_age) noexcept {
  return (std::max)(max_age / 2, duration{std::chrono::seconds{1}});
}

}  // namespace detail

/// A store's entries, shown or hidden, within its limits, and the net changes since it last
/// reported them. `Entry` is what the application sees, and has a `std::string key`. `Metadata` is
/// a struct of what else the store keeps for each entry.
template <class Entry, class Metadata>
class entry_table {
 public:
  /// @{
  /// What `notify` reports, and the function that it reports to.
  using change = store_change<Entry>;
  using hook = std::function<void(std::span<const change>)>;
  /// @}

  /// One entry and its metadata. It stays where it is until the `notify` after its `erase`.
  class slot : public Metadata {
   public:
    /// @{
    /// The entry. After changing it, call `mark_changed`; its key must stay as it is.
    Entry& operator*() const noexcept { return *entry_; }
    Entry* operator->() const noexcept { return &*entry_; }
    /// @}
    /// Whether the entry is one of `shown`.
    [[nodiscard]] bool is_shown() const noexcept { return is_shown_; }

   private:
    friend entry_table;

    typename std::list<Entry>::iterator entry_;
    std::size_t bytes_ = 0;
    bool is_shown_ = false;
    // As of the last `notify`.
    bool was_shown_ = false;
    bool is_touched_ = false;
    bool is_changed_ = false;
    bool is_erased_ = false;
  };

  /// `channel` is the store that owns the table.
  entry_table(const client_channel& channel, const store_limits& limits)
      : channel_{&channel}, limits_{limits}, index_{0, detail::seeded_hash{channel.hash_seed()}} {}

  /// Whether it has no entry, shown or hidden.
  [[nodiscard]] bool empty() const noexcept { return count_ == 0; }

  /// In the order in which they were shown.
  [[nodiscard]] const std::list<Entry>& shown() const noexcept { return shown_; }

  /// One of `shown`, or null.
  [[nodiscard]] const Entry* find_shown(std::string_view key) const {
    const auto found = index_.find(key);
    return found != index_.end() && found->second.is_shown_ ? &*found->second : nullptr;
  }

  /// The key's slot, shown or hidden, or null.
  [[nodiscard]] slot* find(std::string_view key) {
    const auto found = index_.find(key);
    return found == index_.end() || found->second.is_erased_ ? nullptr : &found->second;
  }

  /// The key's slot, hidden if it is new; null at a limit.
  [[nodiscard]] slot* find_or_add(std::string_view key) {
    const auto found = index_.find(key);
    if (found != index_.end() && !found->second.is_erased_) return &found->second;
    if (count_ >= limits_.max_entries || !fits(0, key.size())) {
      ++refused_;
      return nullptr;
    }
    ++count_;
    slot& made = found == index_.end() ? add(key) : found->second;
    made.is_erased_ = false;
    bytes_ += made.bytes_ = key.size();
    return &made;
  }

  /// Accounts for an entry that is about to hold `size` bytes beside its key. False at the limit.
  [[nodiscard]] bool resize(slot& held, std::size_t size) {
    size += held->key.size();
    if (!fits(held.bytes_, size)) {
      ++refused_;
      return false;
    }
    bytes_ = bytes_ - held.bytes_ + size;
    held.bytes_ = size;
    return true;
  }

  /// The application sees this as `added` or `removed`.
  void show(slot& held, bool is_shown) {
    if (held.is_shown_ == is_shown) return;
    std::list<Entry>& to = is_shown ? shown_ : hidden_;
    to.splice(to.end(), is_shown ? hidden_ : shown_, held.entry_);
    held.is_shown_ = is_shown;
    touch(held);
  }

  /// The application sees this as `changed`, if the entry was shown and still is.
  void mark_changed(slot& held) {
    held.is_changed_ = true;
    touch(held);
  }

  /// Makes a shown entry the last.
  void move_to_back(slot& held) noexcept { shown_.splice(shown_.end(), shown_, held.entry_); }

  /// The entry keeps its last values until its removal has been reported.
  void erase(slot& held) {
    show(held, false);
    touch(held);
    held.is_erased_ = true;
    bytes_ -= held.bytes_;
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

  /// Sets the function that `notify` calls.
  void on_change(hook callback) { hook_ = std::make_shared<hook>(std::move(callback)); }

  /// Reports the changes, and any refusal, to the application, which may destroy the store.
  void notify() {
    if (refused_ > 0) channel_->report_refused(std::exchange(refused_, 0));
    const std::shared_ptr<std::vector<change>> changes = changes_;
    std::list<Entry> erased;
    collect(*changes, erased);
    if (!changes->empty()) channel_->notify(hook_, std::span<const change>{*changes});
  }

 private:
  [[nodiscard]] bool fits(std::size_t freed, std::size_t size) const noexcept {
    return size <= limits_.max_entry_bytes && size <= limits_.max_bytes - (bytes_ - freed);
  }

  slot& add(std::string_view key) {
    hidden_.emplace_back().key = key;
    slot& made = index_[hidden_.back().key];
    made.entry_ = std::prev(hidden_.end());
    return made;
  }

  void touch(slot& held) {
    if (!std::exchange(held.is_touched_, true)) touched_.push_back(&held);
  }

  void collect(std::vector<change>& changes, std::list<Entry>& erased) {
    changes.clear();
    for (slot* const held : touched_) {
      if (held->is_shown_ != held->was_shown_) {
        changes.push_back(
            {held->is_shown_ ? store_change_kind::added : store_change_kind::removed, **held});
      } else if (held->is_shown_ && held->is_changed_) {
        changes.push_back({store_change_kind::changed, **held});
      }
      held->was_shown_ = held->is_shown_;
      held->is_touched_ = held->is_changed_ = false;
      if (!held->is_erased_) continue;
      erased.splice(erased.end(), hidden_, held->entry_);
      index_.erase(erased.back().key);
    }
    touched_.clear();
  }

  const client_channel* channel_;
  store_limits limits_;
  std::list<Entry> shown_;
  std::list<Entry> hidden_;
  /// Each key views its entry's.
  std::unordered_map<std::string_view, slot, detail::seeded_hash> index_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::size_t refused_ = 0;
  std::vector<slot*> touched_;
  /// Shared, so that it outlives a store that its hook destroys.
  std::shared_ptr<std::vector<change>> changes_ = std::make_shared<std::vector<change>>();
  std::shared_ptr<hook> hook_;
};

}  // namespace roomwire

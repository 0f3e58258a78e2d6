#pragma once

#include <roomwire/cursor/detail/record.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace roomwire::cursor::detail {

/// Slots in the order they were added, each at most once, so it never outgrows the room.
class slot_queue {
 public:
  [[nodiscard]] bool empty() const noexcept { return slots_.empty(); }

  /// The caller may reorder them.
  [[nodiscard]] std::span<slot> slots() noexcept { return slots_; }

  void add(slot place) {
    if (place >= queued_.size()) queued_.resize(std::size_t{place} + 1);
    if (queued_[place]) return;
    queued_[place] = true;
    slots_.push_back(place);
  }

  template <class Predicate>
  void remove_if(Predicate matches) {
    std::erase_if(slots_, [&](slot place) {
      queued_[place] = !matches(place);
      return !queued_[place];
    });
  }

  void remove_first(std::size_t count) {
    for (const slot place : slots().first(count)) queued_[place] = false;
    slots_.erase(slots_.begin(), slots_.begin() + static_cast<std::ptrdiff_t>(count));
    if (slots_.empty() && slots_.capacity() > kept_capacity) slots_.shrink_to_fit();
  }

 private:
  /// Enough for a pan to allocate nothing, without every viewer keeping room for its snapshot.
  static constexpr std::size_t kept_capacity = 2048;

  std::vector<slot> slots_;
  std::vector<bool> queued_;
};

}  // namespace roomwire::cursor::detail

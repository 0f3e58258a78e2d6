#pragma once

#include <roomwire/base/detail/copy_bytes.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace roomwire::cursor::detail {

/// The decoder's dictionary. A frame's bindings take effect at once, as views of its payload, and
/// are then committed or rolled back together.
///
/// Committed keys lie end to end in one buffer. When that is full, the live ones move to a second
/// buffer and the first is left as it is, so a view outlives the frame that rebinds its id.
class bindings {
 public:
  bindings() = default;
  bindings(bindings&&) = default;
  bindings& operator=(bindings&&) = default;

  /// The keys by the tag that refers to them, which saves a subtraction and a test for each entry.
  /// Where nothing is bound, the view has no data.
  [[nodiscard]] std::span<const std::string_view> by_tag() const noexcept { return keys_; }

  [[nodiscard]] std::string_view find(std::uint64_t tag) const noexcept {
    return tag < keys_.size() ? keys_[static_cast<std::size_t>(tag)] : std::string_view{};
  }

  /// The size of all bound keys.
  [[nodiscard]] std::size_t key_bytes() const noexcept { return key_bytes_; }

  void bind(std::size_t tag, std::string_view key) {
    if (tag >= keys_.size()) keys_.resize(tag + 1);
    journal_.push_back({tag, keys_[tag]});
    replace(tag, key);
  }

  void roll_back() noexcept {
    for (; !journal_.empty(); journal_.pop_back()) {
      replace(journal_.back().tag, journal_.back().before);
    }
  }

  void commit() {
    if (journal_.empty()) return;
    std::size_t needed = 0;
    for (const change& made : journal_) needed += keys_[made.tag].size() + 1;
    if (needed <= storage_.size() - used_) {
      for (const change& made : journal_) store(keys_[made.tag]);
    } else {
      compact();
    }
    journal_.clear();
  }

 private:
  struct change {
    std::size_t tag;
    std::string_view before;
  };

  void replace(std::size_t tag, std::string_view key) noexcept {
    key_bytes_ = key_bytes_ - keys_[tag].size() + key.size();
    keys_[tag] = key;
  }

  void store(std::string_view& key) noexcept {
    char* const place = storage_.data() + used_;
    roomwire::detail::copy_bytes(place, key.data(), key.size());
    used_ += key.size();
    key = {place, key.size()};
  }

  void compact() {
    // Leave as much room as this pass costs, so that its time is spread over the keys to come.
    const std::size_t size = (2 * key_bytes_) + keys_.size();
    if (retired_.size() < size) retired_.resize(size);
    storage_.swap(retired_);
    used_ = 0;
    for (std::string_view& key : keys_) {
      if (key.data() != nullptr) store(key);
    }
  }

  std::vector<std::string_view> keys_;
  std::vector<change> journal_;
  std::vector<char> storage_;
  std::vector<char> retired_;
  std::size_t used_ = 0;
  std::size_t key_bytes_ = 0;
};

}  // namespace roomwire::cursor::detail

#pragma once

#include <roomwire/base/seed.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

namespace roomwire::detail {

/// A hash for keys that a peer chooses, who therefore cannot aim them at one bucket.
struct seeded_hash {
  using is_transparent = void;

  std::size_t operator()(std::string_view text) const { return narrow(key.hash(text)); }
  std::size_t operator()(std::uint64_t value) const { return narrow(key.hash(value)); }

  seed key;

 private:
  template <class Word>
  static std::size_t narrow(Word word) noexcept {
    return static_cast<std::size_t>(word);
  }
};

struct text_equal {
  using is_transparent = void;

  bool operator()(std::string_view a, std::string_view b) const noexcept { return a == b; }
};

/// A table keyed by a peer's strings, found by view. Its order must never reach any output.
template <class T>
class string_map : public std::unordered_map<std::string, T, seeded_hash, text_equal> {
 public:
  explicit string_map(const seed& key)
      : std::unordered_map<std::string, T, seeded_hash, text_equal>{0, seeded_hash{key}} {}

  [[nodiscard]] T* get(std::string_view name) {
    const auto found = this->find(name);
    return found == this->end() ? nullptr : &found->second;
  }
  [[nodiscard]] const T* get(std::string_view name) const {
    const auto found = this->find(name);
    return found == this->end() ? nullptr : &found->second;
  }

  /// `name` may be a view of the stored key.
  void remove(std::string_view name) {
    if (const auto found = this->find(name); found != this->end()) this->erase(found);
  }
};

}  // namespace roomwire::detail

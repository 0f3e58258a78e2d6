#pragma once

#include <roomwire/base/detail/string_map.hpp>
#include <roomwire/json/view.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace roomwire::detail {

struct capability_set {
  std::vector<std::string> tokens;
  /// Whether the `hello` named more tokens than are kept.
  bool cut_short = false;
  std::string_view spelling;
  std::size_t holders = 0;
};

/// One copy of each distinct `hello`, since a million clients send the same few.
class capability_pool {
 public:
  capability_pool(const seed& key, std::size_t max_tokens) : sets_{key}, max_tokens_{max_tokens} {}

  capability_set& acquire(json::view tokens) {
    const auto [place, is_new] = sets_.try_emplace(std::string{tokens.str()});
    capability_set& set = place->second;
    if (is_new) {
      set.spelling = place->first;
      for (const json::view element : tokens.elements()) {
        auto token = element.as_string();
        if (!token) continue;
        set.cut_short = set.tokens.size() == max_tokens_;
        if (set.cut_short) break;
        set.tokens.push_back(std::move(*token));
      }
    }
    ++set.holders;
    return set;
  }

  void release(capability_set* set) {
    if (set != nullptr && --set->holders == 0) sets_.remove(set->spelling);
  }

 private:
  string_map<capability_set> sets_;
  std::size_t max_tokens_;
};

}  // namespace roomwire::detail

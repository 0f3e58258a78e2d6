#pragma once

#include <roomwire/json/view.hpp>

#include <cstddef>

namespace roomwire::json::detail {

/// Fails with `too_deep` for a value that nests deeper than `limit`. Each level takes two brackets,
/// so most text need not be parsed, and short text not even read.
constexpr result<void> check_depth(view value, std::size_t limit) noexcept {
  if (value.str().size() <= 2 * limit) return {};
  std::size_t openers = 0;
  for (const char c : value.str()) openers += c == '[' || c == '{' ? 1U : 0U;
  if (openers > limit) ROOMWIRE_CHECK(parse(value.str(), limit));
  return {};
}

}  // namespace roomwire::json::detail

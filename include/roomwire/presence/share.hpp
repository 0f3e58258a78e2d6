#pragma once

#include <roomwire/json/text.hpp>

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace roomwire::presence {

/// Orders writes across nodes: a write's count is above every count that its node has seen.
struct stamp {
  /// At most `max_wire_integer`.
  std::uint64_t count = 0;
  std::uint64_t node = 0;

  friend constexpr auto operator<=>(const stamp&, const stamp&) = default;
};

struct field {
  std::string name;
  json::text value;
  stamp written{};
};

/// All that one node holds of one member, transient fields included. A member is the newest of
/// each part of its nodes' latest shares, so nodes that have the same shares agree.
struct share {
  json::text identity;
  stamp written{};
  std::vector<field> fields{};
};

struct keyed_share {
  std::string key;
  share held;
};

}  // namespace roomwire::presence

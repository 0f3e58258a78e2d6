#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "flags.hpp"

namespace roomwire::tool {

/// The parts of the protocol that a port says it has: all of them, until it names some.
class claimed_parts {
 public:
  claimed_parts() = default;

  /// Takes names with commas between them. Throws `usage_error` for one that is no part.
  explicit claimed_parts(std::string_view list) {
    for (const std::string_view name : flags::to_list(list)) named_.push_back(part_called(name));
  }

  [[nodiscard]] bool covers(std::string_view op) const {
    return named_.empty() || std::any_of(named_.begin(), named_.end(), [op](const part* each) {
             return std::any_of(each->ops.begin(), each->ops.end(), [op](std::string_view start) {
               return !start.empty() && op.starts_with(start);
             });
           });
  }

  /// A case of a rule of the extended wire needs that wire, whatever its ops.
  [[nodiscard]] bool covers_rule(std::string_view rule) const {
    return !rule.starts_with("cursor-extended#") || covers("extended.decode") ||
           covers("extended.encode");
  }

 private:
  struct part {
    std::string_view name;
    /// How its ops start.
    std::array<std::string_view, 4> ops;
  };

  static constexpr std::array<part, 13> parts{{
      {"primitives", {"varint.", "frame.", "number.", "envelope."}},
      {"cursor-decoder", {"cursor.newDecoder", "cursor.decode"}},
      {"cursor-encoder", {"cursor.newEncoder", "cursor.encode"}},
      {"presence-decoder", {"presence.decode"}},
      {"presence-encoder", {"presence.encode"}},
      {"extended-decoder", {"extended.newDecoder", "extended.decode"}},
      {"extended-encoder", {"extended.newEncoder", "extended.encode"}},
      {"limits", {"cursor.newLimitedDecoder", "extended.newLimitedDecoder"}},
      {"client", {"client.", "capabilities."}},
      {"merge", {"cursor.newStore", "cursor.apply", "presence.newStore", "presence.apply"}},
      {"stores", {"stores."}},
      {"reactions", {"reaction."}},
      {"server", {"server."}},
  }};

  static const part* part_called(std::string_view name) {
    std::string names;
    for (const part& each : parts) {
      if (each.name == name) return &each;
      names.append(names.empty() ? "" : ", ").append(each.name);
    }
    throw usage_error{"a list of these, with commas between: " + names};
  }

  std::vector<const part*> named_;
};

}  // namespace roomwire::tool

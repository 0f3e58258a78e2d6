#pragma once

#include <roomwire/client/store_change.hpp>
#include <roomwire/cursor/format.hpp>
#include <roomwire/json/text.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace roomwire::cursor {

/// One cursor, as a client knows it.
struct store_entry {
  std::string key;
  json::text user;
  /// The `x` and `y` of its data, as binary32 in every form. Rich data may have none.
  std::optional<position> at;
  /// The whole data if it is more than `x` and `y`, and otherwise nothing.
  std::optional<json::text> rich_data;
  /// The server's stamp on this position, from schema 3 on.
  std::optional<std::int64_t> time_ms;
};

using store_change = roomwire::store_change<store_entry>;

}  // namespace roomwire::cursor

#pragma once

#include <roomwire/json/view.hpp>

#include <functional>
#include <map>
#include <string>

namespace roomwire::json::detail {

using member_map = std::map<std::string, view, std::less<>>;

/// Of duplicate names the last counts. Empty for anything but an object.
inline member_map members_by_name(view object) {
  member_map all;
  for (const auto& [name, value] : object.members()) all[name.as_string().value_or("")] = value;
  return all;
}

}  // namespace roomwire::json::detail

#pragma once

#include <roomwire/json/build.hpp>
#include <roomwire/json/detail/members_by_name.hpp>
#include <roomwire/presence/detail/roster/checks.hpp>
#include <roomwire/presence/options.hpp>
#include <roomwire/presence/share.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// The field `tabs`. A node's share lists its own tabs there, and a member shows those of all nodes.
namespace roomwire::presence::detail {

inline bool is_tab_field(const options& chosen, std::string_view name) noexcept {
  return std::find(chosen.tab_fields.begin(), chosen.tab_fields.end(), name) !=
         chosen.tab_fields.end();
}

/// Without `tab_fields`, the name is an ordinary one.
inline bool is_tabs(const options& chosen, std::string_view name) noexcept {
  return !chosen.tab_fields.empty() && name == tabs_field;
}

inline void write_tab_id(std::string& out, const options& chosen, std::uint64_t owner) {
  json::write(out = chosen.key_prefix, owner);
}

/// `null` if the share has none.
inline json::view tabs_of(const share& held) noexcept {
  const field* const found = find_field(held.fields, tabs_field);
  return found == nullptr ? json::view{} : found->value.view();
}

/// Each tab's fields, by its id. It views the shares that it was read from.
using tab_map = json::detail::member_map;

inline tab_map read_tabs(const share& held) { return json::detail::members_by_name(tabs_of(held)); }

inline field write_tabs(const tab_map& tabs, stamp written = {}) {
  json::object all;
  for (const auto& [id, state] : tabs) all.add(id, state);
  return {std::string{tabs_field}, all, written};
}

/// The tabs of all `shares` that fit the limits, whatever their order.
inline std::optional<field> merge_tabs(std::span<const share* const> shares,
                                       const options& limits) {
  tab_map tabs;
  stamp written;
  for (const share* const each : shares) {
    for (const auto& [id, state] : read_tabs(*each)) {
      // Hubs with one `key_prefix` can use an id twice.
      json::view& kept = tabs.try_emplace(id, state).first->second;
      if (state.str() > kept.str()) kept = state;
    }
    if (const field* const found = find_field(each->fields, tabs_field)) {
      written = (std::max)(written, found->written);
    }
  }
  std::size_t bytes = 1;
  std::erase_if(tabs, [&](const auto& each) {
    const std::size_t with_it = bytes + quoted_size(each.first) + each.second.str().size() + 2;
    if (with_it <= limits.max_tabs_bytes) bytes = with_it;
    return with_it > limits.max_tabs_bytes;
  });
  return tabs.empty() ? std::nullopt : std::optional{write_tabs(tabs, written)};
}

/// Removes from `held` each tab for which `goes(id)` holds, and says whether there was one.
template <class Goes>
bool erase_tabs(share& held, Goes goes) {
  tab_map tabs = read_tabs(held);
  if (std::erase_if(tabs, [&](const auto& each) { return goes(each.first); }) == 0) return false;
  if (tabs.empty()) {
    std::erase_if(held.fields, [](const field& each) { return each.name == tabs_field; });
  } else {
    set_field(held.fields, write_tabs(tabs));
  }
  return true;
}

}  // namespace roomwire::presence::detail

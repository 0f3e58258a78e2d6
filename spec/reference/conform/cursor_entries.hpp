#pragma once

#include <roomwire/json/build.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "conform/float_bits.hpp"

// From the `data` of a cursor event in a vector to the `entries` of the exchange.
namespace roomwire::tool {

/// An encoder is given binary64 and must narrow it; a decoder gives binary32.
enum class precision : std::uint8_t { binary64, binary32 };

inline std::size_t member_count(json::view object) {
  std::size_t count = 0;
  for (auto rest = object.members(); !rest.empty(); ++rest) ++count;
  return count;
}

inline std::optional<json::object> typed_entry(std::string_view event, json::view entry,
                                               precision wanted) {
  const json::view key = entry["key"];
  if (!key.is_string() || member_count(entry) != (event == "remove" ? 1U : 2U)) return std::nullopt;
  json::object typed;
  typed.add("key", key);
  if (event == "remove") return typed;
  if (event == "join" || event == "catalog") {
    const auto user = entry.find("user");
    return user ? std::optional{typed.add("user", user->str())} : std::nullopt;
  }
  const json::view at = entry["data"];
  for (const std::string_view axis : {"x", "y"}) {
    const auto value = at[axis].as_number();
    if (!value || member_count(at) != 2) return std::nullopt;
    typed.add(axis, wanted == precision::binary64 ? bits_of(*value)
                                                  : bits_of(static_cast<float>(*value)));
  }
  return typed;
}

/// Nothing unless the event is one of the five, in exactly its shape.
inline std::optional<json::array> typed_entries(std::string_view event, json::view data,
                                                precision wanted) {
  const bool is_single = event == "update" || event == "remove" || event == "join";
  const bool is_list = (event == "bulk" || event == "catalog") && data.is_array();
  if (!is_single && !is_list) return std::nullopt;
  json::array single;
  if (is_single) single.add(data);
  json::array entries;
  for (const json::view entry : (is_list ? data : single.view()).elements()) {
    const auto typed = typed_entry(event, entry, wanted);
    if (!typed) return std::nullopt;
    entries.add(*typed);
  }
  return entries;
}

/// The answer that a vector's `decoded` stands for.
inline json::object expected_cursor_event(json::view decoded) {
  const std::string event = string_member(decoded, "event");
  const auto entries = typed_entries(event, decoded["data"], precision::binary32);
  if (!entries) misshapen("decoded", "a cursor event that has a binary form");
  json::object answer;
  answer.add("event", event).add("entries", *entries);
  if (decoded.find("t")) answer.add("t", whole_member(decoded, "t"));
  return answer;
}

}  // namespace roomwire::tool

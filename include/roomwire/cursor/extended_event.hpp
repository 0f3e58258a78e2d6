#pragma once

#include <roomwire/cursor/format.hpp>
#include <roomwire/cursor/point.hpp>
#include <roomwire/json/view.hpp>
#include <roomwire/json/write.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// The vocabulary of the extended wire, on which a cursor's data is a position and a state.
namespace roomwire::cursor {

/// What has happened to one cursor.
enum class change_kind : std::uint8_t {
  move,         ///< It has moved, and `at` is within a thousandth of the step.
  position,     ///< It is at `at`, which it may have reached from anywhere.
  rest,         ///< It has not moved again, and `at` is exact.
  no_position,  ///< Its data has no `x` and `y`, and is all state.
  hidden,       ///< Its data is `null`.
  out_of_view,  ///< It is outside the client's viewport, so its data is not sent.
  join,         ///< It is new, or has a new user.
  remove,
};

/// The kind's name in JSON. `kind` is one of the enumerators.
constexpr std::string_view name_of(change_kind kind) noexcept {
  constexpr std::array<std::string_view, 8> names{"move",   "position",    "rest", "no-position",
                                                  "hidden", "out-of-view", "join", "remove"};
  return names[static_cast<std::size_t>(kind)];
}

/// Whether a change of this kind has an `at`.
constexpr bool has_position(change_kind kind) noexcept { return kind <= change_kind::rest; }

/// Whether its `value` is the cursor's state.
constexpr bool has_state(change_kind kind) noexcept { return kind <= change_kind::no_position; }

/// The state of a cursor whose data is only `x` and `y`.
inline constexpr json::view empty_state = json::view::unchecked("{}");

/// One change to one cursor. It owns nothing.
struct change {
  /// Decides whether `at` and `value` are used.
  change_kind kind = change_kind::move;
  /// Names the cursor within its topic.
  std::string_view key{};
  /// Meaningful only where `has_position` holds.
  point at{};
  /// The user of a `join`. Where `has_state` holds, the cursor's data without `x` and `y`.
  json::view value{};
};

/// One payload of the extended wire. It owns nothing.
struct extended_event {
  /// Whether every cursor was removed before the changes.
  bool is_snapshot = false;
  /// The server's clock, in milliseconds since the Unix epoch.
  std::int64_t time_ms = 0;
  /// To be applied in order.
  std::span<const change> changes{};
};

namespace detail {

/// Appends the members of `data` but `x` and `y`, each after a comma.
inline void append_state_members(std::string& out, json::view data) {
  for (const auto& [name, value] : data.members()) {
    if (name.is("x") || name.is("y")) continue;
    ((out += ',').append(name.str()) += ':').append(value.str());
  }
}

/// The state of data that has a position. It may view `scratch`.
inline json::view state_of(json::view data, std::string& scratch) {
  scratch.clear();
  append_state_members(scratch, data);
  if (scratch.empty()) return empty_state;
  scratch.front() = '{';
  return json::view::unchecked(scratch += '}');
}

}  // namespace detail

/// Splits a cursor's data into a `move`, `no_position` or `hidden`, which views the arguments.
inline change change_of(std::string_view key, json::view data, std::string& scratch) {
  if (data.is_null()) return {change_kind::hidden, key};
  const auto at = detail::coordinates{data}.exact();
  if (!at) return {change_kind::no_position, key, {}, data};
  return {change_kind::move, key, *at, detail::state_of(data, scratch)};
}

/// The reverse: appends the data that a change gives its cursor, or `null` if it gives none.
inline void write_data(std::string& out, const change& made) {
  if (!has_position(made.kind)) {
    return json::write(out, has_state(made.kind) ? made.value : json::view{});
  }
  json::write(out += R"({"x":)", made.at.x);
  json::write(out += R"(,"y":)", made.at.y);
  detail::append_state_members(out, made.value);
  out += '}';
}

}  // namespace roomwire::cursor

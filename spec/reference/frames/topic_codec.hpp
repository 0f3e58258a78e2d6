#pragma once

#include <roomwire/cursor/format.hpp>
#include <roomwire/presence/format.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace roomwire::tool {

enum class codec : std::uint8_t { cursor, presence };

constexpr std::string_view name_of(codec which) noexcept {
  return which == codec::cursor ? "cursor" : "presence";
}

/// Nothing for a topic whose codec, if it has one, is its host's own.
constexpr std::optional<codec> codec_of(std::string_view topic) noexcept {
  if (topic.starts_with(cursor::channel_prefix)) return codec::cursor;
  if (topic.starts_with(presence::channel_prefix)) return codec::presence;
  return std::nullopt;
}

}  // namespace roomwire::tool

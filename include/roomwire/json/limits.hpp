#pragma once

#include <cstddef>

namespace roomwire::json {

/// Arrays and objects nest at most this deep.
inline constexpr std::size_t max_depth = 256;

}  // namespace roomwire::json

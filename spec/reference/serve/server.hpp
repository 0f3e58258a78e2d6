#pragma once

#include <functional>

#include "serve/settings.hpp"

namespace roomwire::tool {

struct node;

/// Prints the `listening on` line, and serves until SIGINT or SIGTERM. `extend` may add an
/// application to each node before its first connection.
void run_server(const serve_settings& settings, const std::function<void(node&)>& extend = {});

}  // namespace roomwire::tool

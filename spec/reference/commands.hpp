#pragma once

#include "flags.hpp"

/// Each command takes the words after its name and gives the exit status. What one throws, `main`
/// prints after the command's name: a `usage_error` exits with 2, and any other exception with 1.
namespace roomwire::tool {

int serve(arguments words);
int load(arguments words);
int conform(arguments words);
int decode(arguments words);
int encode(arguments words);

}  // namespace roomwire::tool

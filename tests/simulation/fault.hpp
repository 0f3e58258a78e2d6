#pragma once

#include <iostream>
#include <sstream>
#include <stdexcept>

namespace simulation {

/// A broken promise, which ends its seed.
struct fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream words;
  (words << ... << parts);
  throw fault{words.str()};
}

template <class... Parts>
void expect(bool holds, const Parts&... parts) {
  if (!holds) fail(parts...);
}

/// On while one seed is replayed.
inline bool is_tracing = false;

template <class... Parts>
void trace(const Parts&... parts) {
  if (is_tracing) (std::cout << ... << parts) << std::endl;
}

}  // namespace simulation

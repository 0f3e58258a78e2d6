#pragma once

#include <stdexcept>

namespace roomwire {

/// Why Redis cannot be used. It names the host, and never the password.
class redis_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace roomwire

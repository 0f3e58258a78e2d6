#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include "simulation/fault.hpp"
#include "support/catch.hpp"

namespace simulation {

inline std::optional<std::uint64_t> number_in_environment(const char* name) {
  const char* const text = std::getenv(name);
  if (text == nullptr) return std::nullopt;
  const std::string digits{text};
  expect(!digits.empty() && digits.find_first_not_of("0123456789") == std::string::npos, name,
         " must be a whole number, not '", digits, "'");
  return std::stoull(digits);
}

/// Calls `run(seed)` for the seeds from 1 to `count`, and fails the test at the first that throws.
/// ROOMWIRE_SIM_SEEDS sets another count. ROOMWIRE_SIM_SEED runs one seed, and prints its story.
template <class Run>
void for_each_seed(std::uint64_t count, Run run) {
  const auto only = number_in_environment("ROOMWIRE_SIM_SEED");
  const auto last = only.value_or(number_in_environment("ROOMWIRE_SIM_SEEDS").value_or(count));
  is_tracing = only.has_value();
  for (std::uint64_t seed = only.value_or(1); seed <= last; ++seed) {
    // Catch prints this for a crash too.
    INFO("seed " << seed << "; replay it with ROOMWIRE_SIM_SEED=" << seed
                 << " tests/run simulation");
    REQUIRE_NOTHROW(run(seed));
  }
}

}  // namespace simulation

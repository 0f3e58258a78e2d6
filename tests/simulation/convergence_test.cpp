#include <cstdint>

#include "simulation/seeds.hpp"
#include "simulation/world.hpp"
#include "support/catch.hpp"

namespace convergence_test {

using namespace simulation;

TEST_CASE("every client converges", "[convergence]") {
  for_each_seed(2000, [](std::uint64_t seed) {
    const plan story{seed};
    node server{story, seed, 0};
    world{story, seed, server}.run();
  });
}

}  // namespace convergence_test

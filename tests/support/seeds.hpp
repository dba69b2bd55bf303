#pragma once

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <utility>

namespace scree {

/// The first and last seed of a property test: the usual ones, unless SCREE_SEEDS=FIRST-LAST chooses others.
inline std::pair<std::uint64_t, std::uint64_t> chosen_seeds(std::uint64_t first, std::uint64_t last) {
  char dash = 0;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment
  if (const char* range = std::getenv("SCREE_SEEDS")) std::istringstream(range) >> first >> dash >> last;
  return {first, last};
}

}  // namespace scree

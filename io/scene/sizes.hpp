// The "diameter" of a fill or an emitter. A distribution is cut into classes with one shape each, so the number of
// shapes does not grow with the number of bodies.
#pragma once

#include <cstdint>
#include <vector>

#include "input/json_value.hpp"

namespace scree::tools {

struct SizeClass {
  double diameter = 0;  ///< m, of the sphere with the same volume
  double share = 1;     ///< of the bodies, by number
};

/// Takes a number or a distribution. The shares sum to 1, and have the same bits on every platform.
std::vector<SizeClass> read_sizes(const JsonValue& value);

}  // namespace scree::tools

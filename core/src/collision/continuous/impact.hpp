#pragma once

#include "scree/events.hpp"

namespace scree {

/// An impact of a fast body, as it is reported.
struct Impact {
  ContactPoint contact;
  float speed = 0;  ///< of the approach
  Vec3 arm_a;       ///< from each centre of mass to the point, at the time of impact
  Vec3 arm_b;
  float size = 0;  ///< `Tolerances::size` of the pair
};

}  // namespace scree

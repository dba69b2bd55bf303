#pragma once

#include "scree/events.hpp"

namespace scree {

/// A blow that the sweep of fast bodies dealt, as it is reported.
struct Impact {
  ContactPoint contact;
  float speed = 0;  ///< of the approach
  Vec3 arm_a;       ///< from each centre of mass to the point, at that moment
  Vec3 arm_b;
  float size = 0;  ///< the pair's, which its tolerances follow
};

}  // namespace scree

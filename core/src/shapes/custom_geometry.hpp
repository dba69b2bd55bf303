#pragma once

#include "scree/shapes.hpp"

namespace scree {

struct CustomGeometry {
  CustomConvex solid;
  Vec3 centroid;  ///< in the solid's own frame; it is the part's origin
};

}  // namespace scree

// The collision kernels for pairs with a convex hull. They find the normal of one pair at a time, and use the lanes for
// its faces, edges and vertices.
#pragma once

#include "collision/narrowphase/manifold_lanes.hpp"

namespace scree::SCREE_ISA {

ManifoldLanes collide_plane_hull(const PartPairs& pairs);
ManifoldLanes collide_hull_hull(const PartPairs& pairs);
ManifoldLanes collide_hull_box(const PartPairs& pairs);
ManifoldLanes collide_box_hull(const PartPairs& pairs);
ManifoldLanes collide_hull_capsule(const PartPairs& pairs);
ManifoldLanes collide_hull_sphere(const PartPairs& pairs);

}  // namespace scree::SCREE_ISA

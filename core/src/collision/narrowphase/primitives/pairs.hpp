// The collision kernels for planes, boxes, capsules and spheres. Each is named for the kinds of A and then B.
#pragma once

#include "collision/narrowphase/manifold_lanes.hpp"

namespace scree::SCREE_ISA {

// These three read only the y of `offset`.
ManifoldLanes collide_plane_box(const PartPairs& pairs);
ManifoldLanes collide_plane_capsule(const PartPairs& pairs);
ManifoldLanes collide_plane_sphere(const PartPairs& pairs);

ManifoldLanes collide_box_box(const PartPairs& pairs);
ManifoldLanes collide_box_capsule(const PartPairs& pairs);
ManifoldLanes collide_box_sphere(const PartPairs& pairs);

ManifoldLanes collide_capsule_capsule(const PartPairs& pairs);
ManifoldLanes collide_capsule_sphere(const PartPairs& pairs);

}  // namespace scree::SCREE_ISA

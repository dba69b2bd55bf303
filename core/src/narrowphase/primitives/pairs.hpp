// The collision kernels for planes, boxes, capsules and spheres. Each is named for the kinds of A and then B.
#pragma once

#include "narrowphase/patch.hpp"

namespace scree::SCREE_ISA {

// These three read only the y of `offset`.
Patches collide_plane_box(const PartPairs& pairs);
Patches collide_plane_capsule(const PartPairs& pairs);
Patches collide_plane_sphere(const PartPairs& pairs);

Patches collide_box_box(const PartPairs& pairs);
Patches collide_box_capsule(const PartPairs& pairs);
Patches collide_box_sphere(const PartPairs& pairs);

Patches collide_capsule_capsule(const PartPairs& pairs);
Patches collide_capsule_sphere(const PartPairs& pairs);

}  // namespace scree::SCREE_ISA

// The narrow phase's use of the general convex geometry, one pair at a time.
#pragma once

#include "collision/narrowphase/manifold_lanes.hpp"

namespace scree::SCREE_ISA {

using CollisionKernel = ManifoldLanes (*)(const PartPairs&);

/// For any pair with a curved part.
ManifoldLanes collide_any_convex(const PartPairs& pairs);

/// A kernel looks along the normal that holds now. B may be about to pass A by, or to meet it elsewhere. For the given
/// lanes this casts B along its travel, and takes the patch at the moment of impact, or none.
void look_ahead(CollisionKernel collide, const PartPairs& pairs, std::uint32_t lanes, const Lanes& step_margin,
                ManifoldLanes& patches);

}  // namespace scree::SCREE_ISA

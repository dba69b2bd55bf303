// The narrow phase's use of the general convex geometry, one pair at a time.
#pragma once

#include "collision/narrowphase/manifold_lanes.hpp"

namespace scree::SCREE_ISA {

using CollisionKernel = ManifoldLanes (*)(const PartPairs&);

/// For any two convex parts, in the lanes whose bits are set. It looks ahead by itself.
ManifoldLanes collide_any_convex(const PartPairs& pairs, std::uint32_t lanes);

/// A kernel uses the present normal, but B may be about to miss A or to hit it elsewhere. For the given lanes this
/// casts B along its displacement, and takes the manifold at the time of impact, or none.
void look_ahead(CollisionKernel collide, const PartPairs& pairs, std::uint32_t lanes, const Lanes& step_margin,
                ManifoldLanes& manifolds);

}  // namespace scree::SCREE_ISA

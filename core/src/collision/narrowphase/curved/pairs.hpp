// The collision kernel for pairs with a curved part.
#pragma once

#include <cstdint>

#include "collision/narrowphase/manifold_lanes.hpp"

namespace scree::SCREE_ISA {

/// All of the A must have one kind and `Form`, and all of the B one `Form`.
ManifoldLanes collide_curved(const PartPairs& pairs);

/// The part of that which works in lanes. It sets a bit of `unsettled` for each pair that needs the general geometry:
/// one whose normal it cannot prove, that overlaps deeply, or that may be about to cross a seam. No part may be custom.
ManifoldLanes collide_curved_in_lanes(const PartPairs& pairs, std::uint32_t& unsettled);

}  // namespace scree::SCREE_ISA

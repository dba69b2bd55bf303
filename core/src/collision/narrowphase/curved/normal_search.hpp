#pragma once

#include "collision/narrowphase/curved/solid.hpp"

namespace scree::SCREE_ISA::curved {

/// The best direction that a search has found from A to B. A lane in none of the three masks has no proof.
struct Normal {
  WideVec3 direction;
  Lanes gap;      ///< between the surfaces' shadows on it
  WideVec3 on_b;  ///< where the cores are nearest, if `on_ridges`
  Mask stays_apart;
  Mask on_face;    ///< it is a face's normal, and the other solid's lowest point is over that face
  Mask on_ridges;  ///< the solids' nearest points lie along it
};

/// Finds the direction with the largest gap. For solids that overlap it is the best one near the hint, or a face's.
Normal find_normal(const PartPairs& pairs, const Solid& a, const Solid& b);

}  // namespace scree::SCREE_ISA::curved

#pragma once

#include "collision/narrowphase/curved/normal_search.hpp"

namespace scree::SCREE_ISA::curved {

struct ContactPoints {
  std::array<primitives::Point, max_points> points;
  Mask is_proven;  ///< whether they show that the normal is the best one
  Mask is_inland;  ///< at a seam, whether the contact stays clear of any edge through the step
};

ContactPoints find_points(const PartPairs& pairs, const Solid& a, const Solid& b, const Normal& normal);

}  // namespace scree::SCREE_ISA::curved

// The points where two faces overlap, seen along a contact normal.
#pragma once

#include <cstddef>

#include "collision/geometry/hull_view.hpp"
#include "collision/narrowphase/hulls/one_pair.hpp"

namespace scree::SCREE_ISA::hulls {

struct FacePair {
  bool reference_is_b;
  std::size_t reference;  ///< the face that lies more nearly across the normal
  std::size_t incident;   ///< a face of the other hull
};

/// Replaces the manifold's points with those within `max_separation`. The first is the deepest.
void clip_faces(const Pair& pair, const HullView& a, const HullView& b, const FacePair& faces, float max_separation,
                ManifoldPoints& manifold);

}  // namespace scree::SCREE_ISA::hulls

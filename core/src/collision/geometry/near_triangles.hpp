#pragma once

#include <cstdint>

#include "collision/geometry/manifold_points.hpp"
#include "model/shapes/mesh_geometry.hpp"

namespace scree::SCREE_ISA {

/// Lists the triangles that may come within the margin of a part during its displacement. The part is given in the
/// mesh's frame, and a negative margin shrinks it. Returns a lower bound on its distance from all other triangles, for
/// which the search goes `lookout` beyond the margin.
float find_near_triangles(const MeshGeometry& mesh, const geometry::Convex& body, const geometry::Approach& approach,
                          float lookout, Buffer<std::uint32_t>& triangles);

}  // namespace scree::SCREE_ISA

#pragma once

#include <cstdint>

#include "collision/geometry/manifold_points.hpp"
#include "model/shapes/mesh_geometry.hpp"

namespace scree {

/// Set in the number of a triangle that is within the margin, but cannot be reached in this step.
constexpr std::uint32_t out_of_reach = 1U << 31U;

/// Lists the triangles that a solid, given in the mesh's frame, may touch. It rules out most others, eight at a time.
using TriangleFinder = void(const MeshGeometry& mesh, const geometry::Convex& body, const geometry::Approach& approach,
                            Buffer<std::uint32_t>& triangles);

namespace SCREE_ISA {
TriangleFinder find_near_triangles;
}

}  // namespace scree

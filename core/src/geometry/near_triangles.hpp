#pragma once

#include <cstdint>

#include "geometry/contact_patch.hpp"
#include "shapes/mesh_geometry.hpp"

namespace scree {

/// Lists the triangles that a solid, given in the mesh's frame, may touch. It rules out most others, eight at a time.
using TriangleFinder = void(const MeshGeometry& mesh, const geometry::Convex& body, const geometry::Approach& approach,
                            Buffer<std::uint32_t>& triangles);

namespace SCREE_ISA {
TriangleFinder find_near_triangles;
}

}  // namespace scree

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "collision/geometry/mesh_contacts.hpp"
#include "model/shapes/mesh_geometry.hpp"

namespace scree::SCREE_ISA {

/// Lists the triangles that may come within the margin of a part during its displacement. The part is given in the
/// mesh's frame, and a negative margin shrinks it. Returns a lower bound on its distance from all other triangles, for
/// which the search goes `lookout` beyond the margin.
float find_near_triangles(const MeshGeometry& mesh, const geometry::Convex& body, const geometry::Approach& approach,
                          float lookout, Buffer<std::uint32_t>& triangles);

/// A stretch of a list of triangles, and a lower bound on a part's distance from all others.
struct NearTriangles {
  std::size_t first = 0;
  std::size_t count = 0;
  float gap = 0;
};

/// The same for up to `MeshQuery::most_at_once` parts. Neighbours in the list that have one mesh walk its tree
/// together.
void find_near_triangles(std::span<const geometry::MeshQuery* const> queries, std::span<NearTriangles> found,
                         Buffer<std::uint32_t>& triangles);

}  // namespace scree::SCREE_ISA

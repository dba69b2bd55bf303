#pragma once

#include <cstddef>
#include <span>

#include "collision/geometry/mesh_contacts.hpp"

namespace scree::SCREE_ISA::meshes {

/// A part that is at the origin, among `scratch->triangles`.
struct PartAmongTriangles {
  const geometry::Convex* centred;
  const geometry::Approach* approach;
  geometry::MeshScratch* scratch;
  float gap;  ///< lowered to a bound on its distance from those triangles, if it touches none
};

/// Fills `scratch->manifolds` for each of up to `MeshGroupScratch::size` parts.
void find_manifolds(std::span<PartAmongTriangles> parts, std::size_t most_manifolds);

}  // namespace scree::SCREE_ISA::meshes

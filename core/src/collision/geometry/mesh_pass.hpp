#pragma once

#include <cstddef>

#include "collision/geometry/mesh_contacts.hpp"

namespace scree::SCREE_ISA::meshes {

/// Fills `scratch.manifolds` for a part that is at the origin, from `scratch.triangles`. If there are none, it returns
/// a lower bound on the part's distance from those triangles.
float find_manifolds(const geometry::Convex& centred, const geometry::Approach& approach, std::size_t most_manifolds,
                     geometry::MeshScratch& scratch);

}  // namespace scree::SCREE_ISA::meshes

#pragma once

#include <cstdint>

#include "collision/broadphase/tree_walk.hpp"
#include "collision/geometry/convex.hpp"
#include "collision/geometry/mesh_tree.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree::SCREE_ISA {

/// Calls visit(a `geometry::Convex`, its index) for the triangles or parts of a shape that a probe may reach, as in
/// `walk_in_order`. The probe and the pieces are in the shape's frame.
template <class Probe, class Visit>
void for_each_piece(const ShapeRecord& shape, const Probe& probe, const double& limit, const Visit& visit) {
  using geometry::Convex;
  if (shape.parts[0].kind == PartKind::Mesh) {
    const MeshGeometry& mesh = *shape.parts[0].mesh;
    walk_in_order(MeshTree{mesh}, probe, limit,
                  [&](std::uint32_t triangle) { visit(Convex::of(mesh.corners(triangle)), triangle); });
  } else if (shape.part_tree != nullptr) {
    walk_in_order(*shape.part_tree, probe, limit,
                  [&](std::uint32_t part) { visit(Convex::of(shape.parts[part]), part); });
  } else {
    visit(Convex::of(shape.parts[0]), std::uint32_t{0});
  }
}

}  // namespace scree::SCREE_ISA

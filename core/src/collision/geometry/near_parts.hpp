// Finds the parts of a compound that may meet another shape, by walking the trees of both.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "collision/broadphase/tree_walk.hpp"
#include "collision/geometry/convex.hpp"
#include "collision/geometry/mesh_tree.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree::SCREE_ISA {

/// An axis-aligned box that moves along a line.
struct SweptBox {
  Position centre;
  Position half_extents;
  Position displacement;

  /// Its distances run from 0 to 1.
  [[nodiscard]] Beam beam() const { return {centre, half_extents, displacement}; }
};

template <class Tree>
SCREE_KERNEL bool meets_any_below(const Tree& tree, std::uint32_t index, const Beam& beam) {
  BoundsTree::Node room;
  const BoundsTree::Node& node = node_of(tree, index, room);
  for (std::uint32_t met = bits(beam.distances(node.boxes) <= 1.0F); met != 0; met &= met - 1) {
    if (node.is_leaf || meets_any_below(tree, node.children[static_cast<std::size_t>(std::countr_zero(met))], beam))
      return true;
  }
  return false;
}

/// Whether a box, given in a shape's frame, reaches the box of any of its parts or triangles.
inline bool may_meet(const ShapeRecord& shape, const SweptBox& box) {
  const Part& part = shape.parts[0];
  if (shape.part_tree != nullptr) return meets_any_below(*shape.part_tree, shape.part_tree->root(), box.beam());
  if (part.kind == PartKind::Mesh) {
    const MeshTree tree{*part.mesh};
    return meets_any_below(tree, tree.root(), box.beam());
  }
  if (part.kind == PartKind::Plane) {
    const geometry::Frame plane = geometry::Convex::of(part).frame;
    const Position offset = box.centre - plane.origin;
    return dot(plane.axes.y, offset) + std::min(dot(plane.axes.y, box.displacement), 0.0) <=
           dot(abs(plane.axes.y), box.half_extents) + 1e-6 * length(offset);
  }
  const Position beyond = abs(box.centre + box.displacement / 2.0 - geometry::widen(shape.core_centre)) -
                          abs(box.displacement) / 2.0 - box.half_extents -
                          geometry::widen(shape.core_half_extents) * 1.000001;
  return std::max({beyond.x, beyond.y, beyond.z}) <= shape.rounding;
}

/// A shape's pose in another's frame, and its motion there to first order, which is how contacts see it.
struct RelativeSweep {
  geometry::Frame frame;
  Position displacement;  ///< of its origin
  Position turn;          ///< as a rotation vector
  double margin = 0;

  /// Encloses the motion of a box in the shape, with the margin of any part that lies in it.
  [[nodiscard]] SweptBox of(const Bounds& box) const {
    const Position half = geometry::widen(box.high - box.low) / 2.0;
    const Position arm = rotate(frame.axes, geometry::widen(box.low) + half);
    const double swell = margin + 2 * length(turn) * length(half);
    return {frame.origin + arm, rotate_extents(frame.axes, half) + Position{swell, swell, swell},
            displacement + cross(turn, arm)};
  }

  [[nodiscard]] SweptBox of(const Part& part) const {
    if (part.kind == PartKind::Mesh) return of(bounds_in_shape(part));
    const geometry::Convex convex = geometry::Convex::of(part, frame);
    const double swell = margin + std::min(length(turn), 1.0) * (part.bounding_radius - part.radius);
    return {convex.frame.origin, convex.half_extents() + Position{swell, swell, swell},
            displacement + cross(turn, convex.frame.origin - frame.origin)};
  }
};

template <class IsNear, class Visit>
void for_each_part_below(const BoundsTree& tree, std::uint32_t index, const IsNear& is_near, const Visit& visit) {
  const BoundsTree::Node& node = tree.node(index);
  for (std::uint32_t slot = 0; slot < node.size; ++slot) {
    if (node.is_leaf) {
      visit(node.children[slot]);
    } else if (is_near(node.boxes.get(slot))) {
      for_each_part_below(tree, node.children[slot], is_near, visit);
    }
  }
}

/// Calls visit(index) for the parts of a shape, but for each group of them whose box fails is_near(box).
template <class IsNear, class Visit>
void for_each_near_part(const ShapeRecord& shape, const IsNear& is_near, const Visit& visit) {
  if (shape.part_tree == nullptr) {
    visit(std::uint32_t{0});
  } else {
    for_each_part_below(*shape.part_tree, shape.part_tree->root(), is_near, visit);
  }
}

/// Calls visit(index) for the parts of a shape that a box may reach.
template <class Visit>
void for_each_part_in(const ShapeRecord& shape, const SweptBox& box, const Visit& visit) {
  if (shape.part_tree != nullptr) {
    walk_in_order(*shape.part_tree, box.beam(), 1, visit);
  } else if (may_meet(shape, box)) {
    visit(std::uint32_t{0});
  }
}

}  // namespace scree::SCREE_ISA

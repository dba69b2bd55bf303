#pragma once

#include <cstdint>

#include "collision/broadphase/tree_walk.hpp"
#include "collision/geometry/convex.hpp"
#include "collision/geometry/mesh_tree.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree::SCREE_ISA {

/// Shows the boxes of a compound's mesh to a probe that is in the compound's frame.
template <class Probe>
struct ProbeInPart {
  const Probe& probe;
  const Part& part;

  [[nodiscard]] Lanes distances(const BoxBlock& boxes) const {
    const auto load = [](const auto& at) {
      return WideVec3{Lanes::load(at[0].data()), Lanes::load(at[1].data()), Lanes::load(at[2].data())};
    };
    const WideBasis basis = basis_of(broadcast(part.orientation));
    const WideVec3 half = (load(boxes.high) - load(boxes.low)) * Lanes(0.5F);
    const WideVec3 middle = broadcast(part.position) + rotate(basis, load(boxes.low) + half);
    const Lanes rounding = (part.bounding_radius + length(part.position)) * 1e-6F;
    const WideVec3 reach = rotate_extents(basis, half) + WideVec3{rounding, rounding, rounding};
    BoxBlock placed;
    for (const std::size_t axis : axes) {
      component(middle - reach, axis).store(placed.low[axis].data());
      component(middle + reach, axis).store(placed.high[axis].data());
    }
    return probe.distances(placed);
  }
};

/// Calls visit(a `geometry::Convex`, its number) for the triangles or convex parts of a shape that a probe may reach,
/// as in `walk_in_order`. The probe and the pieces are in the shape's frame. The number is that of the part, or of the
/// triangle in a lone mesh, or from `piece_in_compound`.
template <class Probe, class Visit>
void for_each_piece(const ShapeRecord& shape, const Probe& probe, const double& limit, const Visit& visit) {
  using geometry::Convex;
  if (shape.is_mesh()) {
    const MeshGeometry& mesh = *shape.parts[0].mesh;
    walk_in_order(MeshTree{mesh}, probe, limit,
                  [&](std::uint32_t triangle) { visit(Convex::of(mesh.corners(triangle)), triangle); });
  } else if (shape.part_tree != nullptr) {
    walk_in_order(*shape.part_tree, probe, limit, [&](std::uint32_t index) {
      const Part& part = shape.parts[index];
      if (part.kind != PartKind::Mesh) return visit(Convex::of(part), index);
      const geometry::Frame frame = geometry::frame_of(part);
      walk_in_order(part.mesh->tree, ProbeInPart<Probe>{probe, part}, limit, [&](std::uint32_t triangle) {
        const auto [a, b, c] = part.mesh->corners(triangle);
        visit(Convex::of({frame.place(a), frame.place(b), frame.place(c)}),
              piece_in_compound(index, *part.mesh, triangle));
      });
    });
  } else {
    visit(Convex::of(shape.parts[0]), std::uint32_t{0});
  }
}

}  // namespace scree::SCREE_ISA

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "collision/geometry/convex.hpp"
#include "collision/geometry/hull_view.hpp"

namespace scree::geometry {

/// Calls visit(corners, placed by `frame`) for the triangles of each face of a box or a hull that passes
/// is_wanted(normal, offset), in the part's own frame.
template <class IsWanted, class Visit>
void for_each_face_triangle(const Part& part, const Frame& frame, const IsWanted& is_wanted, const Visit& visit) {
  namespace hulls = baseline::hulls;
  hulls::BoxBlocks blocks;
  const hulls::HullView hull =
      part.kind == PartKind::Box ? hulls::view_of_box(part, cube_geometry(), blocks) : hulls::view_of_hull(part);
  for (std::size_t face = 0; face < hull.face_count(); ++face) {
    if (!is_wanted(widen(hull.normal(face)), double{hull.offset(face)})) continue;
    const std::span<const std::uint16_t> corners = hull.geometry.face_vertices[face];
    const auto corner = [&](std::size_t i) { return frame.place(widen(hull.vertex(corners[i]))); };
    for (std::size_t i = 2; i < corners.size(); ++i) visit(Triangle{corner(0), corner(i - 1), corner(i)});
  }
}

}  // namespace scree::geometry

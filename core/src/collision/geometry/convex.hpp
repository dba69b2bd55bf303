#pragma once

#include <array>
#include <cstddef>

#include "collision/geometry/frame.hpp"
#include "model/shapes/part.hpp"

namespace scree::geometry {

using Triangle = std::array<Vector, 3>;

/// A core inflated by a radius, with a pose: a part of a shape, a triangle, or a point. A plane's half space counts
/// too, but has no support function and may only be the first of a pair.
struct Convex {
  const Part* part = nullptr;  ///< null for a triangle
  Frame frame;
  Triangle corners{};  ///< of a triangle, from the frame's origin; its axes are not used
  double scale = 1;    ///< of the core, about the frame's origin
  double radius = 0;

  /// `shape` is the frame of the part's shape. The part must not be a mesh.
  static Convex of(const Part& part, const Frame& shape = {});
  static Convex of(const Triangle& corners);
  static Convex ball(const Vector& centre, double radius = 0);

  [[nodiscard]] bool is(PartKind kind) const { return part != nullptr && part->kind == kind; }
  /// A point of the core that is farthest along a direction, which may have any length but zero.
  [[nodiscard]] Vector support(const Vector& direction) const;
  /// Of an axis-aligned box about the frame's origin that holds the solid.
  [[nodiscard]] Vector half_extents() const;
  [[nodiscard]] Convex moved(const Vector& shift) const {
    Convex result = *this;
    result.frame.origin += shift;
    return result;
  }
  /// A part with at least `depth` taken off all round, but no more than half its inner radius.
  [[nodiscard]] Convex shrunk(double depth) const;
};

/// A part's own frame, within that of its shape.
inline Frame frame_of(const Part& part) { return Frame::at(widen(part.position), part.orientation); }

/// In the part's own frame.
Vector support_of(const Part& part, const Vector& direction);
std::size_t farthest_vertex(const HullGeometry& hull, const Vector& direction);

}  // namespace scree::geometry

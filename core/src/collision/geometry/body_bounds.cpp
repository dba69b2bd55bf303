#include "collision/geometry/body_bounds.hpp"

#include <algorithm>
#include <limits>

#include "collision/geometry/convex.hpp"
#include "model/shapes/mesh_geometry.hpp"

namespace scree::geometry {
namespace {

/// How far a part of a shape reaches along a unit direction, both in the shape's frame.
double reach_along(const Shape& shape, const Part& part, const Vector& direction) {
  const Frame frame = Frame::at(widen(part.position), part.orientation);
  const Vector local = unrotate(frame.axes, direction);
  const double origin = dot(frame.origin, direction);
  if (part.kind == PartKind::Plane) {
    // A normal along an axis is stored as a float quaternion, so it is only nearly so.
    return length(local - Vector{0, 1, 0}) < 1e-6 ? origin : std::numeric_limits<double>::infinity();
  }
  if (part.kind != PartKind::Mesh) return origin + dot(support_of(part, local), local) + part.radius;
  if (part.mesh->features != nullptr) {
    double farthest = -std::numeric_limits<double>::infinity();
    part.mesh->tree.for_each([&](const BoundsTree::Item& triangle) {
      for (const Vector& corner : part.mesh->corners(triangle.id)) farthest = std::max(farthest, dot(corner, local));
    });
    return origin + farthest;
  }
  const Vector low = widen(shape.core.low);
  const Vector high = widen(shape.core.high);
  const double of_shape = (dot(high + low, direction) + dot(high - low, abs(direction))) / 2;
  return std::min(of_shape, origin + dot(widen(part.half_extents), abs(local)));
}

}  // namespace

WorldBox bounds_of(const Shape& shape, const TargetPose& pose) {
  const Basis<double> turned = axes_of(pose.orientation);
  const auto reach = [&](const Vector& axis) {
    double farthest = -std::numeric_limits<double>::infinity();
    for (const Part& part : shape.parts)
      farthest = std::max(farthest, reach_along(shape, part, unrotate(turned, axis)));
    return farthest;
  };
  return {pose.position - Vector{reach({-1, 0, 0}), reach({0, -1, 0}), reach({0, 0, -1})},
          pose.position + Vector{reach({1, 0, 0}), reach({0, 1, 0}), reach({0, 0, 1})}};
}

}  // namespace scree::geometry

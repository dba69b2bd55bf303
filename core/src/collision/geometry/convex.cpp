#include "collision/geometry/convex.hpp"

#include <algorithm>
#include <cmath>

#include "collision/geometry/hull_view.hpp"
#include "model/shapes/custom_geometry.hpp"

namespace scree::geometry {
namespace {

constexpr Part point_part{};

/// The point of a circle about the y axis, at height y, that is farthest along a direction.
Vector on_rim(double radius, double y, const Vector& direction) {
  const double level = std::sqrt(direction.x * direction.x + direction.z * direction.z);
  return level > 0 ? Vector{direction.x * (radius / level), y, direction.z * (radius / level)} : Vector{radius, y, 0};
}

/// The user's function gets only unit directions. Where it fails, the solid's inscribed ball is used instead.
Vector custom_support(const Part& part, const Vector& direction) {
  const Vector scaled = normalized(direction);
  const Vector unit = std::abs(length_squared(scaled) - 1) < 0.5 ? scaled : Vector{1, 0, 0};
  return farthest_point(part, narrow(unit)).value_or(unit * double{part.inner_radius});
}

Vector curved_support(const Part& part, const Vector& half, const Vector& direction) {
  switch (part.curve) {
    case Curve::Cylinder:
      return on_rim(half.x, std::copysign(half.y, direction.y), direction);
    case Curve::Cone: {
      const Vector rim = on_rim(half.x, -half.y, direction);
      return half.y * direction.y > dot(rim, direction) ? Vector{0, half.y, 0} : rim;
    }
    case Curve::Ellipsoid:
      return scale(half, normalized(scale(half, direction)));
    default:
      return custom_support(part, direction);
  }
}

}  // namespace

std::size_t farthest_vertex(const HullGeometry& hull, const Vector& direction) {
  using namespace baseline;
  const WideVec3 wide = broadcast(narrow(direction));
  return hulls::find_maximum(hull.vertex_edges.size(),
                             [&](std::size_t block) { return dot(hulls::load(hull.vertices[block]), wide); })
      .index;
}

Vector support_of(const Part& part, const Vector& direction) {
  const Vector half = widen(part.half_extents);
  if (part.kind == PartKind::Hull)
    return widen(element(part.hull->vertices.data(), farthest_vertex(*part.hull, direction)));
  if (part.kind == PartKind::Curved) return curved_support(part, half, direction);
  // The core of a capsule or a sphere is a box with no width.
  return {std::copysign(half.x, direction.x), std::copysign(half.y, direction.y), std::copysign(half.z, direction.z)};
}

Convex Convex::of(const Part& part, const Frame& shape) {
  const Vector position = widen(part.position);
  const Frame frame = part.orientation == Quat{} ? Frame{shape.place(position), shape.axes}
                                                 : shape.place(Frame::at(position, part.orientation));
  return {.part = &part, .frame = frame, .radius = part.radius};
}

Convex Convex::of(const Triangle& corners) {
  const Vector centre = (corners[0] + corners[1] + corners[2]) * (1.0 / 3);
  return {.frame = {centre}, .corners = {corners[0] - centre, corners[1] - centre, corners[2] - centre}};
}

Convex Convex::ball(const Vector& centre, double radius) {
  return {.part = &point_part, .frame = {centre}, .radius = radius};
}

SCREE_KERNEL Vector Convex::support(const Vector& direction) const {
  if (is(PartKind::Sphere)) return frame.origin;
  if (part != nullptr) return frame.place(support_of(*part, unrotate(frame.axes, direction)) * scale);
  const std::array<double, 3> heights{dot(corners[0], direction), dot(corners[1], direction),
                                      dot(corners[2], direction)};
  return frame.origin + corners[heights[2] > std::max(heights[0], heights[1]) ? 2 : heights[1] > heights[0] ? 1 : 0];
}

Vector Convex::half_extents() const {
  if (part == nullptr) {
    const auto widest = [&](std::size_t axis) {
      return std::max({std::abs(component(corners[0], axis)), std::abs(component(corners[1], axis)),
                       std::abs(component(corners[2], axis))});
    };
    return {widest(0), widest(1), widest(2)};
  }
  const Vector box = rotate_extents(frame.axes, widen(part->half_extents));
  const auto bounded = [&](double half) { return std::min<double>(half, part->bounding_radius) * scale + radius; };
  return {bounded(box.x), bounded(box.y), bounded(box.z)};
}

Convex Convex::shrunk(double depth) const {
  Convex result = *this;
  depth = std::min<double>(depth, part->inner_radius / 2);
  if (radius > 0) {
    result.radius -= depth;
  } else {
    result.scale *= 1 - depth / part->inner_radius;
  }
  return result;
}

}  // namespace scree::geometry

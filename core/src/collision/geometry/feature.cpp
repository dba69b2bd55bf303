#include "collision/geometry/feature.hpp"

#include <algorithm>
#include <cmath>

#include "collision/geometry/hull_view.hpp"

namespace scree::geometry {
namespace {

/// A face that leans further than this cosine is too foreshortened to clip against, and gives only its highest edge.
constexpr double least_facing = 0.5;
constexpr double root_half = 0.70710678118654752;
constexpr std::array<std::array<double, 2>, 8> octagon{{{1, 0},
                                                        {root_half, root_half},
                                                        {0, 1},
                                                        {-root_half, root_half},
                                                        {-1, 0},
                                                        {-root_half, -root_half},
                                                        {0, -1},
                                                        {root_half, -root_half}}};

void add_triangle_feature(const Triangle& corners, const Vector& direction, Feature& feature) {
  const Vector normal = normalized(cross(corners[1] - corners[0], corners[2] - corners[0]));
  const double facing = dot(normal, direction);
  feature.normal = facing < 0 ? -normal : normal;
  if (std::abs(facing) >= least_facing) {
    for (const Vector& corner : corners) feature.add(corner);
    return;
  }
  const Vector* const lowest =
      &*std::ranges::min_element(corners, {}, [&](const Vector& p) { return dot(p, direction); });
  for (const Vector& corner : corners) {
    if (&corner != lowest) feature.add(corner);
  }
}

void add_box_face(const Vector& half, const Vector& direction, Feature& feature) {
  const Vector lean = abs(direction);
  const std::size_t axis = lean.x >= std::max(lean.y, lean.z) ? 0 : lean.y >= lean.z ? 1 : 2;
  component(feature.normal, axis) = std::copysign(1.0, component(direction, axis));
  for (const auto& [u, v] : {std::array{1.0, 1.0}, {-1.0, 1.0}, {-1.0, -1.0}, {1.0, -1.0}}) {
    Vector signs = feature.normal;
    component(signs, (axis + 1) % 3) = u;
    component(signs, (axis + 2) % 3) = v;
    feature.add(scale(signs, half));
  }
}

void add_hull_feature(const Part& part, const Vector& direction, Feature& feature) {
  const baseline::hulls::HullView hull = baseline::hulls::view_of_hull(part);
  const std::size_t top = farthest_vertex(hull.geometry, direction);
  const std::size_t edge = hull.flattest_edge(top, narrow(direction));
  const auto [facing, face] = hull.flatter_face(edge, narrow(direction));
  if (facing < least_facing) {
    feature.add(widen(hull.vertex(hull.geometry.edges[edge].tail)));
    return feature.add(widen(hull.vertex(hull.geometry.edges[edge].head)));
  }
  const std::span<const std::uint16_t> corners = hull.geometry.face_vertices[face];
  const auto first = static_cast<std::size_t>(std::ranges::find(corners, top) - corners.begin());
  const std::size_t count = std::min(corners.size(), Feature::most_points);
  for (std::size_t i = 0; i < count; ++i)
    feature.add(widen(hull.vertex(corners[(first + i * corners.size() / count) % corners.size()])));
  feature.normal = widen(hull.normal(face));
}

/// An octagon stands in for the flat end. It has a corner at the highest point of the rim, so a tipping body pivots
/// there.
void add_turned_feature(const Part& part, const Vector& direction, Feature& feature) {
  const double radius = part.half_extents.x;
  const double half = part.half_extents.y;
  const double level = std::sqrt(direction.x * direction.x + direction.z * direction.z);
  const Vector out = level > 0 ? Vector{direction.x / level, 0, direction.z / level} : Vector{1, 0, 0};
  const bool is_cone = part.curve == Curve::Cone;
  const double side_facing =
      is_cone ? (2 * half * level + radius * direction.y) / std::sqrt(radius * radius + 4 * half * half) : level;
  const double end_facing = is_cone ? -direction.y : std::abs(direction.y);
  if (side_facing > end_facing || end_facing < least_facing) {
    feature.add(out * radius - Vector{0, half, 0});
    return feature.add(out * (is_cone ? 0 : radius) + Vector{0, half, 0});
  }
  // On a level end, rounding would spin the octagon from step to step.
  const Vector first = level > 1e-5 ? out : Vector{1, 0, 0};
  feature.normal = {0, std::copysign(1.0, direction.y), 0};
  for (const auto& [u, v] : octagon)
    feature.add((first * u + cross(feature.normal, first) * v) * radius + feature.normal * half);
}

/// Sets a polygon's normal, and tells whether all its corners lie in one plane.
bool fit_plane(Feature& feature, double tolerance) {
  const std::span<const Vector> points = feature.corners();
  Vector area;
  for (std::size_t i = 2; i < points.size(); ++i) area += cross(points[i - 1] - points[0], points[i] - points[0]);
  if (!(length(area) > tolerance * tolerance)) return false;
  feature.normal = normalized(area);
  return std::ranges::all_of(
      points, [&](const Vector& p) { return std::abs(dot(p - points[0], feature.normal)) <= tolerance; });
}

/// Tilts the direction round a narrow cone. On a curved surface the support point hardly moves, while on a flat one it
/// jumps from corner to corner.
void add_sampled_feature(const Part& part, const Vector& direction, Feature& feature) {
  const Basis<double> axes = axes_about(direction);
  const double size = part.bounding_radius;
  for (const double tilt : {0.02, 0.004}) {
    const auto is_apart = [&](const Vector& a, const Vector& b) { return length(a - b) > 4 * tilt * size; };
    feature.count = 0;
    for (const auto& [u, v] : octagon) {
      const Vector point = support_of(part, rotate(axes, {u * tilt, v * tilt, 1}));
      if (feature.count == 0 ||
          (is_apart(point, feature.points[feature.count - 1]) && is_apart(point, feature.points[0])))
        feature.add(point);
    }
    if (feature.count == 2) {
      // Tilting along the segment alone finds the ends of the line on which a roller lies.
      const Vector span = feature.points[1] - feature.points[0];
      const Vector along = (span - direction * dot(span, direction)) * (tilt / length(span));
      feature.points[0] = support_of(part, direction - along);
      feature.points[1] = support_of(part, direction + along);
      return;
    }
    if (feature.is_polygon() && fit_plane(feature, size / 5000) && dot(feature.normal, direction) > least_facing)
      return;
  }
  feature.count = 0;
  feature.add(support_of(part, direction));
}

void add_part_feature(const Part& part, const Vector& direction, Feature& feature) {
  if (part.kind == PartKind::Box) return add_box_face(widen(part.half_extents), direction, feature);
  if (part.kind == PartKind::Hull) return add_hull_feature(part, direction, feature);
  if (part.kind == PartKind::Capsule) {
    feature.add(-widen(part.half_extents));
    return feature.add(widen(part.half_extents));
  }
  if (part.kind == PartKind::Sphere || part.curve == Curve::Ellipsoid) return feature.add(support_of(part, direction));
  if (part.curve == Curve::Custom) return add_sampled_feature(part, direction, feature);
  add_turned_feature(part, direction, feature);
}

}  // namespace

Feature feature_of(const Convex& convex, const Vector& direction) {
  Feature feature;
  const Frame& frame = convex.frame;
  if (convex.part == nullptr) {
    add_triangle_feature(convex.corners, direction, feature);
    for (Vector& point : std::span(feature.points.data(), feature.count)) point += frame.origin;
  } else if (!convex.is(PartKind::Plane)) {
    add_part_feature(*convex.part, unrotate(frame.axes, direction), feature);
    for (Vector& point : std::span(feature.points.data(), feature.count)) point = frame.place(point * convex.scale);
    feature.normal = rotate(frame.axes, feature.normal);
  }
  return feature;
}

}  // namespace scree::geometry

#include "collision/geometry/gentle_curve.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace scree::geometry {
namespace {

/// A curved surface near one of its points, to second order.
struct Tangent {
  Vector normal;
  double offset = 0;  ///< of the tangent plane from the origin
  Vector bending;     ///< the diagonal of the matrix that gives the second fundamental form

  [[nodiscard]] double height_of(const Vector& point) const { return dot(point, normal) - offset; }
  /// For two directions in the plane. With the same unit vector twice, it is the curvature along that.
  [[nodiscard]] double curvature(const Vector& u, const Vector& v) const { return dot(scale(bending, u), v); }
};

bool has_rims(const Part& part) { return part.kind == PartKind::Curved && part.curve != Curve::Ellipsoid; }

/// Newton's method takes the point to the surface.
Tangent ellipsoid_tangent(const Vector& radii, Vector point) {
  const Vector weights{1 / (radii.x * radii.x), 1 / (radii.y * radii.y), 1 / (radii.z * radii.z)};
  for (int round = 0; round < 2; ++round) {
    const Vector gradient = scale(weights, point);
    const double level = std::sqrt(dot(gradient, point));
    point -= gradient * ((level - 1) * level / length_squared(gradient));
  }
  const Vector normal = normalized(scale(weights, point));
  const double offset = length(scale(radii, normal));
  return {normal, offset, weights * offset};
}

/// Of a cylinder's or a cone's side.
Tangent side_tangent(const Part& part, const Vector& point) {
  const Vector half = widen(part.half_extents);
  const double taper = part.curve == Curve::Cone ? half.x / (2 * half.y) : 0;
  const double cosine = 1 / std::sqrt(1 + taper * taper);
  const double level = std::sqrt(point.x * point.x + point.z * point.z);
  const Vector normal = Vector{point.x / level, taper, point.z / level} * cosine;
  const double offset = (half.x - taper * half.y) * cosine;
  const double radius = level - (dot(point, normal) - offset) * cosine;
  return {normal, offset, Vector{1, -taper * taper, 1} * (cosine / std::abs(radius))};
}

/// The tangent beneath a point. On an axis or at a centre it is NaN, which fails every test for flatness.
Tangent tangent_beneath(const Part& part, const Vector& point) {
  if (has_rims(part)) return side_tangent(part, point);
  if (part.kind == PartKind::Curved) return ellipsoid_tangent(widen(part.half_extents), point);
  const double half = part.half_extents.y;
  const Vector core{0, std::clamp(point.y, -half, half), 0};
  const Vector normal = normalized(point - core);
  const double curvature = 1 / double{part.radius};
  return {normal, dot(core, normal) + part.radius, {curvature, std::abs(point.y) < half ? 0 : curvature, curvature}};
}

/// The part of a segment or polygon where dot(point, outward) <= limit.
Feature cut_feature(const Feature& side, const Vector& outward, double limit) {
  Feature kept;
  kept.normal = side.normal;
  const auto keep = [&](const Vector& point) {
    if (kept.count < Feature::most_points) kept.add(point);
  };
  for (std::size_t i = 0; i < side.count; ++i) {
    const Vector& tail = side.points[i];
    const Vector& head = side.points[(i + 1) % side.count];
    const double from = dot(tail, outward) - limit;
    const double to = dot(head, outward) - limit;
    if (from <= 0) keep(tail);
    if ((from <= 0) != (to <= 0) && (side.is_polygon() || i == 0)) keep(tail + (head - tail) * (from / (from - to)));
  }
  return kept;
}

Vector middle_of(const Feature& side) {
  Vector sum;
  for (const Vector& corner : side.corners()) sum += corner;
  return sum * (1 / static_cast<double>(side.count));
}

/// The chord of a polygon that, seen along `up`, runs through a point in a direction. `reach` bounds its length.
Feature chord_of(const Feature& face, const Vector& up, const Vector& through, const Vector& direction, double reach,
                 double widening) {
  const Vector middle = middle_of(face);
  Feature chord;
  for (const double end : {-reach, reach}) {
    const Vector point = through + direction * (dot(middle - through, direction) + end);
    chord.add(point - up * (dot(point - middle, face.normal) / dot(up, face.normal)));
  }
  for (std::size_t i = 0; i < face.count; ++i) {
    const Vector& tail = face.points[i];
    const Vector across = cross(face.points[(i + 1) % face.count] - tail, up);
    const Vector outward = dot(across, middle - tail) > 0 ? -across : across;
    chord = cut_feature(chord, outward, dot(tail, outward) + widening * length(outward));
  }
  return chord;
}

/// One of the two independent ways in which a side can rock.
struct RockingMode {
  Vector direction;  ///< in which the contact point travels
  double curvature = 0;
  double fall = 0;
};

/// The modes are the eigenvectors of M K, for the corners' second moment M and the surface's curvature K. The one with
/// the greater fall comes first.
std::array<RockingMode, 2> rocking_modes(const Feature& side, const Tangent& surface) {
  const Basis<double> axes = axes_about(surface.normal);
  const Vector middle = middle_of(side);
  const auto product = [&](const Vector& v) {
    Vector sum;
    for (const Vector& corner : side.corners()) {
      const Vector arm = corner - middle - axes.z * dot(corner - middle, axes.z);
      sum += arm * surface.curvature(arm, v);
    }
    return sum * (1 / static_cast<double>(side.count));
  };
  const Vector x = product(axes.x);
  const Vector y = product(axes.y);
  const double mean = (dot(x, axes.x) + dot(y, axes.y)) / 2;
  const double spread = std::sqrt(std::max(mean * mean - dot(cross(x, y), axes.z), 0.0));
  const auto mode = [&](double value, double other_value, const Vector& if_equal) {
    const Vector first = x - axes.x * other_value;
    const Vector second = y - axes.y * other_value;
    const Vector longer = length_squared(first) > length_squared(second) ? first : second;
    const Vector direction = spread > 1e-6 * mean && mean > 0 ? normalized(longer) : if_equal;
    return RockingMode{direction, surface.curvature(direction, direction), value / 2};
  };
  return {mode(mean + spread, mean - spread, axes.x), mode(mean - spread, mean + spread, axes.y)};
}

/// A block of half width w whose centre is h above a surface of radius R rocks with ω² = 3 g (R − h) / (w² + 4 h²), or
/// topples if h > R. The fall is w² / 2R.
bool is_flat_for(const RockingMode& mode, double height, const Flatness& flatness) {
  constexpr double most_phase = 2;  // ω dt, beyond which a force that is found once a step is unstable
  const double stability = 1 - height * mode.curvature;
  const bool is_too_fast =
      3 * flatness.pull * stability > most_phase * most_phase * (2 * mode.fall + 4 * height * height * mode.curvature);
  return stability > 0 && mode.fall <= (is_too_fast ? flatness.most_fall : flatness.small_fall);
}

/// The middle of a level side. As the side lifts, this moves smoothly to its lowest edge or corner.
Vector middle_of_lowest(const Feature& side, const Vector& up, double band) {
  double lowest = endless;
  for (const Vector& corner : side.corners()) lowest = std::min(lowest, dot(corner, up));
  Vector sum;
  double total = 0;
  for (const Vector& corner : side.corners()) {
    const double weight = std::max(band - (dot(corner, up) - lowest), 0.0);
    sum += corner * weight;
    total += weight;
  }
  return sum * (1 / total);
}

/// The part of the body's lowest side over which the ground is flat: all of it, a chord through the nearest point if
/// the body can still rock one way, or nothing.
Feature flat_part(const Part& ground, const Convex& body, const NearestPoint& nearest, const Flatness& flatness) {
  const Tangent surface = tangent_beneath(ground, body.frame.origin);
  if (!(length_squared(surface.normal) > 0)) return {};
  Feature side = feature_of(body, -surface.normal);
  if (has_rims(ground)) {
    for (const double end : {-1.0, 1.0}) side = cut_feature(side, {0, end, 0}, ground.half_extents.y);
  }
  if (side.count < 2) return {};

  const double height = dot(body.frame.origin - middle_of(side), surface.normal) + body.radius;
  const auto [major, minor] = rocking_modes(side, surface);
  const bool is_major_flat = is_flat_for(major, height, flatness);
  const bool is_minor_flat = side.is_polygon() ? is_flat_for(minor, height, flatness) : is_major_flat;
  if (is_major_flat && is_minor_flat) return side;
  if (is_major_flat == is_minor_flat || !nearest.is_alone) return {};
  return chord_of(side, surface.normal, nearest.on_ground + nearest.normal * nearest.separation,
                  (is_major_flat ? major : minor).direction, 2 * body.part->bounding_radius, flatness.slop / 4);
}

}  // namespace

bool rest_on_gentle_curve(const Part& ground, const Convex& body, const NearestPoint& nearest, const Flatness& flatness,
                          ManifoldPoints& manifold) {
  // A contact on a rim or on a flat end has another normal than the curved side.
  constexpr double least_agreement = 0.999;
  if (has_rims(ground) && !(dot(side_tangent(ground, nearest.on_ground).normal, nearest.normal) > least_agreement))
    return false;
  Feature side = flat_part(ground, body, nearest, flatness);
  if (side.count < 2) return false;
  // Ties in the choice of four corners go by their order, which must not change as the body leans.
  const Vector skew = rotate(body.frame.axes, {1, 0.61, 0.37});
  const std::span<Vector> corners(side.points.data(), side.count);
  const auto first = std::ranges::max_element(corners, {}, [&](const Vector& p) { return dot(p, skew); });
  std::rotate(corners.begin(), first, corners.end());

  const Vector up = tangent_beneath(ground, middle_of(side)).normal;
  const Tangent plane = tangent_beneath(ground, middle_of_lowest(side, up, 4 * flatness.most_fall));
  manifold.start(axes_about(plane.normal), flatness.slop);
  double least = endless;
  for (const Vector& corner : side.corners()) {
    // The curvature may grow towards a corner, as it does near the edge of a thin ellipsoid.
    const double height = plane.height_of(corner);
    const Vector foot = corner - plane.normal * height;
    if (!(tangent_beneath(ground, foot).height_of(foot) <= 4 * flatness.most_fall)) return false;
    manifold.add(corner - body.frame.origin, height - body.radius);
    least = std::min(least, height - body.radius);
  }
  // If the kernel's point is deeper by more than its rounding error, it is on another side of the body.
  return least <= nearest.separation + flatness.slop + 0x1p-20 * length(body.frame.origin);
}

}  // namespace scree::geometry

// Where a ray first meets one part or one triangle.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "collision/geometry/hull_view.hpp"
#include "collision/geometry/separation.hpp"

namespace scree::SCREE_ISA::rays {

using geometry::endless;
using geometry::Vector;
using geometry::widen;

struct Line {
  Vector origin;
  Vector direction;  ///< unit

  [[nodiscard]] Vector at(double distance) const { return origin + direction * distance; }
};

/// A miss is at an infinite distance. A ray that starts inside enters at 0, with any normal or none.
struct Entry {
  double distance = endless;
  Vector normal;  ///< of any length
};

/// The least t ≥ 0 at which a t² + 2 b t + c ≤ 0, in the form that does not cancel.
inline double first_root(double a, double b, double c) {
  if (c <= 0) return 0;
  const double discriminant = b * b - a * c;
  if (discriminant < 0) return endless;
  const double divisor = std::sqrt(discriminant) - b;
  return divisor > 0 ? c / divisor : endless;
}

inline Entry enter_ball(const Vector& from, const Vector& direction, double radius) {
  const double distance = first_root(1, dot(from, direction), length_squared(from) - radius * radius);
  return distance < endless ? Entry{distance, from + direction * distance} : Entry{};
}

inline Entry enter_ellipsoid(const Line& line, const Vector& radii) {
  const Vector squeeze = reciprocal(radii);
  const Vector from = scale(line.origin, squeeze);
  const Vector along = scale(line.direction, squeeze);
  const double distance = first_root(length_squared(along), dot(from, along), length_squared(from) - 1);
  return distance < endless ? Entry{distance, scale(from + along * distance, squeeze)} : Entry{};
}

inline Entry enter_plane(const Line& line) {
  if (line.origin.y <= 0) return {0};
  return line.direction.y < 0 ? Entry{-line.origin.y / line.direction.y, {0, 1, 0}} : Entry{};
}

/// The stretch of a line that is within `half` of the origin along one axis.
struct Slab {
  Slab(double from, double along, double half) {
    if (along == 0) {
      if (std::abs(from) > half) leave = -endless;
      return;
    }
    const double rate = 1 / along;
    const double face = std::copysign(half, along);
    enter = (-face - from) * rate;
    leave = (face - from) * rate;
  }

  double enter = -endless;
  double leave = endless;
};

inline Entry enter_box(const Line& line, const Vector& half) {
  const Slab x(line.origin.x, line.direction.x, half.x);
  const Slab y(line.origin.y, line.direction.y, half.y);
  const Slab z(line.origin.z, line.direction.z, half.z);
  const double enter = std::max(std::max(x.enter, y.enter), std::max(z.enter, 0.0));
  if (enter > std::min(std::min(x.leave, y.leave), z.leave)) return {};
  const std::size_t axis = enter == x.enter ? 0 : enter == y.enter ? 1 : 2;
  Entry entry{enter};
  component(entry.normal, axis) = -component(line.direction, axis);
  return entry;
}

/// The infinite surface about y whose radius is `radius` + `flare` × y.
inline Entry enter_side(const Line& line, double radius, double flare) {
  const auto& [from, along] = line;
  const double here = radius + flare * from.y;
  const double growth = flare * along.y;
  const double distance =
      first_root(along.x * along.x + along.z * along.z - growth * growth,
                 from.x * along.x + from.z * along.z - here * growth, from.x * from.x + from.z * from.z - here * here);
  if (distance == endless) return {};
  const Vector point = line.at(distance);
  return {distance, {point.x, -flare * (here + growth * distance), point.z}};
}

inline Entry enter_capsule(const Line& line, double radius, double half_height) {
  const Entry side = enter_side(line, radius, 0);
  if (side.distance == endless) return {};
  const double height = line.at(side.distance).y;
  if (std::abs(height) <= half_height) return side;
  return enter_ball(line.origin - Vector{0, std::copysign(half_height, height), 0}, line.direction, radius);
}

/// A cylinder or a cone: that surface between two end caps.
inline Entry enter_turned(const Line& line, double radius, double flare, double half_height) {
  const Slab levels(line.origin.y, line.direction.y, half_height);
  const double start = std::max(levels.enter, 0.0);
  if (start > levels.leave) return {};
  const Entry side = enter_side({line.at(start), line.direction}, radius, flare);
  if (start + side.distance > levels.leave) return {};
  const bool by_end = side.distance == 0 || side.normal == Vector{};
  return {start + side.distance, by_end ? Vector{0, -line.direction.y, 0} : side.normal};
}

/// Clips the line by eight faces at a time (Cyrus and Beck, 1978).
inline Entry enter_hull(const Line& line, const HullGeometry& hull) {
  constexpr float never = std::numeric_limits<float>::infinity();
  const WideVec3 from = broadcast(geometry::narrow(line.origin));
  const WideVec3 along = broadcast(geometry::narrow(line.direction));
  Lanes enter = 0.0F;
  Lanes leave = never;
  Lanes entry_block = 0.0F;
  for (std::size_t block = 0; block < hull.face_offsets.size(); ++block) {
    const WideVec3 normal = hulls::load(hull.face_normals[block]);
    const Lanes depth = Lanes::load(hull.face_offsets[block].data()) - dot(normal, from);
    const Lanes rate = dot(normal, along);
    if (any((depth < 0.0F) & (rate >= 0.0F))) return {};
    const Lanes crossing = depth / rate;
    const Mask is_later = (rate < 0.0F) & (crossing > enter);
    enter = select(is_later, crossing, enter);
    entry_block = select(is_later, static_cast<float>(block), entry_block);
    leave = select(rate > 0.0F, min(crossing, leave), leave);
  }
  float latest = 0;
  for (const float distance : enter.values()) latest = std::max(latest, distance);
  if (any(leave < latest)) return {};
  const auto lane = static_cast<std::size_t>(std::countr_zero(bits(enter >= latest)));
  const std::size_t face = static_cast<std::size_t>(entry_block[lane]) * block_size + lane;
  return {latest, widen(element(hull.face_normals.data(), face))};
}

inline Entry enter_custom(const Line& line, const Part& part, double tolerance) {
  const geometry::Convex solid{.part = &part};
  const std::optional<geometry::Arrival> arrival =
      geometry::cast(solid, geometry::Convex::ball(line.origin), line.direction, endless, tolerance);
  return arrival ? Entry{arrival->time, arrival->at.normal} : Entry{};
}

inline Entry enter_nearby(const Line& line, const Part& part, double tolerance) {
  const Vector half = widen(part.half_extents);
  if (part.kind == PartKind::Box) return enter_box(line, half);
  if (part.kind == PartKind::Hull) return enter_hull(line, *part.hull);
  if (part.kind == PartKind::Capsule) return enter_capsule(line, part.radius, half.y);
  if (part.kind == PartKind::Sphere) return enter_ball(line.origin, line.direction, part.radius);
  if (part.kind == PartKind::Plane) return enter_plane(line);
  if (part.curve == Curve::Cylinder) return enter_turned(line, half.x, 0, half.y);
  if (part.curve == Curve::Cone) return enter_turned(line, half.x / 2, -half.x / (2 * half.y), half.y);
  if (part.curve == Curve::Ellipsoid) return enter_ellipsoid(line, half);
  return enter_custom(line, part, tolerance);
}

/// The line is in the part's own frame. It skips to just short of the part, so a distant origin costs no precision.
inline Entry enter_part(const Line& line, const Part& part, double tolerance) {
  const double skipped = std::max(0.0, -dot(line.origin, line.direction) - 1.25 * part.bounding_radius - 2 * tolerance);
  const Entry entry = enter_nearby({line.at(skipped), line.direction}, part, tolerance);
  return {skipped + entry.distance, entry.normal};
}

/// `view` has the ray along its z. Corners are projected one by one, and a rounded difference of two products never
/// has the wrong sign, so neighbours agree about their edges and no ray slips through (Woop, Benthin and Wald, 2013).
inline Entry enter_triangle(const geometry::Frame& view, const geometry::Triangle& corners) {
  const Vector a = view.local(corners[0]);
  const Vector b = view.local(corners[1]);
  const Vector c = view.local(corners[2]);
  const Vector weights{b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x};
  const auto straddle = [](double p, double q, double r) {
    return std::min({p, q, r}) <= 0 && std::max({p, q, r}) >= 0;
  };
  if (std::min({weights.x, weights.y, weights.z}) < 0 && std::max({weights.x, weights.y, weights.z}) > 0) return {};
  // Seen edge on, a triangle has weights of about zero wherever the ray passes.
  const double total = weights.x + weights.y + weights.z;
  if (total == 0 || !straddle(a.x, b.x, c.x) || !straddle(a.y, b.y, c.y)) return {};
  const double distance = dot(weights, Vector{a.z, b.z, c.z}) / total;
  if (distance < 0) return {};
  const Vector normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
  return {std::abs(distance), dot(normal, view.axes.z) > 0 ? -normal : normal};
}

}  // namespace scree::SCREE_ISA::rays

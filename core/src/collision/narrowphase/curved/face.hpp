// The straight and flat pieces of a solid's surface, one in each lane.
#pragma once

#include <array>

#include "collision/narrowphase/primitives/common.hpp"

namespace scree::SCREE_ISA::curved {

using primitives::tiny;

inline Mask uniform(bool value) { return Lanes(value ? 1.0F : 0.0F) > 0.0F; }

/// The points origin + t · direction, for t in [from, to]. It is empty if from > to.
struct Line {
  WideVec3 origin;
  WideVec3 direction;  ///< unit
  Lanes from;
  Lanes to;

  [[nodiscard]] WideVec3 at(const Lanes& t) const { return origin + direction * t; }
  [[nodiscard]] Lanes clamped(const Lanes& t) const { return clamp(t, from, to); }
  [[nodiscard]] Mask exists() const { return from <= to; }

  /// Keeps the part where value + t · rate <= 0.
  void keep_below_zero(const Lanes& value, const Lanes& rate) {
    const Lanes crossing = -value / times_sign(max(abs(rate), 1e-9F), rate);
    const Mask falls = times_sign(1.0F, rate) < 0.0F;
    from = select(falls, max(from, crossing), from);
    to = select(falls, to, min(to, crossing));
  }
};

/// A face that leans from the normal by more than this cosine (15°) can touch only along its lowest line.
constexpr float least_facing = 0.966F;

/// A disc, or the four sides of a convex polygon that matter to a pair.
struct Face {
  WideVec3 normal;
  WideVec3 centre;  ///< of a disc; for a polygon, any point of its plane
  Mask is_known;    ///< false where a solid has no face, or more than four of its sides matter
  bool is_disc = true;
  Lanes radius;
  std::array<Line, 4> sides;  ///< anticlockwise, seen from outside

  /// Whether it can carry contact points whose normal, out of the solid, is `up`.
  [[nodiscard]] Mask looks(const WideVec3& up) const { return is_known & (dot(normal, up) > least_facing); }

  /// How far along `up` a point is from the plane.
  [[nodiscard]] Lanes height_of(const WideVec3& point, const WideVec3& up) const {
    return dot(point - centre, normal) / max(dot(up, normal), 0.5F);
  }

  /// The part of a line that lies over the face, seen along `up`, with the face widened all round.
  [[nodiscard]] Line clip(Line line, const WideVec3& up, const Lanes& widening) const {
    if (!is_disc) {
      for (const Line& side : sides) {
        const WideVec3 outward = cross(side.direction, up);
        line.keep_below_zero(dot(outward, line.origin - side.origin) - widening, dot(outward, line.direction));
      }
      return line;
    }
    const WideVec3 start = line.origin - centre - up * height_of(line.origin, up);
    const WideVec3 rate = line.direction - up * (dot(line.direction, normal) / max(dot(up, normal), 0.5F));
    const Lanes per_rate = 1.0F / max(length_squared(rate), 1e-12F);
    const Lanes middle = -dot(start, rate) * per_rate;
    const Lanes room = (radius + widening) * abs(radius + widening) - length_squared(start + rate * middle);
    const Lanes half = select(room >= 0.0F, sqrt(max(room, 0.0F) * per_rate), -no_point);
    line.from = max(line.from, middle - half);
    line.to = min(line.to, middle + half);
    return line;
  }

  [[nodiscard]] Mask covers(const WideVec3& point, const WideVec3& up, const Lanes& widening) const {
    if (is_disc) return length(point - centre - up * height_of(point, up)) <= radius + widening;
    Lanes beyond = -no_point;
    for (const Line& side : sides) beyond = max(beyond, dot(cross(side.direction, up), point - side.origin));
    return beyond <= widening;
  }
};

}  // namespace scree::SCREE_ISA::curved

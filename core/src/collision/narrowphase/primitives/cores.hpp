// What a sphere or capsule needs to know about the core of a box or a capsule that it meets.
#pragma once

#include "collision/narrowphase/primitives/common.hpp"

namespace scree::SCREE_ISA::primitives {

/// The points centre + t · direction, for |t| <= half_length.
struct Segment {
  WideVec3 centre;
  WideVec3 direction;  ///< unit
  Lanes half_length;

  [[nodiscard]] WideVec3 at(const Lanes& t) const { return centre + direction * t; }
  [[nodiscard]] Lanes clamped(const Lanes& t) const { return clamp(t, -half_length, half_length); }
};

struct BoxCore {
  static constexpr bool has_faces = true;
  WideVec3 half_extents;

  /// From the nearest point of the core to `point`.
  [[nodiscard]] WideVec3 offset_to(const WideVec3& point) const {
    const auto beyond = [](const Lanes& value, const Lanes& half) { return value - clamp(value, -half, half); };
    return {beyond(point.x, half_extents.x), beyond(point.y, half_extents.y), beyond(point.z, half_extents.z)};
  }

  /// The t at which a segment is nearest.
  ///
  /// Half the squared distance has the slope direction · offset_to(at(t)). That never falls, and bends only where the
  /// segment crosses the plane of a face. So its zero lies on the straight piece between two such crossings.
  [[nodiscard]] Lanes nearest_on(const Segment& segment) const {
    const auto slope = [&](const Lanes& t) { return dot(segment.direction, offset_to(segment.at(t))); };
    Lanes low = -segment.half_length;
    Lanes high = segment.half_length;
    const auto narrow = [&](const Lanes& crossing) {
      const Lanes t = segment.clamped(crossing);
      const Mask rising = slope(t) > 0.0F;
      low = select(rising, low, max(low, t));
      high = select(rising, min(high, t), high);
    };
    const auto narrow_by_faces = [&](const Lanes& centre, const Lanes& direction, const Lanes& half) {
      const Lanes rate = reciprocal(direction);
      narrow((half - centre) * rate);
      narrow((-half - centre) * rate);
    };
    narrow_by_faces(segment.centre.x, segment.direction.x, half_extents.x);
    narrow_by_faces(segment.centre.y, segment.direction.y, half_extents.y);
    narrow_by_faces(segment.centre.z, segment.direction.z, half_extents.z);
    const Lanes fall = -slope(low);
    return low + (high - low) * clamp(fall / max(fall + slope(high), tiny), 0.0F, 1.0F);
  }
};

/// A capsule's core, along y.
struct SegmentCore {
  static constexpr bool has_faces = false;
  WideVec3 half_extents;

  [[nodiscard]] WideVec3 offset_to(const WideVec3& point) const {
    return {point.x, point.y - clamp(point.y, -half_extents.y, half_extents.y), point.z};
  }

  /// Finds the segment's nearest point to the y axis, then the core's nearest to that, then the segment's nearest to
  /// that. The squared sine is a sum here and not 1 - cos², so it stays accurate when the two are nearly parallel.
  [[nodiscard]] Lanes nearest_on(const Segment& segment) const {
    const WideVec3& c = segment.centre;
    const WideVec3& d = segment.direction;
    const Lanes to_axis = segment.clamped(-(c.x * d.x + c.z * d.z) / max(d.x * d.x + d.z * d.z, tiny));
    const Lanes y = clamp(c.y + d.y * to_axis, -half_extents.y, half_extents.y);
    return segment.clamped(y * d.y - dot(c, d));
  }
};

}  // namespace scree::SCREE_ISA::primitives

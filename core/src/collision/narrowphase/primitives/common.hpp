// The small pieces that the kernels for primitives share.
#pragma once

#include "collision/narrowphase/manifold_lanes.hpp"

namespace scree::SCREE_ISA::primitives {

/// Stands in for zero as a divisor. Its square is still a normal float.
constexpr float tiny = 1e-18F;

struct Sizes {
  WideVec3 half_extents;
  Lanes radius;
};

inline Sizes sizes_of(const PerLane<const Part*>& parts) {
  static_assert(offsetof(Part, radius) == offsetof(Part, half_extents) + sizeof(Vec3));
  const Quad quad = gather([&](std::size_t lane) { return &parts[lane]->half_extents; });
  return {xyz(quad), quad[3]};
}

/// Large and finite where `value` is zero.
inline Lanes reciprocal(const Lanes& value) { return 1.0F / times_sign(max(abs(value), tiny), value); }

inline Lanes largest(const WideVec3& v) { return max(max(v.x, v.y), v.z); }

/// Each entry of `v`, negated where that of `signs` is negative.
inline WideVec3 times_signs(const WideVec3& v, const WideVec3& signs) {
  return {times_sign(v.x, signs.x), times_sign(v.y, signs.y), times_sign(v.z, signs.z)};
}

/// One of a box's three axes in each lane.
class BoxAxis {
 public:
  /// The axis with the highest score, and the first of equals.
  explicit BoxAxis(const WideVec3& scores)
      : is_x_(scores.x >= max(scores.y, scores.z)), is_z_(scores.z > max(scores.x, scores.y)) {}

  /// Reorders three things, one for each axis, so that this axis's comes first.
  template <class T>
  [[nodiscard]] Vector3<T> put_first(const T& x, const T& y, const T& z) const {
    return {select(is_x_, x, select(is_z_, z, y)), select(is_x_, y, x), select(is_z_, y, z)};
  }
  [[nodiscard]] WideVec3 put_first(const WideVec3& v) const { return put_first(v.x, v.y, v.z); }
  [[nodiscard]] WideBasis put_first(const WideBasis& basis) const {
    const auto [first, second, third] = put_first(basis.x, basis.y, basis.z);
    return {first, second, third};
  }

  /// The entry of `v` on this axis, with zeros for the others.
  [[nodiscard]] WideVec3 keep(const WideVec3& v) const {
    return {select(is_x_, v.x, 0.0F), select(is_x_ | is_z_, 0.0F, v.y), select(is_z_, v.z, 0.0F)};
  }

  /// The normal of the face on this axis that looks towards `side`.
  [[nodiscard]] WideVec3 facing(const WideVec3& side) const { return keep(times_signs({1.0F, 1.0F, 1.0F}, side)); }

 private:
  Mask is_x_;
  Mask is_z_;
};

/// A rectangle in space. Its normal and its two sides' directions are unit vectors.
struct BoxFace {
  WideVec3 normal;
  WideVec3 across;
  WideVec3 along;
  WideVec3 centre;
  Lanes half_width;
  Lanes half_length;

  [[nodiscard]] WideVec3 at(const Lanes& x, const Lanes& y) const { return centre + across * x + along * y; }
};

/// The face that looks most directly against a direction, which is given in the box's own axes.
/// It holds the box's lowest corner along that direction.
inline BoxFace face_against(const WideVec3& direction, const WideBasis& axes, const WideVec3& half_extents) {
  const BoxAxis axis(abs(direction));
  const WideBasis frame = axis.put_first(axes);
  const WideVec3 half = axis.put_first(half_extents);
  const WideVec3 normal = frame.x * times_sign(-1.0F, axis.put_first(direction).x);
  return {normal, frame.y, frame.z, normal * half.x, half.y, half.z};
}

/// The separations along three face axes, each taken on the side where B starts.
struct FaceGaps {
  WideVec3 start;
  WideVec3 end;  ///< of the step

  /// `half_widths` is the sum of the two parts' half widths along each axis.
  FaceGaps(const WideVec3& offset, const WideVec3& displacement, const WideVec3& half_widths)
      : start(abs(offset) - half_widths), end(start + times_signs(displacement, offset)) {}

  /// The least that each becomes during the step.
  [[nodiscard]] WideVec3 least() const { return {min(start.x, end.x), min(start.y, end.y), min(start.z, end.z)}; }
};

/// The largest separation at which a point is still reported.
inline Lanes report_limit(const PartPairs& pairs, const WideVec3& normal) {
  return pairs.margin - min(dot(pairs.displacement, normal), 0.0F);
}

struct Point {
  WideVec3 position;
  Lanes separation;

  static Point absent() { return {{0.0F, 0.0F, 0.0F}, no_point}; }

  [[nodiscard]] Point only_if(const Mask& wanted) const { return {position, select(wanted, separation, no_point)}; }
  [[nodiscard]] Point within(const Lanes& limit) const { return only_if(separation <= limit); }
};

/// A unit direction from A to B, and how far apart their cores are along it.
struct Axis {
  WideVec3 normal;
  Lanes distance;
};

inline Axis better_of(const Mask& first_is_better, const Axis& first, const Axis& second) {
  return {select(first_is_better, first.normal, second.normal),
          select(first_is_better, first.distance, second.distance)};
}

/// Kernels end with this, because compilers clear or copy a whole `ManifoldLanes` with a slow string instruction.
inline ManifoldLanes with_four_points(const WideVec3& normal, const Lanes& gap, const Point& first, const Point& second,
                                      const Point& third, const Point& fourth) {
  return {normal,
          {first.position, second.position, third.position, fourth.position},
          {first.separation, second.separation, third.separation, fourth.separation},
          gap};
}

inline ManifoldLanes with_two_points(const WideVec3& normal, const Lanes& gap, const Point& first,
                                     const Point& second) {
  return with_four_points(normal, gap, first, second, Point::absent(), Point::absent());
}

inline ManifoldLanes without_points(const WideVec3& normal, const Lanes& gap) {
  return with_two_points(normal, gap, Point::absent(), Point::absent());
}

}  // namespace scree::SCREE_ISA::primitives

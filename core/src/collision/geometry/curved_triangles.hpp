// The separation of a cylinder, a cone or an ellipsoid from eight triangles.
//
// The best axis is a triangle's normal, or lies across one of its sides, or is the solid's normal at one of its
// corners. Each candidate bounds the separation from below. It is proven if it also comes with a point of each that lie
// along it.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "collision/geometry/triangle_touch.hpp"

namespace scree::SCREE_ISA::meshes {

/// Works in the solid's frame.
class CurvedAxes {
 public:
  /// `plane` is the separation along the triangles' normals.
  CurvedAxes(const MovingPart& body, const WideCorners& corners, const SeparationLanes& plane, const Mask& is_proven)
      : body_(body),
        half_(body.part.half_extents),
        tolerance_(body.slop / 8),
        corners_(corners),
        best_(plane),
        is_proven_(is_proven) {
    try_sides(plane.normal);
    for (const WideVec3& corner : corners_) try_corner(corner);
  }

  [[nodiscard]] const SeparationLanes& best() const { return best_; }
  [[nodiscard]] const Mask& is_proven() const { return is_proven_; }

 private:
  /// A bisection for the axis across one side, which it turns from the normal towards `out`.
  struct Search {
    WideVec3 axis;
    WideVec3 tangent;  ///< the way that the axis turns
    WideVec3 outside;  ///< the last lowest point that lay beyond the side
    WideVec3 inside;   ///< and the last that did not
  };

  void try_sides(const WideVec3& normal) {
    // The turns are by arctan 1/2, 1/4, ... from 50°, which takes no trigonometry (Volder, 1959).
    constexpr int turns = 16;
    std::array<Search, 3> searches;
    for (std::size_t i = 0; i < 3; ++i) {
      const WideVec3 across = normalized(cross(side(i), normal));
      const WideVec3 out = across * times_sign(-1.0F, dot(across, side(next_corner(i))));
      const WideVec3 lowest = body_.lowest_on_curve(normal);
      searches[i] = {normal * Lanes(0.643F) + out * Lanes(0.766F), out * Lanes(0.643F) - normal * Lanes(0.766F), lowest,
                     lowest};
    }
    float step = 0.5F;
    for (int turn = 0; turn < turns; ++turn) {
      for (std::size_t i = 0; i < 3; ++i) {
        Search& s = searches[i];
        const WideVec3 lowest = body_.lowest_on_curve(s.axis);
        const Lanes slope = dot(lowest - corners_[i], s.tangent);
        const Lanes change = times_sign(step, slope);
        s = {s.axis + s.tangent * change, s.tangent - s.axis * change, select(slope > 0.0F, lowest, s.outside),
             select(slope > 0.0F, s.inside, lowest)};
      }
      step /= 2;
    }
    for (std::size_t i = 0; i < 3; ++i) {
      const Search& s = searches[i];
      const WideVec3 axis = normalized(s.axis);
      const Lanes share = dot(s.outside - corners_[i], s.tangent) / dot(s.outside - s.inside, s.tangent);
      const WideVec3 on_b = s.outside + (s.inside - s.outside) * clamp(share, 0.0F, 1.0F);
      const Lanes distance = separation_along(axis);
      const WideVec3 on_a = on_b - axis * distance - corners_[i];
      const WideVec3 error = on_a - side(i) * clamp(dot(on_a, side(i)) / length_squared(side(i)), 0.0F, 1.0F);
      offer({distance, axis, on_b}, (abs(dot(error, axis)) <= tolerance_) & (length(error) <= body_.slop));
    }
  }

  void try_corner(const WideVec3& corner) {
    const auto try_normal = [&](const WideVec3& outwards) {
      const WideVec3 axis = -normalized(outwards);
      const Lanes distance = separation_along(axis);
      const WideVec3 on_b = corner + axis * distance;
      offer({distance, axis, on_b}, height_of(on_b) <= tolerance_);
    };
    if (body_.part.curve == Curve::Ellipsoid)
      return try_normal(scale(corner, broadcast(reciprocal(scale(half_, half_)))));
    const Section section = section_at(corner);
    const WideVec3 radial{corner.x / section.level, 0.0F, corner.z / section.level};
    const WideVec3 end{0.0F, is_cone() ? Lanes(-1.0F) : times_sign(1.0F, corner.y), 0.0F};
    const Vec3 wall = wall_normal();
    try_normal(
        select(section.above_wall > section.above_end, radial * Lanes(wall.x) + broadcast(Vec3{0, wall.y, 0}), end));
    try_normal(corner - radial * Lanes(half_.x) - end * Lanes(half_.y));
  }

  /// A proven axis wins a tie.
  void offer(const SeparationLanes& found, const Mask& is_proven) {
    const Mask better = found.distance + select(is_proven, tolerance_, 0.0F) >
                        best_.distance + select(is_proven_, tolerance_ + body_.tie(), 0.0F);
    best_ = choose(better, found, best_);
    is_proven_ = (better & is_proven) | (is_proven_ & !better);
  }

  /// A point in the half plane through the axis of a cylinder or a cone.
  struct Section {
    Lanes level;  ///< its distance from the axis
    Lanes above_wall;
    Lanes above_end;
  };

  [[nodiscard]] bool is_cone() const { return body_.part.curve == Curve::Cone; }
  [[nodiscard]] Vec3 wall_normal() const {
    return is_cone() ? normalized(Vec3{2 * half_.y, half_.x, 0}) : Vec3{1, 0, 0};
  }

  [[nodiscard]] Section section_at(const WideVec3& point) const {
    const Lanes level = sqrt(point.x * point.x + point.z * point.z);
    const Vec3 wall = wall_normal();
    return {level, (level - half_.x) * wall.x + (point.y + half_.y) * wall.y,
            (is_cone() ? -point.y : abs(point.y)) - half_.y};
  }

  /// How far a point near the surface is above it.
  [[nodiscard]] Lanes height_of(const WideVec3& point) const {
    if (body_.part.curve != Curve::Ellipsoid) {
      const Section section = section_at(point);
      return max(section.above_wall, section.above_end);
    }
    const WideVec3 unit = scale(point, broadcast(reciprocal(half_)));
    return (length(unit) - 1.0F) / length(scale(unit, broadcast(reciprocal(half_))));
  }

  [[nodiscard]] WideVec3 side(std::size_t i) const { return corners_[next_corner(i)] - corners_[i]; }
  [[nodiscard]] Lanes separation_along(const WideVec3& axis) const {
    return -body_.local_depth(axis) - top_of(corners_, axis);
  }

  const MovingPart& body_;
  Vec3 half_;
  float tolerance_;
  const WideCorners& corners_;
  SeparationLanes best_;
  Mask is_proven_;
};

}  // namespace scree::SCREE_ISA::meshes

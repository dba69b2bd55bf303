// The corners of the regions in which one side of a convex part lies over each of eight triangles.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "collision/geometry/mesh_contacts.hpp"
#include "collision/geometry/triangle_lanes.hpp"

namespace scree::SCREE_ISA::meshes {

/// The stretch of a segment that is left by a number of cuts, as shares of its length (Liang and Barsky, 1984).
struct Stretch {
  Lanes enter = 0.0F;
  Lanes leave = 1.0F;

  /// The arguments are how far the two ends lie beyond the cut.
  void cut(const Lanes& tail, const Lanes& head) {
    const Lanes crossing = tail / (tail - head);
    enter = select(tail > 0.0F, max(crossing, enter), enter);
    leave = select(head > 0.0F, min(crossing, leave), leave);
  }
  [[nodiscard]] Mask exists() const { return enter <= leave; }
};

/// Everything is seen along the normal that the side faces. Each search calls add(mask, point, height), with a point
/// on the side and its height above the triangle. Outlines are widened by `tie`, so that a side which runs along
/// another is not cut by noise.
class Overlaps {
 public:
  Overlaps(const geometry::FacingSide& side, const TriangleLanes& triangles, float tie)
      : side_(side),
        triangles_(triangles),
        up_(broadcast(side.up)),
        facing_(dot(triangles.normal, up_)),
        per_facing_(1.0F / facing_),
        tie_(tie) {}

  /// A triangle that leans by more than 60° is too foreshortened to clip against.
  [[nodiscard]] Mask is_flat() const { return abs(facing_) >= 0.5F; }

  /// A corner of the side, over flat triangles.
  template <class Add>
  void find_corner(const Vec3& corner, const Add& add) const {
    const Foot foot = foot_of(corner);
    add(triangles_.holds(foot.point, tie_), broadcast(corner), foot.height);
  }

  /// The ends of what lies over flat triangles, if the side is a segment.
  template <class Add>
  void clip_segment(const Add& add) const {
    const Foot tail = foot_of(side_.corners[0]);
    const Foot head = foot_of(side_.corners[1]);
    Stretch stretch;
    for (std::size_t i = 0; i < 3; ++i)
      stretch.cut(triangles_.beyond_side(i, tail.point) - tie_, triangles_.beyond_side(i, head.point) - tie_);
    for (const Lanes& share : {stretch.enter, stretch.leave}) {
      add(stretch.exists(), broadcast(side_.corners[0]) + broadcast(side_.corners[1] - side_.corners[0]) * share,
          tail.height + (head.height - tail.height) * share);
    }
  }

  /// The ends of the triangles' edges under the side, if that is a polygon.
  template <class Add>
  void clip_edges(const Add& add) const {
    const WideVec3 sideways = broadcast(side_.sideways);
    const WideCorners corners{triangles_.corners[0] - sideways, triangles_.corners[1] - sideways,
                              triangles_.corners[2] - sideways};
    const auto& polygon = side_.corners;
    float area = 0;
    for (std::size_t i = 2; i < side_.count; ++i)
      area += dot(cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]), side_.up);
    std::array<Stretch, 3> stretches;
    for (std::size_t last = side_.count - 1, k = 0; k < side_.count; last = k++) {
      const Vec3 out = cross(polygon[k] - polygon[last], side_.up) * std::copysign(1.0F, area);
      const float limit = dot(out, polygon[k]) + tie_ * length(out);
      const auto beyond = [&](std::size_t i) { return dot(broadcast(out), corners[i]) - limit; };
      const std::array<Lanes, 3> beyonds{beyond(0), beyond(1), beyond(2)};
      for (std::size_t i = 0; i < 3; ++i) stretches[i].cut(beyonds[i], beyonds[next_corner(i)]);
    }
    const Vec3 slope = side_.normal / dot(side_.normal, side_.up);
    for (std::size_t i = 0; i < 3; ++i) {
      const auto add_at = [&](const Mask& wanted, const Lanes& share) {
        const WideVec3 point = corners[i] + triangles_.side(i) * share;
        const Lanes height = dot(broadcast(slope), broadcast(polygon[0]) - point);
        add(wanted, point + up_ * height, height);
      };
      add_at(stretches[i].exists(), stretches[i].enter);
      // An edge that is not cut short ends where the next one starts.
      add_at(stretches[i].exists() & (stretches[i].leave < 1.0F), stretches[i].leave);
    }
  }

 private:
  struct Foot {
    WideVec3 point;  ///< in the triangle's plane
    Lanes height;
  };

  [[nodiscard]] Foot foot_of(const Vec3& corner) const {
    const WideVec3 point = broadcast(corner + side_.sideways);
    const Lanes height = dot(triangles_.normal, point - triangles_.corners[0]) * per_facing_;
    return {point - up_ * height, height};
  }

  const geometry::FacingSide& side_;
  const TriangleLanes& triangles_;
  WideVec3 up_;
  Lanes facing_;
  Lanes per_facing_;
  float tie_;
};

}  // namespace scree::SCREE_ISA::meshes

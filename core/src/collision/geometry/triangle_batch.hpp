#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "collision/geometry/local_triangles.hpp"
#include "collision/geometry/triangle_touch.hpp"

namespace scree::SCREE_ISA::meshes {

inline WideCorners corners_of(std::span<const geometry::LocalTriangle> local) {
  const auto corner = [&](std::size_t i) {
    return xyz(gather([&](std::size_t lane) { return &local[std::min(lane, local.size() - 1)].corners[i]; }));
  };
  return {corner(0), corner(1), corner(2)};
}

/// How far the part is above each triangle's plane. Only the given lanes need be right.
inline SeparationLanes separation_from_planes(const MovingPart& body, const TriangleLanes& triangles,
                                              std::uint32_t lanes) {
  const WideVec3& normal = triangles.normal;
  const WideVec3 lowest = body.lowest(normal, lanes);
  return {dot(normal, lowest) - top_of(triangles.corners, normal) - body.part.radius, normal, lowest};
}

/// Up to eight triangles, and how the part touches each.
struct TriangleBatch {
  TriangleLanes triangles;
  TouchLanes touch;  ///< along the triangle's normal, until it has been predicted
  const geometry::LocalTriangle* local;
  // These have a bit for each lane.
  std::uint32_t open;   ///< yet to be dealt with
  std::uint32_t faces;  ///< touched within their outline. The others are touched, if at all, at an edge or a corner
  std::uint32_t wide;   ///< not slivers, whose normals are mostly rounding

  TriangleBatch(const MovingPart& body, std::span<const geometry::LocalTriangle> some)
      : triangles(corners_of(some), body.approach.viewpoint), local(some.data()) {
    const auto [gap, normal, lowest] = separation_from_planes(body, triangles, first_lanes(some.size()));
    const Lanes closing = body.closing(normal);
    const Mask lands = (gap > 0.0F) & (closing > gap);
    const WideVec3 shift = broadcast(body.displacement) * select(lands, gap / closing, 0.0F);
    const Mask lies_on_it = (gap <= body.slop) & triangles.holds(lowest, body.tie());
    const Mask comes_to_it = ((gap > body.slop) | lands) & triangles.holds(lowest + shift, body.tie());
    touch = {{gap, normal, lowest}, select(lies_on_it, {0.0F, 0.0F, 0.0F}, shift)};

    const Lanes& longest = triangles.longest_side;
    const Lanes least_width = max(longest * (4e-7F * body.part.bounding_radius / body.slop), body.slop);
    open = bits(gap <= body.margin + closing) & first_lanes(some.size());
    wide = bits(triangles.twice_area > least_width * longest);
    // A core that reaches far through the plane may be passing the triangle by.
    faces = bits((lies_on_it | comes_to_it) & (gap + body.part.radius > -body.margin)) & wide;
  }
};

/// One triangle of a batch.
struct Pick {
  TriangleBatch* batch = nullptr;
  std::size_t lane = 0;

  [[nodiscard]] const geometry::LocalTriangle& triangle() const { return batch->local[lane]; }
  [[nodiscard]] float distance() const { return batch->touch.at.distance[lane]; }
  [[nodiscard]] Vec3 normal() const { return lane_of(batch->touch.at.normal, lane); }
  [[nodiscard]] Vec3 on_b() const { return lane_of(batch->touch.at.on_b, lane); }
  [[nodiscard]] Vec3 shift() const { return lane_of(batch->touch.shift, lane); }
  /// Where on the triangle a part of this radius touches it.
  [[nodiscard]] Vec3 foot(float radius) const {
    return on_b() + shift() - normal() * (radius + distance() + dot(shift(), normal()));
  }
};

}  // namespace scree::SCREE_ISA::meshes

// Where a convex part touches each of eight triangles, or is about to.
#pragma once

#include <cstdint>

#include "collision/geometry/manifold_points.hpp"
#include "collision/geometry/part_lanes.hpp"
#include "collision/geometry/triangle_lanes.hpp"

namespace scree::SCREE_ISA::meshes {

/// As `geometry::Separation`, with the triangle as A and the part as B.
struct SeparationLanes {
  Lanes distance;
  WideVec3 normal;
  WideVec3 on_b;
};

inline SeparationLanes choose(const Mask& mask, const SeparationLanes& yes, const SeparationLanes& no) {
  return {select(mask, yes.distance, no.distance), select(mask, yes.normal, no.normal),
          select(mask, yes.on_b, no.on_b)};
}

/// As `geometry::Touch`.
struct TouchLanes {
  SeparationLanes at;
  WideVec3 shift;
};

/// A part whose origin is the origin, with its approach in floats.
struct MovingPart : PartLanes {
  const geometry::Convex& convex;
  const geometry::Approach& approach;
  Vec3 displacement;
  float margin;
  float slop;

  MovingPart(const geometry::Convex& centred, const geometry::Approach& its_approach)
      : PartLanes(centred),
        convex(centred),
        approach(its_approach),
        displacement(geometry::narrow(approach.displacement)),
        margin(static_cast<float>(approach.margin)),
        slop(static_cast<float>(approach.slop)) {}

  /// Separations that differ by less than this are equal, and a point this far outside a face is on it.
  [[nodiscard]] float tie() const { return slop / 32; }
  [[nodiscard]] Lanes closing(const WideVec3& normal) const { return max(-dot(broadcast(displacement), normal), 0.0F); }
  [[nodiscard]] Lanes max_separation(const WideVec3& normal) const { return margin + closing(normal); }
  [[nodiscard]] float max_separation(const Vec3& normal) const {
    return margin + std::max(-dot(displacement, normal), 0.0F);
  }
};

/// Does what `geometry::predict_touch` does, for the given lanes, and returns those that are near. On entry `touch`
/// holds the separation along each triangle's normal. A lane that is not near gets a lower bound on its distance.
std::uint32_t predict_touches(const MovingPart& body, const TriangleLanes& triangles, std::uint32_t lanes,
                              TouchLanes& touch);

}  // namespace scree::SCREE_ISA::meshes

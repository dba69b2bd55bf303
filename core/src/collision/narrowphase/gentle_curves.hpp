// Gives a body that lies on a far larger curved one the contact points that it would have on a plane.
#pragma once

#include <cstdint>

#include "collision/narrowphase/inputs.hpp"
#include "collision/narrowphase/manifold_lanes.hpp"

namespace scree::SCREE_ISA {

/// Pairs whose bounding radii are nearer than this ratio keep their kernel's manifold.
constexpr float least_ground_ratio = 3;

/// The pairs of a batch in which a dynamic body may lie on a far larger curved part. Lane i is bit i.
struct SmallBodies {
  std::uint32_t a = 0;
  std::uint32_t b = 0;
};

/// Replaces the manifolds in which the large part is as good as flat. `a` and `b` are the parts' bodies.
void rest_on_gentle_curves(const NarrowInputs& in, const PerLane<BodyIndex>& a, const PerLane<BodyIndex>& b,
                           FunctionRef<Image(std::size_t lane)> image_at, const PartPairs& pairs,
                           const SmallBodies& small, ManifoldLanes& manifolds);

}  // namespace scree::SCREE_ISA

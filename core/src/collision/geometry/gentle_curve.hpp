// The manifold of a small solid whose flat or straight side lies on a gently curved one.
//
// Their nearest point crosses the whole side at the least tilt, so a body held there would rock faster than a step can
// follow. The side's corners are measured against a tangent plane instead. That plane is outside the curved solid, so
// it allows no overlap, and it touches beneath the middle of the side, so a body rests on it at the true height.
#pragma once

#include "collision/geometry/manifold_points.hpp"

namespace scree::geometry {

/// What decides whether a surface counts as flat. Its *fall* is how far it drops below a tangent plane across a side.
struct Flatness {
  double slop = 0;
  double small_fall = 0;  ///< one that is too small to matter
  double most_fall = 0;   ///< the largest that is ignored, if the rocking is too fast
  double pull = 0;        ///< the acceleration that presses the solids together, times the square of the step
};

/// What a kernel has found for the pair.
struct NearestPoint {
  Vector on_ground;
  Vector normal;  ///< out of the ground
  double separation = 0;
  bool is_alone = true;  ///< whether the manifold has no other point
};

/// `ground` is a sphere, capsule, ellipsoid, cylinder or cone, and everything is in its frame. This starts `manifold`
/// with a normal out of the ground and fills it with points on the core of `body`, or returns false if the kernel's
/// manifold should stand.
bool rest_on_gentle_curve(const Part& ground, const Convex& body, const NearestPoint& nearest, const Flatness& flatness,
                          ManifoldPoints& manifold);

}  // namespace scree::geometry

#pragma once

#include <cstdint>

#include "scree/forces.hpp"
#include "scree/math.hpp"
#include "settings/tolerances.hpp"

namespace scree {

class Seam;

/// Every length and speed that the engine compares against, each a multiple of the world's length scale.
struct Tolerances {
  explicit Tolerances(float length_scale)
      : slop(0.001F * length_scale),
        margin(0.02F * length_scale),
        push_speed(3 * length_scale),
        sleep_speed(0.05F * length_scale),
        least_speed(0.001F * length_scale),
        widest_margin(0.5F * length_scale) {}

  float slop;           ///< m: too small to matter
  float margin;         ///< m: surfaces this close get a contact before they touch
  float push_speed;     ///< m/s: the fastest that overlap is pushed out
  float sleep_speed;    ///< m/s: a body with no point faster than this is at rest
  float least_speed;    ///< m/s: too slow to matter; such an impact does not bounce, whatever the threshold
  float widest_margin;  ///< m: the most that a long step may widen the margin to
};

/// Seconds for which a whole island must rest before it sleeps.
constexpr float time_to_sleep = 0.5F;

/// The constants of one step.
struct StepParameters {
  float dt = 0;
  int substeps = 0;
  float substep = 0;  ///< h, in seconds
  /// h, or a longer recent one. Stiffness follows this, since a stack would leap if one short step stiffened it.
  float steady_substep = 0;
  Vec3 gravity;
  float restitution_threshold = 0;
  float margin = 0;  ///< the tolerance, plus the distance that a body falls from rest in this step
  Tolerances tolerances{1};
  PairTolerances pairs;
  bool sleep = true;
  bool report_contacts = false;
  /// The share of a substep's kick that comes after its move: 0 for semi-implicit Euler, ½ for Verlet, 1 for explicit.
  float late_share = 0;
  const ForceField* field = nullptr;
  const SplitImpulse* split_impulse = nullptr;
  std::uint32_t number = 0;  ///< of steps taken before this one
  Seam* seam = nullptr;      ///< only if other processes share the step
};

}  // namespace scree

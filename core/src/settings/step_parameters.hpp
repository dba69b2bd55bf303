#pragma once

#include <cstdint>

#include "scree/forces.hpp"
#include "scree/math.hpp"
#include "settings/tolerances.hpp"

namespace scree {

class Seam;

/// What the contact rows compare against, each a multiple of the world's length scale.
struct Tolerances {
  explicit Tolerances(float length_scale)
      : slop(0.001F * length_scale), push_speed(3 * length_scale), least_speed(0.001F * length_scale) {}

  float slop;         ///< m: too small to matter
  float push_speed;   ///< m/s: the fastest that overlap is pushed out
  float least_speed;  ///< m/s: too slow to matter
};

/// The constants of one step.
struct StepParameters {
  float dt = 0;
  int substeps = 0;
  float substep = 0;  ///< h, in seconds
  /// h, or a longer recent one. Stiffness follows this, since a stack would leap if one short step stiffened it.
  float steady_substep = 0;
  Vec3 gravity;
  float restitution_threshold = 0;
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

#pragma once

#include <cstdint>
#include <limits>

#include "model/settings/tolerances.hpp"
#include "scree/contact_hook.hpp"
#include "scree/forces.hpp"
#include "scree/math.hpp"

namespace scree {

class RankBoundary;

/// The constants of one step: the host's, or a part of it that a refined island takes.
struct StepParameters {
  float dt = 0;
  int substeps = 0;
  float substep = 0;  ///< h, in seconds
  /// h, or a longer recent substep. Contact stiffness is based on this, since a stack would jump if one short step made
  /// its contacts stiffer.
  float steady_substep = 0;
  float longest_dt = 0;  ///< this and the next are for the host's whole step, not the part
  float longest_substep = 0;
  float start = 0;     ///< seconds since the host's step began
  float accuracy = 0;  ///< the sag that a small island may have, as a share of a body's thickness
  /// Pa: the most load for which a body's sag counts. It is infinite unless a periodic box is the only load.
  float most_pressure = std::numeric_limits<float>::infinity();
  Vec3 gravity;
  Tolerances tolerances;
  bool sleep = true;
  bool report_contacts = false;  ///< whether contacts sum their impulses, for the reports or a periodic box's stress
  /// The share of a substep's external impulse that is applied after the position update: 0 for semi-implicit Euler, ½
  /// for Verlet, 1 for explicit Euler.
  float late_share = 0;
  const ForceField* field = nullptr;
  const ContactHook* contact_hook = nullptr;
  const SplitImpulse* split_impulse = nullptr;
  std::uint32_t number = 0;          ///< of steps taken before this one
  RankBoundary* boundary = nullptr;  ///< only if other MPI ranks share the step
};

}  // namespace scree

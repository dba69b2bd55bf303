#pragma once

#include <cstdint>

#include "model/settings/tolerances.hpp"
#include "scree/contact_hook.hpp"
#include "scree/forces.hpp"
#include "scree/math.hpp"

namespace scree {

class RankBoundary;

/// How a periodic box loads the bodies in it.
struct BoxLoad {
  float pressure = 0;  ///< Pa: the highest that it holds along any axis
  bool shears = false;
  bool is_only_load = false;  ///< whether there is no gravity

  /// A packing is made for its density and its contacts, so it is held to a far smaller sag.
  [[nodiscard]] bool is_packing() const { return pressure > 0 && !shears; }
  /// Whether no load beyond `pressure` can last.
  [[nodiscard]] bool bounds_all_loads() const { return is_packing() && is_only_load; }
  /// A box that shears lets its grains go, and one that holds a pressure gives way. Neither can squeeze them.
  [[nodiscard]] bool yields() const { return shears || pressure > 0; }
};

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
  BoxLoad box_load;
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

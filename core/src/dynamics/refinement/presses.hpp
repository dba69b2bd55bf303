// A kinematic body that presses another against something fixed sets their overlap, whatever the contacts' stiffness.
// Refining for that sag would only raise the force, level after level.
#pragma once

#include "dynamics/refinement/measure.hpp"

namespace scree {

/// Where a kinematic body presses on an island far harder than all its other loads explain, cuts the demands of the
/// bodies that sag under it to what those loads would cause. Call it once the demands are measured.
void discount_presses(const MeasureInputs& in, Verdicts& verdicts, Bodies& bodies, Arena& arena, Team& team);

}  // namespace scree

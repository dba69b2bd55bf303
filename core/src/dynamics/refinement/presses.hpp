// A kinematic body that presses another against something fixed sets their overlap, whatever the contacts' stiffness.
// Refining for that sag would only raise the force, level after level.
#pragma once

#include "dynamics/refinement/measure.hpp"

namespace scree {

/// If a kinematic body presses far harder than all the other loads of the step explain, cuts the demands of the bodies
/// that sag under it to what those loads would cause. Call it once the demands are measured.
void discount_presses(const MeasureInputs& in, Bodies& bodies, Team& team);

}  // namespace scree

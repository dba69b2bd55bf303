// A velocity of semi-implicit Euler is half a substep older than its position. So a body in flight would gain or lose
// energy each time that its island changed level, and a 1 mm grain several percent of it, unless that is made up for.
#pragma once

#include "dynamics/contacts/contact_store.hpp"
#include "dynamics/refinement/verdicts.hpp"
#include "model/joints/joint_store.hpp"
#include "model/settings/step_parameters.hpp"

namespace scree {

/// Gives the bodies that are about to be solved with another substep than their last the velocities that go with it.
void match_velocities_to_substep(const ContactStore& contacts, const JointStore& joints, const Verdicts& verdicts,
                                 const StepParameters& step, Bodies& bodies, Team& team);

}  // namespace scree

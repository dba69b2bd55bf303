#pragma once

#include "dynamics/contacts/contact.hpp"
#include "model/bodies/bodies.hpp"
#include "model/settings/step_parameters.hpp"

namespace scree {

/// A speculative contact looks ahead along one straight line, and the solver times it only to a substep. For a body
/// that moves further than its bounding radius in a step, the cast does better: for a bullet always, and for others
/// against fixed bodies. This flags such a contact. A refined island's shorter steps leave a bullet's impacts on
/// dynamic bodies to the solver.
inline void defer_if_distant(const Bodies& bodies, const StepParameters& step, float separation, Contact& contact) {
  if (separation <=
      step.tolerances.margin(bodies.poses[contact.a].bounding_radius, bodies.poses[contact.b].bounding_radius))
    return;
  for (const BodyIndex index : {contact.a, contact.b}) {
    const Traits traits = bodies.traits[index];
    if (traits.has(Traits::Fixed) ||
        length(bodies.velocities[index].linear) * step.dt <= bodies.poses[index].bounding_radius)
      continue;
    if (traits.has(Traits::Bullet) && step.dt == step.longest_dt) contact.flags |= Contact::LeftToCast;
    if (contact.has(Contact::Fixed)) contact.flags |= Contact::Distant;
  }
}

}  // namespace scree

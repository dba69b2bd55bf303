#pragma once

#include "dynamics/contacts/contact.hpp"
#include "model/bodies/bodies.hpp"
#include "model/settings/step_parameters.hpp"

namespace scree {

/// A contact that is still open looks ahead along one straight line, and the solver times it only to a substep. So for
/// a body that goes further than its own reach in a step, the sweep does better: for a bullet always, and for others
/// against fixed bodies. This marks such a contact. In the parts of a step, the sweep sees fixed bodies alone.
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

#include "dynamics/refinement/presses.hpp"

#include <algorithm>
#include <cmath>

#include "dynamics/refinement/demands.hpp"

namespace scree {
namespace {

bool was_solved(const MeasureInputs& in, const Bodies& bodies, BodyIndex index) {
  return in.solver.bodies.in_contact[index] != 0 && !bodies.traits[index].has(Traits::Fixed) &&
         !in.verdicts.refines(index);
}

/// N: the greatest force at a contact with a kinematic body.
float hardest_press(const MeasureInputs& in, const Bodies& bodies, Team& team) {
  float of_all = 0;
  team.for_tiles("find presses", bodies.tiles(), [&](std::uint32_t tile, std::size_t) {
    const ContactList& list = in.contacts.lists()[tile];
    float hardest = 0;
    for (const Contact& contact : list.contacts) {
      if (!contact.has(Contact::Fixed) || contact.has(Contact::Refined | Contact::Elastic) || !contact.touches())
        continue;
      if (!bodies.traits[contact.has(Contact::FixedA) ? contact.a : contact.b].has(Traits::Kinematic)) continue;
      hardest = std::max(hardest, contact.total_normal_force(list.manifold_of(contact)));
    }
    raise_to(of_all, hardest);
  });
  return of_all;
}

/// N: the sum of the sizes of all weights, applied forces, inertial forces and joints' reactions. It stops at `enough`.
float total_load(const MeasureInputs& in, const Bodies& bodies, float enough) {
  float sum = 0;
  for (BodyIndex index = 0; index < bodies.awake_count && sum < enough; ++index) {
    if (!was_solved(in, bodies, index)) continue;
    const Velocity& before = bodies.velocities[index];
    const Load& load = bodies.loads[index];
    const float acceleration = in.step.tolerances.gravity * std::abs(bodies.inertias[index].gravity_scale) +
                               length(in.solver.bodies.velocity[index].linear - before.linear) / in.step.dt;
    sum += acceleration / before.inverse_mass + length(load.force) +
           length(load.torque) / in.shape_of(bodies, index).inner_radius;
  }
  for (const JointLink& link : in.solver.joints.links) sum += length(in.joints.loads[link.joint].force);
  return sum;
}

}  // namespace

void discount_presses(const MeasureInputs& in, Bodies& bodies, Team& team) {
  // A wedge multiplies a load, so a press must be well beyond it.
  constexpr float least_ratio = 8;
  const StepParameters& step = in.step;
  // The loads from a field, a periodic box or another rank are not known here.
  if (!bodies.ever_seen.has(Traits::Kinematic) || step.field != nullptr || step.boundary != nullptr ||
      bodies.space.is_driven())
    return;
  const float press = hardest_press(in, bodies, team);
  if (press == 0) return;
  const float load = total_load(in, bodies, press / least_ratio);
  if (!(press > least_ratio * load)) return;
  for (BodyIndex index = 0; index < bodies.awake_count; ++index) {
    if (!was_solved(in, bodies, index) || bodies.traits[index].has(Traits::Elastic)) continue;
    const float sag_under_load = load * bodies.velocities[index].inverse_mass;
    if (in.solver.bodies.sags[index] <= sag_under_load * step.substep * step.substep) continue;
    // The body keeps its level: at a softer one the press would be light again, and it would go to and fro.
    const float most =
        std::max(sag_under_load / (2 * in.shape_of(bodies, index).inner_radius), DemandLimits(step).steady_sag());
    Demand& demand = bodies.demands.edit(index);
    demand.sag = std::min(demand.sag, most);
    demand.peak = std::min(demand.peak, most);
  }
}

}  // namespace scree

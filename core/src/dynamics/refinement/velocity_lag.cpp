#include "dynamics/refinement/velocity_lag.hpp"

#include <atomic>

#include "base/math/algebra.hpp"

namespace scree {

void match_velocities_to_substep(const ContactStore& contacts, const JointStore& joints, const Verdicts& verdicts,
                                 const StepParameters& step, Bodies& bodies, Team& team) {
  if (!bodies.any_demand) return;
  const float present = step.substep < step.longest_substep ? step.substep : 0;
  const auto for_each_changed = [&](const auto& visit) {
    team.for_ranges("match velocities", bodies.awake_count, 8192, [&](std::size_t begin, std::size_t end, std::size_t) {
      for (auto index = static_cast<BodyIndex>(begin); index < end; ++index) {
        if (bodies.demands[index].substep != present && !verdicts.refines(index) &&
            !bodies.traits[index].has(Traits::Fixed))
          visit(index);
      }
    });
  };
  std::atomic<bool> any{false};
  for_each_changed([&](BodyIndex) { any.store(true, std::memory_order_relaxed); });
  if (!any) return;

  // What is held up has no acceleration, and so no lag.
  team.for_each("find supported bodies", contacts.lists().size(), [&](std::size_t tile, std::size_t) {
    const ContactList& list = contacts.lists()[tile];
    for (const Contact& contact : list.contacts) {
      if (!contact.touches() || contact.has(Contact::Refined)) continue;
      const float size =
          step.tolerances.size(bodies.poses[contact.a].bounding_radius, bodies.poses[contact.b].bounding_radius);
      if (separation_of(contact, list, bodies) > Tolerances::slop(size)) continue;
      for (const BodyIndex index : {contact.a, contact.b}) {
        if (!bodies.traits[index].has(Traits::Fixed))
          std::atomic_ref(bodies.demands[index].substep).store(present, std::memory_order_relaxed);
      }
    }
  });
  for_each_changed([&](BodyIndex index) {
    const float last = std::exchange(bodies.demands[index].substep, present);
    if (step.field != nullptr || (joints.size() != 0 && joints.holds(bodies.poses[index].slot))) return;
    Velocity& velocity = bodies.velocities[index];
    const Vec3 acceleration =
        step.gravity * bodies.inertias[index].gravity_scale + bodies.loads[index].force * velocity.inverse_mass;
    const float seconds = ((last == 0 ? step.longest_substep : last) - step.substep) * (0.5F - step.late_share);
    velocity.linear += scale(acceleration, bodies.traits[index].linear_freedom()) * seconds;
  });
}

}  // namespace scree

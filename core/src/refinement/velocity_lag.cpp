#include "refinement/velocity_lag.hpp"

#include <atomic>

#include "math/algebra.hpp"

namespace scree {

void match_velocities_to_substep(const ContactStore& contacts, const JointStore& joints, const Verdicts& verdicts,
                                 const StepParameters& step, Bodies& bodies, Team& team) {
  if (!bodies.any_demand) return;
  const float present = step.substep < step.longest_substep ? step.substep : 0;
  const auto for_each_changed = [&](const auto& visit) {
    team.for_ranges("match velocities", bodies.awake_count, 8192, [&](std::size_t begin, std::size_t end, std::size_t) {
      for (auto row = static_cast<Row>(begin); row < end; ++row) {
        if (bodies.demands[row].substep != present && !verdicts.refines(row) && !bodies.traits[row].has(Traits::Fixed))
          visit(row);
      }
    });
  };
  std::atomic<bool> any{false};
  for_each_changed([&](Row) { any.store(true, std::memory_order_relaxed); });
  if (!any) return;

  // What is held up has no acceleration, and so no lag.
  team.for_each("find supported bodies", contacts.lists().size(), [&](std::size_t tile, std::size_t) {
    const ContactList& list = contacts.lists()[tile];
    for (const Contact& contact : list.contacts) {
      if (!contact.touches() || contact.has(Contact::Refined)) continue;
      const float size = step.tolerances.size(bodies.poses[contact.a].reach, bodies.poses[contact.b].reach);
      if (separation_of(contact, list, bodies) > Tolerances::slop(size)) continue;
      for (const Row row : {contact.a, contact.b}) {
        if (!bodies.traits[row].has(Traits::Fixed))
          std::atomic_ref(bodies.demands[row].substep).store(present, std::memory_order_relaxed);
      }
    }
  });
  for_each_changed([&](Row row) {
    const float last = std::exchange(bodies.demands[row].substep, present);
    if (step.field != nullptr || (joints.size() != 0 && joints.holds(bodies.poses[row].slot))) return;
    Velocity& velocity = bodies.velocities[row];
    const Vec3 acceleration =
        step.gravity * bodies.inertias[row].gravity_scale + bodies.loads[row].force * velocity.inverse_mass;
    const float seconds = ((last == 0 ? step.longest_substep : last) - step.substep) * (0.5F - step.late_share);
    velocity.linear += scale(acceleration, bodies.traits[row].linear_freedom()) * seconds;
  });
}

}  // namespace scree

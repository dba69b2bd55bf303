#include "step/box_stress.hpp"

#include <algorithm>
#include <array>

#include "dynamics/contacts/contact_image.hpp"
#include "dynamics/contacts/rank_boundary.hpp"
#include "step/reports/touch.hpp"

namespace scree {
namespace {

/// Calls add(i, totals) for each i below `count`. It needs no memory, since it may run after the bodies have moved.
template <class Add>
BoxTotals sum_in_blocks(Team& team, std::size_t count, std::size_t grain, const Add& add) {
  std::array<BoxTotals, 64> sums;
  const std::size_t blocks = std::min(sums.size(), (count + grain - 1) / grain);
  team.for_each("sum stress", blocks, [&](std::size_t block, std::size_t) {
    BoxTotals sum;
    for (std::size_t i = count * block / blocks; i < count * (block + 1) / blocks; ++i) add(i, sum);
    sums[block] = sum;
  });
  BoxTotals all;
  for (std::size_t block = 0; block < blocks; ++block) all += sums[block];
  return all;
}

/// The impulse acts on B. Each arm is from a body's centre to the contact, and only those of dynamic bodies count.
void add_virial(const Bodies& bodies, BodyIndex a, BodyIndex b, const Vec3& impulse, const ForceArms& arms,
                BoxTotals& totals) {
  const auto own = [&](BodyIndex index, const Vec3& arm) {
    return bodies.traits[index].has(Traits::Fixed) ? Vec3{} : arm;
  };
  BoxTotals::add_product(totals.virial, vector_cast<double>(impulse),
                         vector_cast<double>(own(a, arms.a) - own(b, arms.b)));
}

void add_kept_contact(const Bodies& bodies, BodyIndex owner, Contact contact, const WideManifold& manifold, float dt,
                      BoxTotals& totals) {
  const BodyIndex partner = bodies.slots[contact.partner].index;
  if (partner == none || !contact.touches()) return;
  const bool is_balls = contact.kind == ContactKind::Balls;
  const bool owner_is_a = is_balls || KeptImage(bodies, owner, partner, manifold).owner_is_a;
  contact.a = owner_is_a ? owner : partner;
  contact.b = owner_is_a ? partner : owner;
  AccumulatedImpulse impulse{.normal = {contact.normal_force * dt}, .friction = contact.friction * dt};
  for (std::size_t i = 1; contact.is_wide() && i < impulse.normal.size(); ++i)
    impulse.normal[i] = manifold.forces[i] * dt;
  const Touch touch(bodies, contact, is_balls ? nullptr : &manifold, impulse, dt);
  if (touch.pushing() != 0) add_virial(bodies, contact.a, contact.b, touch.impulse(), touch.mean_arms(), totals);
}

}  // namespace

double contact_impedance(const StepParameters& step) {
  // A soft contact's damping and stiffness, as in dynamics/solver/context.hpp.
  const double substep = step.steady_substep;
  return (15 + 1.1 * step.longest_dt / substep) / substep;
}

BoxTotals sum_contacts(const Bodies& bodies, const ContactStore& contacts, const StepParameters& step, Team& team) {
  BoxTotals all = sum_in_blocks(team, contacts.lists().size(), 1, [&](std::size_t tile, BoxTotals& totals) {
    const ContactList& list = contacts.lists()[tile];
    for (std::size_t i = 0; i < list.contacts.size(); ++i) {
      const Contact& contact = list.contacts[i];
      if (!contact.touches() || contact.has(Contact::Refined) || list.accumulated[i].normal == std::array<float, 4>{})
        continue;
      const Touch touch(bodies, list, i, step);
      add_virial(bodies, contact.a, contact.b, touch.impulse(), touch.mean_arms(), totals);
      totals.contact_time += step.dt;
    }
  });
  all.impedance = all.contact_time * contact_impedance(step);
  return all;
}

BoxTotals sum_sleepers(const Bodies& bodies, const ContactStore& contacts, const StepParameters& step, Team& team) {
  const std::size_t resting = bodies.first_shapeless() - bodies.awake_count;
  return sum_in_blocks(team, resting, 1024, [&](std::size_t i, BoxTotals& totals) {
    const auto owner = static_cast<BodyIndex>(bodies.awake_count + i);
    if (!bodies.is_asleep(owner)) return;
    totals.mass += 1 / double{bodies.velocities[owner].inverse_mass};
    const ContactRange& range = bodies.contacts[owner];
    for (const Contact& contact : contacts.contacts_in(range))
      add_kept_contact(bodies, owner, contact, contacts.copy_of_manifold(contact, range), step.dt, totals);
  });
}

BoxTotals sum_impacts(const Bodies& bodies, std::span<const Impact> impacts, const StepParameters& step) {
  BoxTotals totals;
  for (const Impact& impact : impacts) {
    const ContactPoint& point = impact.contact;
    add_virial(bodies, bodies.slots[point.a.index].index, bodies.slots[point.b.index].index,
               (point.normal * point.normal_force + point.friction_force) * step.dt, {impact.arm_a, impact.arm_b},
               totals);
  }
  return totals;
}

BoxTotals sum_motion(const Bodies& bodies, const StepParameters& step, Team& team) {
  return sum_in_blocks(team, bodies.active_count(), 1024, [&](std::size_t i, BoxTotals& totals) {
    const BodyIndex index = bodies.active_at(i);
    const bool is_ghost = step.boundary != nullptr && step.boundary->has_role(index, RankBoundary::Role::Ghost);
    if (is_ghost || bodies.traits[index].has(Traits::Fixed)) return;
    const Pose& pose = bodies.poses[index];
    const double mass = 1 / double{bodies.velocities[index].inverse_mass};
    const Position velocity =
        vector_cast<double>(bodies.velocities[index].linear) - bodies.space.flow_at(centre_of_pose(pose));
    BoxTotals::add_product(totals.motion, velocity * mass, velocity);
    totals.momentum += velocity * mass;
    totals.mass += mass;
    totals.inertia += 4 * mass * pose.bounding_radius * pose.bounding_radius;
  });
}

PeriodicStress stress_of(const BoxTotals& totals, double volume, double dt) {
  const auto over = [](const Symmetric3<double>& m, double by) {
    return Symmetric3<double>{m.xx / by, m.yy / by, m.zz / by, m.xy / by, m.xz / by, m.yz / by};
  };
  Symmetric3<double> motion = totals.motion;
  if (totals.mass > 0) BoxTotals::add_product(motion, totals.momentum / -totals.mass, totals.momentum);
  return {over(totals.virial, volume * dt), over(motion, volume)};
}

}  // namespace scree

#include "dynamics/solver/line_search.hpp"

#include <algorithm>
#include <cmath>

#include "base/math/algebra.hpp"
#include "dynamics/solver/batch_runs.hpp"
#include "dynamics/solver/body_passes.hpp"

namespace scree::SCREE_ISA {
namespace {

Twist contact_impulses(const SolverBodies& solver, BodyIndex body) {
  return {.linear = solver.velocity[body].linear - solver.free_velocity[body].linear,
          .angular = solver.velocity[body].angular - solver.free_velocity[body].angular};
}

/// m/s. Contacts also open as a sunken stack is lifted, or as a squeezed bed gives way, but more slowly than this.
float least_rebound(float radius, const StepParameters& step) {
  const Tolerances& tolerances = step.tolerances;
  if (tolerances.gravity > 0) return tolerances.gravity * step.longest_substep / 4;
  return Tolerances::slop(tolerances.size(radius, radius)) / step.longest_dt;
}

}  // namespace

bool LineSearch::sum_bodies(const SolverContext& context) {
  const SolverBodies& solver = context.solver;
  const float least_jolt = least_jolt_in(context.step);
  bool any = false;
  // A parent comes before its children, so this also leaves each member pointing at its root.
  for (const BodyIndex body : group_.set.bodies) {
    PlanScratch::Member& member = members_[body - first_];
    member.parent = members_[member.parent].parent;
    Island& island = islands_[member.parent];
    if (member.parent == body - first_) island = {.scale = 1};
    const Twist impulses = contact_impulses(solver, body);
    const Twist& external = group_.set.plain ? solver.gravity_impulse : solver.external_impulse[body];
    const float mass = 1 / solver.velocity[body].inverse_mass;
    island.effect += mass * length_squared(impulses.linear) + length_squared(impulses.angular);
    island.weight += mass * length_squared(external.linear) + length_squared(external.angular);
    const Vec3 jolt = abs(impulses.linear + external.linear);
    island.is_struck |= std::max({jolt.x, jolt.y, jolt.z}) > least_jolt;
    island.is_exempt |= member.jointed;  // Its joints' impulses would have to be scaled too.
    any |= ++island.bodies > 1 && island.is_struck;
  }
  return any;
}

void LineSearch::add_contact(BodyIndex body, unsigned flags, float load, float work) {
  Island& island = island_of(body);
  island.load += load;
  island.work += work;
  ++island.contacts;
  // These are meant to give energy back.
  island.is_exempt |= (flags & (Contact::Bouncy | Contact::Elastic)) != 0;
}

bool LineSearch::choose_scales(const SolverContext& context) {
  bool any = false;
  for (const BodyIndex body : group_.set.bodies) {
    if (members_[body - first_].parent != body - first_) continue;
    Island& island = islands_[body - first_];
    // One contact alone has no use for the search: the solver takes back all that it overshoots by.
    if (!island.is_struck || island.is_exempt || island.bodies < 2 || island.contacts < 2) continue;
    const float least_speed = least_rebound(context.bodies.poses[body].bounding_radius, context.step);
    if (!(island.work > island.load * least_speed && island.effect > island.weight)) continue;
    // The impulses must still bear the island's weight.
    island.scale = std::max(1 - island.work / island.effect, std::sqrt(island.weight / island.effect));
    any = true;
  }
  return any;
}

void LineSearch::scale_warm_start(const SolverContext& context) {
  // The load in a driven box is no weight, so nothing would tell how much of it must be kept.
  if (context.step.tolerances.is_box_driven || !sum_bodies(context)) return;
  tell_of_contacts(group_.runs, context, *this);
  if (!choose_scales(context)) return;
  scale_impulses(group_.runs, *this);
  for (const BodyIndex body : group_.set.bodies) {
    const float less = 1 - scale_of(body);
    if (less == 0) continue;
    const Twist impulses = contact_impulses(context.solver, body);
    context.solver.velocity[body].linear -= impulses.linear * less;
    context.solver.velocity[body].angular -= impulses.angular * less;
  }
}

}  // namespace scree::SCREE_ISA

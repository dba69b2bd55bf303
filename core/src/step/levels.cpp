#include "step/levels.hpp"

#include <algorithm>

#include "dynamics/contacts/rank_boundary.hpp"
#include "dynamics/integration/force_field.hpp"
#include "dynamics/integration/integrate.hpp"
#include "dynamics/refinement/measure.hpp"
#include "dynamics/refinement/presses.hpp"
#include "dynamics/refinement/squeezes.hpp"
#include "dynamics/solver/joints/jointed_bodies.hpp"
#include "dynamics/solver/solver.hpp"
#include "model/bodies/validity.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr int parts_per_split = 4;

std::size_t splits_for(Verdict verdict) { return verdict == Verdict::StiffenTwice ? 2 : 1; }

int parts_for(Verdict verdict) {
  int parts = 1;
  for (std::size_t split = 0; split < splits_for(verdict); ++split) parts *= parts_per_split;
  return parts;
}

StepParameters part_of(StepParameters step, Verdict verdict, bool is_collective) {
  const float substep = step.substep;
  step.dt /= static_cast<float>(parts_for(verdict));
  if (verdict == Verdict::Split) step.substeps = (step.substeps + parts_per_split - 1) / parts_per_split;
  step.substep = step.dt / static_cast<float>(step.substeps);
  step.steady_substep *= step.substep / substep;
  step.tolerances.dt = step.dt;
  step.boundary = is_collective ? &step.boundary->for_parts() : nullptr;
  return step;
}

void withdraw_islands(const Pass& pass, bool any_excess, bool solved) {
  const Dynamics& s = pass.dynamics;
  Workspace& work = pass.work;
  const bool may_stiffen_twice =
      pass.depth + splits_for(Verdict::StiffenTwice) <= static_cast<std::size_t>(s.settings.max_refinement);
  if (work.verdicts.judge({pass.contacts, work.solver.joints, pass.step, any_excess, may_stiffen_twice}, s.bodies,
                          s.team))
    work.refined.withdraw(work.verdicts, solved, pass.contacts, work.solver.joints, s.joints, s.bodies, s.team);
}

/// Casts the trails of a group's bullets, since a mark, against the dynamic bodies that the group has left out.
void find_misses(const Pass& outer, const RefinedBodies::Group& group, std::size_t mark) {
  const Dynamics& s = outer.dynamics;
  const Workspace& work = outer.work;
  const auto bystander_at = [&](BodyIndex outer_index) -> std::optional<BulletTrails::Bystander> {
    if (group.has(outer_index)) return std::nullopt;
    Path path = Path::of(s.bodies, group.index_of_bystander(outer_index), 0);
    if (work.solver.bodies.in_contact[outer_index] != 0 && !work.verdicts.refines(outer_index))
      path.velocity = work.solver.bodies.displacement[outer_index].linear / outer.step.dt;
    const auto is_left_to_cast = [](const Contact& contact) { return contact.has(Contact::Distant); };
    return {{path, std::ranges::any_of(outer.contacts.contacts_in(s.bodies.contacts[path.index]), is_left_to_cast)}};
  };
  s.trails.find_misses(mark, {s.bodies, s.shapes, s.resting, outer.step, work.boxes, bystander_at}, s.team);
}

bool take_parts(const Pass& outer, Verdict verdict) {
  const Dynamics& s = outer.dynamics;
  RefinedBodies& refined = outer.work.refined;
  RefinedBodies::Group group(refined, outer.work.verdicts, verdict, outer.work.boxes, outer.work.solver.joints,
                             s.bodies, s.team);
  const bool is_collective = outer.work.verdicts.is_collective(verdict);
  if (group.empty() && !is_collective) return true;
  const std::size_t depth = outer.depth + splits_for(verdict);
  Level& level = s.level_below(depth - 1);
  StepParameters step = part_of(outer.step, verdict, is_collective);
  group.shorten_lag(outer.step, step, s.joints);
  s.joints.changed = group.has_joints() || !level.work.solver.joints.empty();
  level.work.solver.joints.articulations.is_part_of_crowd = outer.work.solver.joints.articulations.has_crowd;
  const std::size_t mark = s.trails.mark();
  s.trails.record_places(s.bodies, outer.step.start);
  for (int part = 0; part < parts_for(verdict); ++part) {
    step.start = outer.step.start + static_cast<float>(part) * step.dt;
    if (part > 0) group.start_part();
    if (is_collective && part > 0) step.boundary->update_ghosts(s.bodies);
    const ContactStore& earlier = part == 0 ? outer.contacts : level.contacts;
    if (!s.run_phases({s, level.work, level.contacts, earlier, step, depth, /*is_first_part=*/part == 0})) {
      for (BodyIndex index = 0; index < s.bodies.awake_count; ++index) {
        const std::uint8_t fault = level.work.solver.bodies.in_contact[index];
        if (fault >= BadField) outer.work.solver.bodies.in_contact[group.outer_index(index)] = fault;
      }
      return false;
    }
    group.end_part(s.joints);
    s.trails.record_impacts(s.bodies, s.waypoints_of_part, step.start);
    s.trails.record_places(s.bodies, double{step.start} + step.dt);
  }
  if (s.trails.mark() != mark) find_misses(outer, group, mark);
  if (outer.depth == 0 && s.trails.calls_for_new_attempt()) return false;
  refined.any_rested |= level.work.any_rested;
  outer.work.solver.joints.any_overloaded |= group.finish(parts_for(verdict), level.contacts, outer.contacts, s.joints);
  level.contacts.release_lists();
  return true;
}

bool solve_and_refine(const Pass& pass) {
  const Dynamics& s = pass.dynamics;
  Workspace& work = pass.work;
  const bool may_refine = pass.depth < static_cast<std::size_t>(s.settings.max_refinement);
  work.solver.joints.update(s.joints, s.bodies);
  if (pass.depth == 0) demand_for_squeezes(s.shapes, pass.contacts, pass.step, s.bodies, s.team);
  const bool had_excess = review_demands(s.shapes, pass.step, s.bodies, s.team);
  const bool judges_first = may_refine && (pass.step.boundary == nullptr || pass.step.boundary->has_demands);
  if (judges_first) withdraw_islands(pass, had_excess, /*solved=*/false);
  for (Articulation& articulation : work.solver.joints.articulations.all)
    articulation.is_withdrawn = work.verdicts.refines(articulation.host);

  const std::optional<std::size_t> contacts =
      solve_constraints(s.bodies, s.shapes, pass.contacts, s.joints, pass.step, work.solver, s.team);
  work.solver.arena.reset();  // The parts can have the batches' memory.
  if (!contacts) return false;
  if (pass.depth == 0) s.profiler.counts.contacts = *contacts;
  const bool buckles =
      work.buckling.run({s.shapes, pass.contacts, s.joints, work.solver.bodies, pass.step}, s.bodies, s.team);
  const MeasureInputs measured{s.shapes, pass.contacts, s.joints, work.solver, work.verdicts, pass.step};
  const bool any_excess =
      measure_demands(measured, work.activities, s.bodies, s.team) || buckles || (had_excess && !judges_first);
  if (any_excess) discount_presses(measured, work.verdicts, s.bodies, work.solver.arena, s.team);
  if (may_refine) {
    withdraw_islands(pass, any_excess, /*solved=*/true);
  } else {
    s.census.note_held_back({pass.contacts, work.solver.joints, pass.step, any_excess}, s.bodies, s.team);
  }
  s.census.note_solved(s.shapes, work.solver, work.verdicts, pass.step, s.bodies, s.team);
  if (pass.depth == 0) work.verdicts.forget_demands_that_were_met(pass.step, s.bodies, s.team);
  s.profiler.end_phase(Phase::Solver);

  if (pass.step.field != nullptr) fly_through_field(s.bodies, work.solver.bodies, pass.step, work.flights, s.team);
  s.profiler.end_phase(Phase::Integrate);
  if (work.refined.empty()) return true;
  work.refined.restore_joints(s.joints);
  return take_parts(pass, Verdict::Split) && take_parts(pass, Verdict::Stiffen) &&
         take_parts(pass, Verdict::StiffenTwice);
}

}  // namespace

bool solve_islands(const Pass& pass) {
  Workspace& work = pass.work;
  const Bodies& bodies = pass.dynamics.bodies;
  work.fast_motions.start(bodies.awake_count);
  work.verdicts.clear();
  work.refined.clear();
  work.verdicts.joined.clear();
  for (const auto& [bullet, other] : pass.dynamics.trails.misses()) {
    const BodyPair pair{bodies.slots[bullet].index, bodies.slots[other].index};
    if (bodies.is_awake(pair.a) && bodies.is_awake(pair.b)) work.verdicts.joined.push_back(pair);
  }
  try {
    if (solve_and_refine(pass)) return true;
  } catch (...) {
    work.refined.restore_joints(pass.dynamics.joints);
    throw;
  }
  work.refined.restore_joints(pass.dynamics.joints);
  return false;
}

bool move_bodies(const Pass& pass) {
  const Dynamics& s = pass.dynamics;
  Workspace& work = pass.work;
  const Integrated moved =
      integrate(s.bodies, {s.shapes, work.solver.bodies, work.flights, pass.step}, work.fast_motions, s.team);
  work.any_rested = moved.rested;
  settle_joints(work.solver.joints, work.solver.bodies, s.joints, s.bodies, s.team);
  if (!work.refined.empty()) {
    work.fast_motions.erase_if([&](const FastMotion& fast_motion) { return work.verdicts.refines(fast_motion.index); });
    work.refined.commit(s.bodies, work.fast_motions, s.team);
    work.any_rested |= work.refined.any_rested;
  }
  if (const RankBoundary* const boundary = pass.step.boundary; boundary != nullptr)
    work.fast_motions.erase_if(
        [&](const FastMotion& motion) { return boundary->has_role(motion.index, RankBoundary::Role::Ghost); });
  return moved.held_back;
}

bool fault_held_back(const Bodies& bodies, SolverBodies& solver) {
  bool any = false;
  for (BodyIndex index = 0; index < bodies.awake_count; ++index) {
    if (bodies.velocities[index].rest_time != held_back || bodies.traits[index].has(Traits::Fixed)) continue;
    solver.in_contact[index] = Spoiled;
    any = true;
  }
  return any;
}

}  // namespace scree::SCREE_ISA

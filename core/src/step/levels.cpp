#include "step/levels.hpp"

#include <algorithm>

#include "collision/narrowphase/narrow_phase.hpp"
#include "dynamics/integration/force_field.hpp"
#include "dynamics/refinement/demands.hpp"
#include "dynamics/solver/joints/jointed_bodies.hpp"
#include "dynamics/solver/solver.hpp"
#include "model/bodies/swept_bounds.hpp"
#include "model/bodies/validity.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr int parts_a_split = 4;

StepParameters part_of(StepParameters step, Verdict verdict, bool is_collective) {
  const float substep = step.substep;
  step.dt /= parts_a_split;
  if (verdict == Verdict::Split) step.substeps = (step.substeps + parts_a_split - 1) / parts_a_split;
  step.substep = step.dt / static_cast<float>(step.substeps);
  step.steady_substep *= step.substep / substep;
  step.tolerances.dt = step.dt;
  step.boundary = is_collective ? &step.boundary->for_parts() : nullptr;
  return step;
}

void withdraw_islands(const Pass& pass, bool any_excess, bool solved) {
  Simulation& s = pass.simulation;
  Workspace& work = pass.work;
  if (work.verdicts.judge({pass.contacts, work.solver.joints, pass.step, any_excess}, s.bodies, s.team))
    work.refined.withdraw(work.verdicts, solved, pass.contacts, work.solver.joints, s.joints, s.bodies, s.team);
}

bool has_excess(const Bodies& bodies, const StepParameters& step) {
  return bodies.any_demand && std::ranges::any_of(std::span(bodies.demands).first(bodies.awake_count),
                                                  [&](const Demand& demand) { return Excess(demand, step).any(); });
}

/// An island that bears the host's own step has nothing to come down from.
void forget_demands_that_were_met(const Verdicts& verdicts, Bodies& bodies) {
  if (!bodies.any_demand) return;
  for (BodyIndex index = 0; index < bodies.awake_count; ++index) {
    if (!verdicts.refines(index)) bodies.demands[index] = {};
  }
}

/// Marks the dynamic bodies that were kept from an unsound state, and returns whether there are none.
bool check_held_back(const Pass& pass) {
  const Bodies& bodies = pass.simulation.bodies;
  bool valid = true;
  for (BodyIndex index = 0; index < bodies.awake_count; ++index) {
    if (bodies.velocities[index].rest_time != held_back || bodies.traits[index].has(Traits::Fixed)) continue;
    pass.work.solver.bodies.in_contact[index] = Spoiled;
    valid = false;
  }
  return valid;
}

/// `earlier` has the contacts to start from. Returns as `solve_islands` does.
bool take_part(const Pass& pass, const ContactStore& earlier, bool& any_rested) {
  Simulation& s = pass.simulation;
  Workspace& work = pass.work;
  work.solver.arena.reset();
  find_swept_bounds(s.bodies, s.shapes, pass.step, 0, work.boxes, s.team);
  s.profiler.end_phase(Phase::Bounds);
  sweep_and_prune(work.boxes, s.bodies.tiles(), s.bodies.moves == 0, work.sweep, s.team);
  s.profiler.end_phase(Phase::BroadPhase);
  if (pass.step.boundary != nullptr) pass.step.boundary->find_roles();
  s.census.note_level(s.bodies, pass.step, pass.depth);
  find_contacts({s.bodies, s.shapes, earlier, pass.step, find_near_triangles}, work.boxes, work.sweep,
                s.resting.statics(), s.narrow_scratch, pass.contacts, s.bodies, s.team);
  s.bodies.moves = 0;
  s.profiler.end_phase(Phase::NarrowPhase);
  if (!solve_islands(pass)) return false;
  s.reporter.record_part(s.bodies, s.shapes, pass.contacts, pass.step);

  // A joint breaks by its mean reaction over the host's step.
  work.solver.joints.any_overloaded = false;
  const Integrated moved = move_bodies(pass);
  any_rested = moved.rested;
  s.profiler.end_phase(Phase::Integrate);
  if (moved.held_back && !check_held_back(pass)) return false;

  const bool any_held_back = cast_fast_bodies({s.bodies, s.shapes, s.joints, s.resting, nullptr, pass.step},
                                              work.fast_motions, s.part_casts, s.team);
  s.reporter.record_impacts(s.part_casts.impacts, pass.step);
  s.profiler.end_phase(Phase::Continuous);
  return !any_held_back || check_held_back(pass);
}

bool take_parts(const Pass& outer, Verdict verdict) {
  Simulation& s = outer.simulation;
  RefinedBodies& refined = outer.work.refined;
  const RefinedBodies::Group group(refined, outer.work.verdicts, verdict, outer.work.boxes, outer.work.solver.joints,
                                   s.bodies);
  const bool is_collective = outer.work.verdicts.is_collective(verdict);
  if (group.empty() && !is_collective) return true;
  std::optional<Level>& level = s.levels[outer.depth];
  if (!level) level.emplace(s.pool, s.sort_space, s.team.size(), s.settings.memory);
  StepParameters step = part_of(outer.step, verdict, is_collective);
  const Pass pass{s, level->work, level->contacts, step, outer.depth + 1};
  group.shorten_lag(outer.step, step, s.joints);
  s.joints.changed = group.has_joints() || !pass.work.solver.joints.empty();
  bool rested = false;
  for (int part = 0; part < parts_a_split; ++part) {
    step.start = outer.step.start + static_cast<float>(part) * step.dt;
    group.start_part();
    if (is_collective && part > 0) step.boundary->update_ghosts(s.bodies);
    if (!take_part(pass, part == 0 ? outer.contacts : pass.contacts, rested)) {
      for (BodyIndex index = 0; index < s.bodies.awake_count; ++index) {
        const std::uint8_t fault = pass.work.solver.bodies.in_contact[index];
        if (fault >= BadField) outer.work.solver.bodies.in_contact[group.outer_index(index)] = fault;
      }
      return false;
    }
    group.end_part(s.joints);
  }
  refined.any_rested |= rested;
  outer.work.solver.joints.any_overloaded |= group.finish(parts_a_split, pass.contacts, outer.contacts, s.joints);
  return true;
}

bool solve_and_refine(const Pass& pass) {
  Simulation& s = pass.simulation;
  Workspace& work = pass.work;
  const bool may_refine = pass.depth < static_cast<std::size_t>(s.settings.max_refinement);
  work.solver.joints.update(s.joints, s.bodies);
  if (may_refine && (pass.step.boundary == nullptr || pass.step.boundary->has_demands))
    withdraw_islands(pass, has_excess(s.bodies, pass.step), /*solved=*/false);

  const std::optional<std::size_t> contacts =
      solve_constraints(s.bodies, s.shapes, pass.contacts, s.joints, pass.step, work.solver, s.team);
  if (!contacts) return false;
  if (pass.depth == 0) s.profiler.counts.contacts = *contacts;
  const bool buckles =
      work.buckling.run({s.shapes, pass.contacts, s.joints, work.solver.bodies, pass.step}, s.bodies, s.team);
  const bool any_excess =
      measure_demands(s.shapes, pass.contacts, s.joints, work.solver, work.verdicts, pass.step, s.bodies, s.team) ||
      buckles;
  if (may_refine) {
    withdraw_islands(pass, any_excess, /*solved=*/true);
  } else {
    s.census.note_held_back({pass.contacts, work.solver.joints, pass.step, any_excess}, s.bodies, s.team);
  }
  s.census.note_solved(s.shapes, work.solver, work.verdicts, pass.step, s.bodies, s.team);
  if (pass.depth == 0) forget_demands_that_were_met(work.verdicts, s.bodies);
  s.profiler.end_phase(Phase::Solver);

  if (pass.step.field != nullptr) fly_through_field(s.bodies, work.solver.bodies, pass.step, work.flights, s.team);
  s.profiler.end_phase(Phase::Integrate);
  if (work.refined.empty()) return true;
  work.refined.restore_joints(s.joints);
  return take_parts(pass, Verdict::Split) && take_parts(pass, Verdict::Stiffen);
}

}  // namespace

bool solve_islands(const Pass& pass) {
  Workspace& work = pass.work;
  work.fast_motions.start(pass.simulation.bodies.awake_count);
  work.verdicts.clear();
  work.refined.clear();
  try {
    if (solve_and_refine(pass)) return true;
  } catch (...) {
    work.refined.restore_joints(pass.simulation.joints);
    throw;
  }
  work.refined.restore_joints(pass.simulation.joints);
  return false;
}

Integrated move_bodies(const Pass& pass) {
  Simulation& s = pass.simulation;
  Workspace& work = pass.work;
  Integrated moved =
      integrate(s.bodies, {s.shapes, work.solver.bodies, work.flights, pass.step}, work.fast_motions, s.team);
  settle_joints(work.solver.joints, work.solver.bodies, s.joints, s.bodies, s.team);
  if (!work.refined.empty()) {
    work.fast_motions.erase_if([&](const FastMotion& fast_motion) { return work.verdicts.refines(fast_motion.index); });
    work.refined.commit(s.bodies, work.fast_motions);
    moved.rested |= work.refined.any_rested;
  }
  if (const RankBoundary* const boundary = pass.step.boundary; boundary != nullptr)
    work.fast_motions.erase_if(
        [&](const FastMotion& d) { return boundary->has_role(d.index, RankBoundary::Role::Ghost); });
  return moved;
}

}  // namespace scree::SCREE_ISA

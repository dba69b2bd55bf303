// The step: its phases in order, and what each is given.
#include <exception>
#include <new>

#include "collision/narrowphase/narrow_phase.hpp"
#include "dynamics/contacts/rank_boundary.hpp"
#include "dynamics/refinement/demands.hpp"
#include "model/bodies/swept_bounds.hpp"
#include "step/levels.hpp"
#include "step/set_aside.hpp"

namespace scree::SCREE_ISA {
namespace {

/// Joins the dynamic bodies that are jointed or whose boxes overlap. Contacts would not do: new bodies have none yet.
void find_clusters(Simulation& s, const StepParameters& step, UnionFind& clusters) {
  find_swept_bounds(s.bodies, s.shapes, step, 0, s.work.boxes, s.team);
  sweep_and_prune(s.work.boxes, s.bodies.tiles(), s.bodies.moves == 0, s.work.sweep, s.team);
  clusters.reset(s.team, s.bodies.awake_count);
  s.team.for_each("find clusters", s.bodies.tiles().count(), [&](std::size_t tile, std::size_t worker) {
    Buffer<BodyPair>& pairs = s.narrow_scratch[worker].awake_pairs;
    pairs.clear();
    append_pairs(s.work.sweep, s.work.boxes, static_cast<std::uint32_t>(tile), worker, pairs);
    for (const auto& [a, b] : pairs) {
      if (!s.bodies.traits[a].has(Traits::Fixed) && !s.bodies.traits[b].has(Traits::Fixed)) clusters.unite(a, b);
    }
  });
  s.joints.changed = s.joints.changed || s.bodies.moves != 0;
  s.work.solver.joints.update(s.joints, s.bodies);
  for (const JointLink& link : s.work.solver.joints.links) clusters.unite(link.hosts[0], link.hosts[1]);
}

void sort_bodies_if_due(Simulation& s, const StepParameters& step) {
  s.work.solver.arena.reset();
  if (!s.order.is_due(s.bodies)) return;
  find_clusters(s, step, s.island_scratch.islands);
  sort_awake_bodies(s.bodies, {s.island_scratch.islands, s.cluster_sizes}, s.sort_space, s.work.solver.arena, s.team);
  s.work.solver.arena.reset();
  s.order = {.sorted = true};
}

/// Islands wake whole, and two that touch are one, so the newly woken cannot be touching any other sleeper.
void wake_disturbed(Simulation& s, const NarrowInputs& inputs) {
  s.resting.tidy();
  if (s.resting.sleepers().empty()) return;
  const BodyIndex first_woken = s.bodies.awake_count;
  find_disturbed_sleepers(inputs, s.work.boxes, s.resting.sleepers(), s.narrow_scratch, s.disturbed, s.team);
  for (const Slot slot : s.disturbed) s.resting.wake(slot);
  find_swept_bounds(s.bodies, s.shapes, inputs.step, first_woken, s.work.boxes, s.team);
}

void collide(Simulation& s, const NarrowInputs& inputs) {
  if (s.boundary != nullptr) s.boundary->find_roles();
  const PairCounts pairs = find_contacts(inputs, s.work.boxes, s.work.sweep, s.resting.statics(), s.narrow_scratch,
                                         s.contacts, s.bodies, s.team);
  s.order.record_step(s.bodies.moves, pairs.awake, pairs.crossing);
  s.joints.changed = s.joints.changed || s.bodies.moves != 0;
  s.bodies.moves = 0;
  s.bodies.reshaped = false;
  s.profiler.counts.pairs = pairs.awake + pairs.resting;
  s.profiler.counts.awake_bodies = s.bodies.awake_count + s.bodies.shapeless_count;
}

/// Returns false if some body's result cannot be used.
bool solve(Simulation& s, const StepParameters& step) {
  s.joints.start_step();
  s.reporter.start_step();
  s.census.start_step();
  if (!solve_islands({s, s.work, s.contacts, step})) return false;
  s.census.end_step(s.work.verdicts, s.bodies, s.profiler.counts);
  s.reporter.record_contacts(s.bodies, s.shapes, s.contacts, step, s.team);
  s.profiler.end_phase(Phase::Report);
  return true;
}

/// Works out where every body goes, and makes the last allocations that the step cannot do without. No body moves
/// yet. Returns as `solve` does.
bool foresee(Simulation& s, const StepParameters& step) {
  const NarrowInputs inputs{s.bodies, s.shapes, s.contacts, step, find_near_triangles};

  sort_bodies_if_due(s, step);
  s.profiler.end_phase(Phase::Sort);

  find_swept_bounds(s.bodies, s.shapes, step, 0, s.work.boxes, s.team);
  s.profiler.end_phase(Phase::Bounds);

  wake_disturbed(s, inputs);
  s.profiler.end_phase(Phase::Wake);

  sweep_and_prune(s.work.boxes, s.bodies.tiles(), s.bodies.moves == 0, s.work.sweep, s.team);
  s.profiler.end_phase(Phase::BroadPhase);

  fade_demands(s.bodies, s.team);
  collide(s, inputs);
  s.profiler.end_phase(Phase::NarrowPhase);

  s.forces.apply(s.bodies, s.contacts, step, s.team);
  try {
    bool valid = false;
    // If the executor has failed to start, the end of a run is where that comes out.
    s.team.run([&] { valid = solve(s, step); });
    return valid;
  } catch (...) {
    s.forces.take_back(s.bodies);
    throw;
  }
}

/// Returns whatever a custom shape throws, which must wait until the step is whole.
std::exception_ptr cast_fast(Simulation& s, const StepParameters& step) try {
  if (cast_fast_bodies({s.bodies, s.shapes, s.joints, s.resting, &s.index, step}, s.work.fast_motions, s.fast_bodies,
                       s.team))
    list_held_back(s);
  return nullptr;
} catch (...) {
  return std::current_exception();
}

/// The bodies have moved by now, so running out of memory must not fail the step. Both jobs can wait for a later one.
void tidy_up(Simulation& s, bool any_rested) try {
  constexpr std::uint32_t steps_between_island_searches = 8;
  // The contacts name rows, which no longer hold if a body has been woken or set aside since they were found.
  if (any_rested && s.step_number % steps_between_island_searches == 0 && s.bodies.moves == 0) {
    sleep_resting_islands(s.bodies, s.contacts, s.joints, s.work.solver.joints, s.resting, s.island_scratch, s.team);
  }
  s.pool.keep_spare();
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
}

}  // namespace

void run_phases(Simulation& s, const StepParameters& step) {
  s.set_aside.clear();
  set_aside_broken_shapes(s);
  // Faults are marked only on awake bodies, and each failed attempt leaves at least one fewer of those.
  for (int attempt = 0; !foresee(s, step); ++attempt) {
    set_aside_culprits(s, step, attempt);
    if (step.boundary != nullptr) return;  // The other processes would not join in a second try.
  }

  const Integrated moved = move_bodies({s, s.work, s.contacts, step});
  if (moved.held_back) list_held_back(s);
  s.bodies.changes.note_all();
  ++s.step_number;
  s.steady_substep = step.steady_substep;
  s.profiler.end_phase(Phase::Integrate);

  const std::exception_ptr failure = cast_fast(s, step);
  set_aside_listed(s);
  s.profiler.end_phase(Phase::Continuous);

  s.joints.end_step();
  s.reporter.record_motion(s.bodies, s.team);
  tidy_up(s, moved.rested);
  s.profiler.end_phase(Phase::Sleep);

  s.reporter.finish_step(s.bodies, s.shapes, s.index, s.fast_bodies.impacts, step, s.team);
  s.profiler.end_phase(Phase::Report);
  if (failure) std::rethrow_exception(failure);
}

Overlap probe_overlaps(Simulation& s, const StepParameters& step) {
  s.resting.tidy();
  find_swept_bounds(s.bodies, s.shapes, step, 0, s.work.boxes, s.team);
  sweep_and_prune(s.work.boxes, s.bodies.tiles(), s.bodies.moves == 0, s.work.sweep, s.team);
  const NarrowInputs inputs{s.bodies, s.shapes, s.contacts, step, find_near_triangles, /*afresh=*/true};
  return deepest_overlap(inputs, s.work.boxes, s.work.sweep, {&s.resting.statics(), &s.resting.sleepers()},
                         s.narrow_scratch, s.team);
}

}  // namespace scree::SCREE_ISA

// The step: its phases in order, and what each is given.
#include <array>
#include <exception>
#include <new>

#include "collision/narrowphase/culling.hpp"
#include "collision/narrowphase/narrow_phase.hpp"
#include "dynamics/contacts/rank_boundary.hpp"
#include "model/bodies/colliders.hpp"
#include "model/bodies/swept_bounds.hpp"
#include "step/box_stress.hpp"
#include "step/levels.hpp"
#include "step/set_aside.hpp"
#include "step/simulation.hpp"

namespace scree::SCREE_ISA {
namespace {

void find_awake_pairs(Simulation& s, const StepParameters& step, bool reordered, Workspace& work) {
  const auto collider_of = [&](BodyIndex index) { return moving_collider(s.bodies, step, index); };
  sweep_and_prune(work.boxes, collider_of, s.bodies.tiles(), !reordered, work.sweep, s.team);
  if (s.bodies.space.is_on()) list_awake_images(s.bodies, step, work.boxes, work.images, s.team);
}

const RestingSearch& search_of_statics(Simulation& s, Workspace& work) {
  return prepare_resting_search(s.bodies, s.shapes, work.boxes, s.resting.statics(), work.statics, s.team);
}

const RestingSearch& search_of_sleepers(Simulation& s, Workspace& work) {
  return prepare_resting_search(s.bodies, s.shapes, work.boxes, s.resting.sleepers(), work.sleepers, s.team);
}

/// Takes the awake bodies through the phases once, for the whole step or for one part of it.
class Phases {
 public:
  Phases(Simulation& simulation, const Pass& pass)
      : s_(simulation), scratch_(simulation.scratch), pass_(pass), work_(pass.work), step_(pass.step) {}

  /// Returns false if the step must start again, as `solve_islands` says. A whole step has then moved nothing.
  bool run() {
    struct Entry {
      Phase phase;
      void (Phases::*run)();
      bool runs_in_parts;
    };
    static constexpr std::array<Entry, phase_count> phases{{
        {Phase::Sort, &Phases::sort, false},
        {Phase::Bounds, &Phases::bounds, true},
        {Phase::Wake, &Phases::wake, false},
        {Phase::BroadPhase, &Phases::broad_phase, true},
        {Phase::NarrowPhase, &Phases::narrow_phase, true},
        {Phase::Solver, &Phases::solver, true},
        {Phase::Integrate, &Phases::integrate, true},
        {Phase::Continuous, &Phases::continuous, true},
        {Phase::Sleep, &Phases::sleep, false},
        {Phase::Report, &Phases::report, false},
    }};
    set_time_of_box(0);
    work_.solver.arena.reset();
    if (is_part()) s_.trajectories.steer(s_.bodies, s_.shapes, step_);
    for (const Entry& entry : phases) {
      if (is_part() && !entry.runs_in_parts) continue;
      (this->*entry.run)();
      s_.profiler.end_phase(entry.phase);
      if (has_fault_) return false;
    }
    if (deferred_) std::rethrow_exception(deferred_);
    return true;
  }

 private:
  [[nodiscard]] bool is_part() const { return pass_.depth > 0; }

  /// Whether any awake body has a different index than when the earlier contacts were found.
  [[nodiscard]] bool reordered() const { return is_part() ? pass_.is_first_part : s_.bodies.index_changes != 0; }

  [[nodiscard]] NarrowInputs narrow_inputs() const {
    return {s_.bodies, s_.shapes, pass_.earlier_contacts, step_, reordered(), /*afresh=*/false, &work_.images};
  }

  /// Puts the copies of a periodic box where they are at some time into this pass.
  void set_time_of_box(float seconds) {
    if (s_.bodies.space.is_driven()) s_.bodies.space.set_time(double{step_.start} + seconds);
  }
  [[nodiscard]] bool measures_stress() const { return s_.bodies.space.is_on() && step_.report_contacts; }

  /// Returns as `solve_islands` does.
  bool solve_and_sum_stress() {
    const bool is_solved = solve_islands(pass_);
    set_time_of_box(0);
    if (is_solved && measures_stress()) scratch_.box_totals += sum_contacts(s_.bodies, pass_.contacts, step_, s_.team);
    return is_solved;
  }

  void sort() {
    if (!s_.order.is_due(s_.bodies.tiles(), s_.bodies.index_changes)) return;
    UnionFind& clusters = work_.islands.sets;
    find_clusters(clusters);
    sort_awake_bodies(s_.bodies, clusters, work_.solver.arena, s_.team);
    work_.solver.arena.reset();
    s_.order = {.sorted = true};
  }

  /// Joins the dynamic bodies that are jointed or may collide. It cannot use contacts: new bodies have none.
  void find_clusters(UnionFind& clusters) {
    const Bodies& bodies = s_.bodies;
    bounds();
    broad_phase();
    clusters.reset(s_.team, bodies.awake_count);
    s_.team.for_each("find clusters", bodies.tiles().count(), [&](std::size_t tile, std::size_t worker) {
      Buffer<BodyPair>& pairs = scratch_.narrow[worker].awake_pairs;
      pairs.clear();
      append_pairs(work_.sweep, work_.boxes, static_cast<std::uint32_t>(tile), worker, pairs);
      cull_by_spheres(narrow_inputs(), pairs);
      cull_by_filters(bodies, pairs);
      for (const auto& [a, b] : pairs) {
        if (!bodies.traits[a].has(Traits::Fixed) && !bodies.traits[b].has(Traits::Fixed)) clusters.unite(a, b);
      }
    });
    s_.joints.changed |= reordered();
    work_.solver.joints.update(s_.joints, s_.bodies);
    for (const JointLink& link : work_.solver.joints.links) clusters.unite(link.hosts[0], link.hosts[1]);
  }

  void bounds() { find_swept_bounds(s_.bodies, s_.shapes, step_, 0, work_.boxes, s_.team); }

  /// One round is enough: an island wakes whole, and it cannot be touching another sleeping island.
  void wake() {
    s_.resting.tidy(&s_.team);
    if (s_.resting.sleepers().empty()) return;
    const BodyIndex first_woken = s_.bodies.awake_count;
    find_disturbed_sleepers(narrow_inputs(), work_.boxes, search_of_sleepers(s_, work_), scratch_.narrow,
                            scratch_.disturbed, s_.team);
    s_.resting.wake_each(scratch_.disturbed);
    wake_swept_bodies(s_.bodies, s_.shapes, step_.dt, s_.resting);
    find_swept_bounds(s_.bodies, s_.shapes, step_, first_woken, work_.boxes, s_.team);
  }

  void broad_phase() { find_awake_pairs(s_, step_, reordered(), work_); }

  void narrow_phase() {
    if (step_.boundary != nullptr) step_.boundary->find_roles();
    const PairCounts pairs = find_contacts(narrow_inputs(), work_.boxes, work_.sweep, search_of_statics(s_, work_),
                                           scratch_.narrow, scratch_.narrow_slices, pass_.contacts, s_.bodies, s_.team);
    if (is_part()) return;
    s_.order.record_step(s_.bodies.tiles(), s_.bodies.index_changes, pairs.awake, pairs.crossing);
    s_.joints.changed |= reordered();
    s_.bodies.any_demand |= reordered();  // A body that has woken brings the demand that it fell asleep with.
    s_.bodies.index_changes = 0;
    s_.bodies.reshaped = false;
    s_.profiler.counts.pairs = pairs.awake + pairs.resting;
    s_.profiler.counts.awake_bodies = s_.bodies.awake_count + s_.bodies.shapeless_count;
  }

  /// An island for which the step is too long comes back through all these phases, once for each part.
  void solver() {
    ShakenList shaken(s_.bodies, step_, work_.boxes, scratch_.shaking, work_.verdicts.shaken);
    s_.trajectories.list_shaken(s_.bodies, s_.joints, step_, work_.boxes, shaken);
    shaken.add_stirred(s_.shapes, pass_.contacts,
                       [&](BodyIndex index) { return s_.trajectories.find(s_.bodies.poses[index].slot) == nullptr; });
    is_part() ? solve_part() : solve_whole_step();
  }

  void solve_part() {
    if (pass_.is_first_part) s_.census.note_level(s_.bodies, step_, pass_.depth, s_.team);
    has_fault_ = !solve_and_sum_stress();
    if (has_fault_) return;
    s_.reporter.record_part(s_.bodies, s_.shapes, pass_.contacts, step_, s_.team);
    work_.solver.joints.any_overloaded = false;  // A joint breaks by its mean reaction over the whole step.
  }

  /// Also applies the lasting forces and records the contacts. After it, running out of memory cannot fail the step.
  void solve_whole_step() {
    s_.forces.apply(s_.bodies, s_.contacts, step_, s_.team);
    try {
      // If the executor has failed to start, `team.run` throws as it ends, which must be before any body moves.
      s_.team.run([&] {
        s_.joints.start_step();
        s_.reporter.start_step();
        s_.census.start_step();
        if (measures_stress()) scratch_.box_totals = sum_sleepers(s_.bodies, s_.contacts, step_, s_.team);
        has_fault_ = !solve_and_sum_stress();
        if (has_fault_) return;
        s_.census.end_step(work_.verdicts, s_.bodies, s_.profiler.counts);
        s_.reporter.record_contacts(s_.bodies, s_.shapes, s_.contacts, step_, s_.team);
        s_.profiler.end_phase(Phase::Report);
      });
    } catch (...) {
      s_.forces.take_back(s_.bodies);
      throw;
    }
  }

  void integrate() {
    if (move_bodies(pass_)) handle_held_back();
    if (is_part()) return;
    s_.bodies.changes.note_all();
    ++s_.step_number;
    s_.steady_substep = step_.steady_substep;
  }

  /// A part can still fail, since its bodies are put back. The whole step cannot, so it sets such bodies aside.
  void handle_held_back() {
    if (is_part()) {
      has_fault_ = fault_held_back(s_.bodies, work_.solver.bodies);
    } else {
      list_held_back(s_, work_.fast_motions);
    }
  }

  void continuous() {
    const auto cast = [&](QueryTrees* trees, CastState& casts) {
      if (cast_fast_bodies({s_.bodies, s_.shapes, s_.joints, s_.resting, trees, step_, scratch_.trails},
                           work_.fast_motions, casts, s_.team))
        handle_held_back();
      if (measures_stress()) scratch_.box_totals += sum_impacts(s_.bodies, casts.impacts, step_);
    };
    if (is_part()) {
      cast(nullptr, scratch_.part_casts);
      s_.reporter.record_impacts(s_.bodies, scratch_.part_casts.impacts, scratch_.part_casts.waypoints, step_);
      return;
    }
    try {
      cast(&s_.query_trees, scratch_.casts);
    } catch (...) {
      deferred_ = std::current_exception();
    }
    set_time_of_box(step_.dt);
    record_visits();
    set_aside_listed(s_);
    if (s_.bodies.space.is_on()) follow_box(s_, scratch_.box_totals, step_, s_.team);
  }

  void record_visits() {
    s_.profiler.end_phase(Phase::Continuous);
    try {
      s_.reporter.record_visits({s_.bodies, s_.shapes, s_.resting, scratch_.casts.waypoints, step_}, s_.team);
    } catch (...) {
      if (!deferred_) deferred_ = std::current_exception();
    }
    s_.profiler.end_phase(Phase::Report);
  }

  void sleep() {
    constexpr std::uint32_t steps_between_island_searches = 8;
    s_.joints.end_step();
    s_.reporter.record_motion(s_.bodies, s_.team);
    try {
      // The contacts hold body indices, which are stale if a body has been woken or set aside since the narrow phase.
      if (work_.any_rested && s_.step_number % steps_between_island_searches == 0 && !reordered())
        sleep_resting_islands(s_.bodies, s_.contacts, s_.joints, work_.solver.joints, s_.resting, scratch_.sleep,
                              s_.team);
      s_.pool.keep_spare();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
      // The bodies have moved, so the step must not fail now. Both jobs can wait for a later one.
    }
  }

  void report() { s_.reporter.finish_step(s_.bodies, scratch_.casts.impacts, step_, s_.team); }

  Simulation& s_;
  StepScratch& scratch_;
  const Pass& pass_;
  Workspace& work_;
  const StepParameters& step_;
  bool has_fault_ = false;
  std::exception_ptr
      deferred_;  ///< thrown by a user's function after the bodies moved, and held until the step is done
};

/// Gets ready to take the step again, after bullets have missed bodies that were not refined along with them.
void bring_in_missed_bodies(Simulation& s) {
  s.forces.take_back(s.bodies);
  forget_forces_across_gaps(s.contacts, s.bodies, s.team);
  for (const BulletTrails::Miss& miss : s.scratch.trails.misses()) s.resting.wake(miss.other);
}

}  // namespace

void run_step(Simulation& s, const StepParameters& step) {
  StepScratch& scratch = s.scratch;
  const auto level_below = [&](std::size_t depth) -> Level& {
    std::optional<Level>& level = scratch.levels[depth];
    return level ? *level : level.emplace(s.pool, s.team.size(), s.settings.memory);
  };
  const auto run_phases = [&](const Pass& pass) { return Phases(s, pass).run(); };
  const Dynamics dynamics{s.settings, s.shapes,      s.bodies,    s.joints,   s.census,
                          s.profiler, s.team,        level_below, run_phases, scratch.part_casts.waypoints,
                          s.resting,  scratch.trails};

  s.set_aside.clear();
  set_aside_broken_shapes(s);
  scratch.trails.start_step();
  // Only awake bodies have faults, and each attempt that has one sets at least one of them aside, so this ends.
  for (int faults = 0;;) {
    scratch.trails.start_attempt();
    if (run_phases({dynamics, scratch.work, s.contacts, s.contacts, step})) return;
    if (scratch.trails.calls_for_new_attempt()) {
      bring_in_missed_bodies(s);
      continue;
    }
    set_aside_culprits(s, {scratch.work.solver, step, faults++}, scratch.work.islands, s.team);
    if (step.boundary != nullptr) return;  // The other ranks would not join in a second attempt.
  }
}

Overlap probe_overlaps(Simulation& s, const StepParameters& step) {
  Workspace& work = s.scratch.work;
  const bool reordered = s.bodies.index_changes != 0;
  s.resting.tidy(&s.team);
  find_swept_bounds(s.bodies, s.shapes, step, 0, work.boxes, s.team);
  find_awake_pairs(s, step, reordered, work);
  const NarrowInputs inputs{s.bodies, s.shapes, s.contacts, step, reordered, /*afresh=*/true, &work.images};
  return deepest_overlap(inputs, work.boxes, work.sweep, {&search_of_statics(s, work), &search_of_sleepers(s, work)},
                         s.scratch.narrow, s.team);
}

}  // namespace scree::SCREE_ISA

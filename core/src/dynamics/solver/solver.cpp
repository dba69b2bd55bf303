#include "dynamics/solver/solver.hpp"

#include <algorithm>
#include <atomic>
#include <string_view>

#include "dynamics/integration/force_field.hpp"
#include "dynamics/solver/batch_runs.hpp"
#include "dynamics/solver/body_passes.hpp"
#include "dynamics/solver/joints/articulation_solver.hpp"
#include "dynamics/solver/joints/joint_runs.hpp"
#include "dynamics/solver/joints/jointed_bodies.hpp"
#include "dynamics/solver/schedules.hpp"
#include "dynamics/solver/tile_plan.hpp"
#include "dynamics/solver/wedges.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {
namespace {

using Runs = std::span<const BatchRun>;

/// This is a stage of its own, since an articulation may have bodies in several tiles.
template <class Schedule, class Pass>
void each_articulation(const Schedule& schedule, std::string_view name, const Pass& pass) {
  if (!schedule.has_articulations()) return;
  schedule.each_group_now(name, [&](const Group& group) {
    for (ArticulationSolver& articulation : std::span(group.articulations, group.articulation_count))
      pass(articulation);
  });
}

/// Makes the velocities satisfy the joints, between the two halves of `accelerate`. The warm start is unchanged.
template <class Schedule>
void conform_to_joints(const Schedule& schedule, const SolverContext& context) {
  if (context.joint_list.empty()) return;
  schedule.each_group([&](const Group& group) { conform_joints(group.joint_runs, context); });
  schedule.each_border_cell([&](Runs runs) { conform_joints(runs, context); });
  each_articulation(schedule, "conform articulations", [](ArticulationSolver& each) { each.solve(false); });
}

void prepare_group(const Group& group, const SolverContext& context) {
  if (!group.jointed_bodies.empty()) start_jointed_bodies(group.jointed_bodies, context);
  prepare_batches(group.joint_runs, context);
  prepare_batches(group.runs, context);
}

void advance_group(const Group& group, const SolverContext& context, int substep) {
  if (group.has_wedges) solve_wedged_bodies(group, context, substep);
  advance(group.set, context.step.substep, context.solver);
  if (group.has_wedges) relax_wedged_bodies(group, context, substep);
  if (!group.jointed_bodies.empty()) advance_jointed_bodies(group.jointed_bodies, context);
}

void relax_group(const Group& group, const SolverContext& context, int substep) {
  for (std::size_t i = 0; i < group.set.bodies.size(); i += 2) {
    prefetch(&context.solver.displacement[group.set.bodies[i]]);
    prefetch(&context.solver.velocity[group.set.bodies[i]]);
  }
  relax_batches(group.joint_runs, context, substep);
  relax_batches(group.runs, context, substep);
  if (group.has_wedges && substep + 1 < context.step.substeps) trim_wedged_warm_starts(group, context, substep + 1);
}

template <class Schedule>
void bounce(const Schedule& schedule, const SolverContext& context) {
  const auto each_run = [&](const auto& pass) {
    schedule.each_group([&](const Group& group) { pass(group.runs); });
    schedule.each_border_cell(pass);
    schedule.finish();
  };
  const auto weld = [&] { schedule.weld(context.solver.velocity); };
  const auto conform = [&] {
    weld();
    conform_to_joints(schedule, context);
    weld();
  };
  for (int round = 0; round < most_bounce_rounds; ++round) {
    bounce_in_rounds([&](int number) { return schedule.bounce(number, context); });
    if (context.joint_list.empty() || !bounce_jointed_bodies(context, each_run, conform)) return;
  }
}

template <class Schedule>
void shift_all_velocities(const Schedule& schedule, float share, SolverBodies& bodies) {
  if (share != 0)
    schedule.each_group_of_bodies([&bodies, share](const Group& group) { shift_velocities(group.set, share, bodies); });
}

/// What is done to a group between one substep's `advance` and the next one's `solve`. Queued passes hold a copy.
struct SubstepStart {
  const SolverContext* context;
  int number;
  bool bouncy;
  bool bounce_reaches_all;
  bool has_split_bodies;
  LineSearch* line_search;

  [[nodiscard]] bool bounces(const Group& group) const {
    return bouncy &&
           (bounce_reaches_all || (group.flags & Contact::Bouncy) != 0 || group.has_bouncy_border || group.has_pieces);
  }
  /// A bounce or a weld comes between the substeps, and costs a second visit only to the groups that it can reach.
  [[nodiscard]] bool has_one_visit(const Group& group) const {
    return !bounces(group) && !(group.has_pieces && has_split_bodies) && context->step.field == nullptr;
  }
  void accelerate_group(const Group& group) const {
    if (number > 0 && has_one_visit(group)) relax_group(group, *context, number - 1);
    const float jolt =
        bounces(group) ? accelerate_second_half(group.set, context->solver) : accelerate(group.set, context->solver);
    if (line_search != nullptr && jolt > least_jolt_in(context->step)) line_search->scale_warm_start(*context);
  }
};

/// The visits that only some groups need, up to and including the bounce.
template <class Schedule>
void begin_substep(const Schedule& schedule, const SubstepStart& start) {
  const SolverContext& context = *start.context;
  if (start.number > 0 && (start.bouncy || start.has_split_bodies || context.step.field != nullptr)) {
    schedule.each_group([start](const Group& group) {
      if (!start.has_one_visit(group)) relax_group(group, *start.context, start.number - 1);
    });
    schedule.weld(context.solver.velocity);
  }
  if (context.step.field != nullptr) {
    schedule.each_group_of_bodies([&context, substep = start.number](const Group& group) {
      accelerate_by_field(context.bodies, group.set.bodies, context.step, substep, context.solver);
    });
  }
  if (start.bouncy) {
    schedule.each_group_of_bodies([start](const Group& group) {
      if (start.bounces(group)) accelerate_first_half(group.set, start.context->solver);
    });
    schedule.borders.spread_impacts([&] { bounce(schedule, context); });
  }
}

/// A substep is: accelerate, bounce, solve, advance, relax. Borders are solved after the tiles and relaxed before them,
/// so that one visit to a tile ends one substep and begins the next, and its batches are read from memory once.
/// Articulations are solved before the contacts, which must feel them, and again after, so that they hold exactly.
template <class Schedule>
void run_substeps(const Schedule& schedule, const SolverContext& context, std::atomic<bool>& faulty) {
  SolverBodies& bodies = context.solver;
  const StepParameters& step = context.step;
  const unsigned flags = schedule.flags();
  const bool articulated = schedule.has_articulations();
  shift_all_velocities(schedule, -step.late_share, bodies);
  if (schedule.has_wedges())
    schedule.each_group_of_bodies([&context](const Group& group) { trim_wedged_warm_starts(group, context, 0); });
  for (int substep = 0; substep < step.substeps; ++substep) {
    const SubstepStart start{&context,
                             substep,
                             (flags & Contact::Bouncy) != 0,
                             (flags & Contact::JointedBounce) != 0 || step.boundary != nullptr,
                             schedule.has_split_bodies(),
                             schedule.line_search};
    begin_substep(schedule, start);
    if (articulated) schedule.each_group([start](const Group& group) { start.accelerate_group(group); });
    each_articulation(schedule, "solve articulations", [](ArticulationSolver& each) { each.solve(true); });
    schedule.each_group([start, articulated](const Group& group) {
      if (!articulated) start.accelerate_group(group);
      solve_batches(group.joint_runs, *start.context);
      solve_batches(group.runs, *start.context);
    });
    schedule.borders.solve(substep);
    schedule.weld(bodies.velocity);
    each_articulation(schedule, "advance articulations",
                      [&](ArticulationSolver& each) { each.advance(substep + 1 == step.substeps); });
    schedule.each_group_of_bodies([&context, substep](const Group& group) { advance_group(group, context, substep); });
    schedule.borders.relax(substep);
  }
  schedule.each_group([&context, &faulty](const Group& group) {
    relax_group(group, context, context.step.substeps - 1);
    // The remaining passes change valid results little, and the integrator checks them again.
    if (!check_results(group.set, context.bodies.awake_count, context.solver))
      faulty.store(true, std::memory_order_relaxed);
  });
  schedule.weld(bodies.velocity);
  shift_all_velocities(schedule, step.late_share, bodies);
  each_articulation(schedule, "finish articulations", [](ArticulationSolver& each) { each.finish(); });
  schedule.finish();
  if (step.split_impulse != nullptr || context.has_stray_overlap.load(std::memory_order_relaxed)) {
    schedule.each_group([&](const Group& group) {
      if (group.has_wedges) lift_wedged_bodies(group, context);
      separate_batches(group.runs, context);
    });
    schedule.borders.separate();
    schedule.weld(bodies.displacement);
    schedule.finish();
  }
}

}  // namespace

std::optional<std::size_t> solve_constraints(const Bodies& bodies, const ShapeTable& shapes,
                                             const ContactStore& contacts, JointStore& joints,
                                             const StepParameters& step, SolverState& state, Team& team) {
  state.joints.update(joints, bodies);
  const SolverContext context{bodies,       shapes, contacts.lists(), contacts.degrees(),
                              state.bodies, step,   joints,           state.joints};
  std::size_t touching = 0;
  std::size_t most_proxies = 0;
  for (const ContactList& list : contacts.lists()) {
    touching += list.touching;
    most_proxies += list.proxy_bound;
  }
  const std::uint32_t first_proxy = bodies.awake_count + state.joints.stand_ins;
  const auto first_free = static_cast<std::uint32_t>(first_proxy + most_proxies);
  state.bodies.resize(first_free + add_stand_ins(context, contacts, first_free));
  std::fill(state.bodies.sags.begin() + bodies.awake_count, state.bodies.sags.end(), -1.0F);
  state.bodies.gravity_impulse = {.linear = step.gravity * step.substep};
  state.border.bodies.resize(first_free);
  state.pieces.clear();
  state.plans.resize(context.tiles.count());

  // Batches are best prepared while their contacts are in cache, but those with a proxy must wait for its mass.
  const bool has_split_bodies = most_proxies != 0;
  std::atomic<std::uint32_t> next_proxy{first_proxy};
  const PlanInputs inputs{context, has_split_bodies, next_proxy};
  std::atomic<bool> faulty{false};
  const auto outcome = [&] { return faulty ? std::nullopt : std::optional(touching); };
  team.for_tiles("plan, and solve small islands", context.tiles, [&](std::uint32_t tile, std::size_t worker) {
    const Group closed = plan_tile(inputs, tile, state.scratch[worker], state);
    team.note_bytes(context.lists[tile].bytes());
    if (!state.plans[tile].open.has_pieces) prepare_group(state.plans[tile].open, context);
    if (closed.set.bodies.empty()) return;
    prepare_group(closed, context);
    each_articulation(ClosedSchedule{closed}, "prepare", [](ArticulationSolver& each) { each.prepare({}); });
    LineSearch line_search(closed, state.scratch[worker].members, context.tiles.begin(tile));
    run_substeps(ClosedSchedule{closed, &line_search}, context, faulty);
  });
  const auto is_closed = [](const TilePlan& plan) { return plan.open.set.bodies.empty(); };
  if (step.boundary == nullptr && std::ranges::all_of(state.plans, is_closed)) return outcome();

  const OpenSchedule schedule{state, context, team};
  split_masses(state);
  plan_border(context, state, team);
  if (schedule.has_wedges()) list_wedges(state, context);
  if (has_split_bodies) {
    schedule.each_group([&](const Group& group) {
      if (group.has_pieces) prepare_group(group, context);
    });
  }
  schedule.borders.prepare();
  schedule.weld(state.bodies.free_velocity);
  each_articulation(schedule, "prepare articulations", [&](ArticulationSolver& each) { each.prepare(state.pieces); });
  run_substeps(schedule, context, faulty);
  return outcome();
}

}  // namespace scree::SCREE_ISA

#include "dynamics/solver/wedges.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "dynamics/solver/body_passes.hpp"
#include "dynamics/solver/contacts/manifold_batch.hpp"
#include "dynamics/solver/wall_ends.hpp"

namespace scree::SCREE_ISA {
namespace {

/// Calls visit(batch).
template <class Visit>
void with_batch(const SupportPoint& support, const Visit& visit) {
  if (support.kind == BatchKind::FixedOne) return visit(*reinterpret_cast<ManifoldBatch<1, true>*>(support.batch));
  if (support.kind == BatchKind::FixedTwo) return visit(*reinterpret_cast<ManifoldBatch<2, true>*>(support.batch));
  visit(*reinterpret_cast<ManifoldBatch<4, true>*>(support.batch));
}

/// Calls visit(point) for the points of wedged bodies' supports.
template <class Visit>
void for_each_point(std::span<const BatchRun> runs, const SolverContext& context, const Visit& visit) {
  for (const BatchRun& run : runs) {
    if (run.kind < BatchKind::FixedOne || is_joint(run.kind)) continue;
    const std::size_t size = batch_size(run.kind);
    for (std::size_t number = 0; number < run.count; ++number) {
      SupportPoint support{.batch = run.batches + number * size, .kind = run.kind};
      with_batch(support, [&](const auto& batch) {
        for (support.lane = 0; batch.links.uses(support.lane); ++support.lane) {
          support.body = batch.links.b[support.lane];
          if (!context.degrees[support.body].is_wedged) continue;
          for (std::size_t point = 0; point < batch.point_count; ++point) {
            support.point = static_cast<std::uint8_t>(point);
            visit(support);
          }
        }
      });
    }
  }
}

/// for_each_runs(visit) calls visit(runs).
template <class ForEachRuns>
WedgeSet find_wedges(const ForEachRuns& for_each_runs, const SolverContext& context, Arena& arena) {
  const auto for_each = [&](const auto& visit) {
    for_each_runs([&](std::span<const BatchRun> runs) { for_each_point(runs, context, visit); });
  };
  std::uint32_t count = 0;
  for_each([&](const SupportPoint&) { ++count; });
  WedgeSet wedges;
  std::tie(wedges.supports, wedges.points) = arena.allocate_together<SupportPoint, BlockPoint>({count, count});
  count = 0;
  for_each([&](SupportPoint support) {
    support.order = count++;
    wedges.supports[support.order] = support;
  });
  std::ranges::sort(wedges.supports, {}, [](const SupportPoint& each) { return std::pair(each.body, each.order); });
  return wedges;
}

/// Takes from the front of a set the points of the bodies before `end`.
WedgeSet take_before(BodyIndex end, WedgeSet& wedges) {
  const auto last = std::ranges::lower_bound(wedges.supports, end, {}, &SupportPoint::body);
  const auto count = static_cast<std::size_t>(last - wedges.supports.begin());
  const WedgeSet front{wedges.supports.first(count), wedges.points.first(count)};
  wedges = {wedges.supports.subspan(count), wedges.points.subspan(count)};
  return front;
}

/// The other lanes of a cell's batch may be in use by other threads.
float& lane_in(Lanes& lanes, std::size_t lane) { return reinterpret_cast<float*>(&lanes)[lane]; }

/// Also sets the spare lanes that repeat it.
void set_lane(Lanes& lanes, const BatchLinks& links, std::size_t lane, float value) {
  for (std::size_t each = lane; each < lane_count; ++each) {
    if (links.contacts[each] == links.contacts[lane]) lane_in(lanes, each) = value;
  }
}

/// One wedged body.
class Wedge {
 public:
  Wedge(const WedgeSet& set, const SolverContext& context)
      : set_(set),
        context_(context),
        body_(set.supports[0].body),
        velocity_(context.solver.velocity[body_]),
        root_(std::sqrt(velocity_.inverse_mass)),
        freedom_(context.bodies.traits[body_].linear_freedom()) {}

  /// A body that turns sinks in a little in each step, and must be pushed out again. Any other would never settle if it
  /// were pushed rigidly.
  void solve(float elapsed) const { stop(elapsed, is_jolt({.angular = velocity_.angular}) ? Pass::Push : Pass::Solve); }
  void relax(float elapsed) const { stop(elapsed, Pass::Relax); }

  /// Leaves only the normal impulses that bear the body's load, if the warm start has far more.
  void trim_warm_start(float elapsed, const Twist& external_impulse) const {
    Twist& free_velocity = context_.solver.free_velocity[body_];
    const auto next_change = [&] { return plus(plus(velocity_, free_velocity, -1), external_impulse, 1); };
    if (!is_jolt(next_change())) return;
    const auto excess = [&] { return change_in(next_change(), elapsed, Pass::WarmStart); };
    const auto add_change = [](double sum, const BlockPoint& point) { return sum + point.change; };
    if (!is_jolt(excess()) || std::accumulate(set_.points.begin(), set_.points.end(), 0.0, add_change) > 0) return;
    for_each([&](auto& batch, const SupportPoint& support, const BlockPoint&) {
      if (support.point == 0) free_velocity = plus(free_velocity, take_friction(batch, support), 1);
    });
    free_velocity = plus(free_velocity, excess(), -1);
    commit_impulses();
  }

  void lift() const {
    // Its joints would drag it in again, and it would lift them further in each step.
    if (context_.joints.holds(context_.bodies.poses[body_].slot)) return;
    Twist& displacement = context_.solver.displacement[body_];
    float least_size = std::numeric_limits<float>::max();
    for_each([&](auto& batch, const SupportPoint& support, BlockPoint& point) {
      const Lanes size = pair_size(context_, batch.links);
      const Lanes moved = static_cast<float>(along_normal(batch, support, displacement, context_.step.dt));
      const Lanes shortfall = batch.stray.to_remove(support.point, moved, batch.points[support.point], /*load=*/0.0F,
                                                    size, batch.links, context_);
      point = {jacobian_of(lane_of(batch.normal, support.lane), {}), -shortfall[support.lane]};
      least_size = std::min(size[support.lane], least_size);
    });
    const Vec3 shift = solve_points().linear;
    displacement.linear += shift * limit_scale(least_size * most_removal, length_squared(shift));
  }

 private:
  enum class Pass : std::uint8_t { WarmStart, Solve, Push, Relax };

  static Twist plus(const Twist& a, const Twist& b, float sign) {
    return {a.linear + b.linear * sign, a.inverse_mass, a.angular + b.angular * sign};
  }

  /// Calls visit(batch, support, point).
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t i = 0; i < set_.supports.size(); ++i)
      with_batch(set_.supports[i], [&](auto& batch) { visit(batch, set_.supports[i], set_.points[i]); });
  }

  /// A point's speed, or how far it has moved in some time. Floats would be too coarse, since a wedge multiplies
  /// errors.
  template <class BatchType>
  static double along_normal(const BatchType& batch, const SupportPoint& support, const Twist& twist, float seconds) {
    const auto product = [&](const WideVec3& direction, const Vec3& v) {
      return dot(vector_cast<double>(lane_of(direction, support.lane)), vector_cast<double>(v));
    };
    const AngularJacobian<true>& jacobian = batch.jacobians[support.point];
    return product(batch.normal, twist.linear) + product(jacobian.b, twist.angular) -
           jacobian.a[support.lane] * seconds;
  }

  /// Whether all the points that push would really touch, once the body has moved so far.
  [[nodiscard]] bool walls_are_there(const Vec3& travel, float elapsed) const {
    const float radius = context_.bodies.poses[body_].bounding_radius;
    const float reach = Tolerances::slop(context_.step.tolerances.size(radius, radius)) / 2;
    bool all = true;
    for_each([&](const auto& batch, const SupportPoint& support, const BlockPoint& point) {
      all = all && (!point.pushes ||
                    wall_goes_on(context_, *batch.links.contacts[support.lane], support.point, travel, elapsed, reach));
    });
    return all;
  }

  [[nodiscard]] Freedoms jacobian_of(const Vec3& normal, const Vec3& angular) const {
    const Vec3 linear = scale(normal, freedom_) * root_;
    return {linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
  }

  [[nodiscard]] Twist solve_points() const {
    const Freedoms change = solve_block(set_.points);
    return {.linear = vector_cast<float>(Position{change[0], change[1], change[2]}) * root_,
            .angular = vector_cast<float>(Position{change[3], change[4], change[5]})};
  }

  /// The change in a velocity that leaves the body room for one more substep.
  [[nodiscard]] Twist change_in(const Twist& velocity, float elapsed, Pass pass) const {
    for_each([&](auto& batch, const SupportPoint& support, BlockPoint& point) {
      NormalPoint& constraint = batch.points[support.point];
      const float impulse = std::max(lane_in(constraint.impulse, support.lane), 0.0F);
      const double separation = constraint.first_separation[support.lane] +
                                along_normal(batch, support, context_.solver.displacement[body_], elapsed);
      double speed = along_normal(batch, support, velocity, pass == Pass::WarmStart ? 0 : 1) +
                     std::max(separation, 0.0) * context_.rate;
      // As in a batch, a push takes out the overlap that the load does not explain, and relaxing leaves an unloaded
      // gap to the next substep, where it may bounce.
      if (pass == Pass::Push && separation < 0) {
        const FixedSoftness& soft = batch.fixed_softness;
        const float sag = impulse * soft.give[support.lane] / constraint.mass[support.lane];
        speed += std::min(separation + sag, 0.0) * soft.rate[support.lane];
      }
      if (pass == Pass::Relax && separation > 0 && impulse == 0) speed = no_point;
      point = {
          jacobian_of(lane_of(batch.normal, support.lane), lane_of(batch.jacobians[support.point].b, support.lane)),
          speed, impulse};
    });
    // No wedge multiplies a speed by much more than a hundred, and most are at rest.
    const auto is_met = [least = least_jolt_in(context_.step) / 128](const BlockPoint& point) {
      return point.speed > -least && (point.speed < least || point.impulse == 0);
    };
    return std::ranges::all_of(set_.points, is_met) ? Twist{} : solve_points();
  }

  [[nodiscard]] bool is_jolt(const Twist& change) const {
    return std::sqrt(length_squared(change.linear) + length_squared(change.angular * root_)) >
           least_jolt_in(context_.step);
  }

  void stop(float elapsed, Pass pass) const {
    const Twist change = change_in(velocity_, elapsed, pass);
    if (!is_jolt(change)) return;
    // At the throat of a funnel, the contacts' planes would close a gap that the body fits through.
    const float ahead = pass == Pass::Relax ? 0 : context_.step.substep;
    const Vec3 travel = context_.solver.displacement[body_].linear + (velocity_.linear + change.linear) * ahead;
    if (!walls_are_there(travel, elapsed + ahead)) return;
    velocity_ = plus(velocity_, change, 1);
    commit_impulses();
  }

  void commit_impulses() const {
    for_each([&](auto& batch, const SupportPoint& support, const BlockPoint& point) {
      set_lane(batch.points[support.point].impulse, batch.links, support.lane,
               static_cast<float>(point.impulse + point.change));
    });
  }

  /// Sets a support's friction to zero, and returns the change in velocity that it made.
  template <class BatchType>
  Twist take_friction(BatchType& batch, const SupportPoint& support) const {
    FrictionImpulse taken;
    for (Lanes FrictionImpulse::*part : {&FrictionImpulse::first, &FrictionImpulse::second, &FrictionImpulse::twist}) {
      taken.*part = lane_in(batch.friction_impulse.*part, support.lane);
      set_lane(batch.friction_impulse.*part, batch.links, support.lane, 0);
    }
    BatchBodies<true> sides(nullptr);
    sides.b.angular = broadcast(Vec3{});
    batch.friction.turn(sides, taken);
    const Vec3 force = lane_of(taken.force(tangents_of(batch.normal)), support.lane);
    return {.linear = scale(force, freedom_) * velocity_.inverse_mass,
            .angular = lane_of(sides.b.angular, support.lane)};
  }

  WedgeSet set_;
  const SolverContext& context_;
  BodyIndex body_;
  Twist& velocity_;
  float root_;  ///< of the inverse mass
  Vec3 freedom_;
};

/// Calls visit(wedge, body).
template <class Visit>
void for_each_wedge(const Group& group, const SolverContext& context, const Visit& visit) {
  for (WedgeSet rest = group.wedges; !rest.supports.empty();) {
    const BodyIndex body = rest.supports[0].body;
    visit(Wedge(take_before(body + 1, rest), context), body);
  }
}

}  // namespace

void list_wedges(Group& closed, const SolverContext& context, Arena& arena) {
  if (closed.has_wedges) closed.wedges = find_wedges([&](const auto& visit) { visit(closed.runs); }, context, arena);
}

void list_wedges(SolverState& state, const SolverContext& context) {
  const auto for_each_runs = [&](const auto& visit) {
    for (const TilePlan& plan : state.plans) {
      if (plan.open.has_wedges) visit(plan.open.runs);
    }
    for (std::size_t node = context.tiles.count(); node < state.border.pipeline.node_count(); ++node)
      visit(state.border.cells[node].runs);
  };
  WedgeSet wedges = find_wedges(for_each_runs, context, state.arena);
  for (std::uint32_t tile = 0; tile < context.tiles.count(); ++tile)
    state.plans[tile].open.wedges = take_before(context.tiles.end(tile), wedges);
}

void solve_wedged_bodies(const Group& group, const SolverContext& context, int substep) {
  const float elapsed = static_cast<float>(substep) * context.step.substep;
  for_each_wedge(group, context, [&](const Wedge& wedge, BodyIndex) { wedge.solve(elapsed); });
}

void relax_wedged_bodies(const Group& group, const SolverContext& context, int substep) {
  const float elapsed = static_cast<float>(substep + 1) * context.step.substep;
  for_each_wedge(group, context, [&](const Wedge& wedge, BodyIndex) { wedge.relax(elapsed); });
}

void trim_wedged_warm_starts(const Group& group, const SolverContext& context, int substep) {
  const float elapsed = static_cast<float>(substep) * context.step.substep;
  const SolverBodies& solver = context.solver;
  for_each_wedge(group, context, [&](const Wedge& wedge, BodyIndex body) {
    wedge.trim_warm_start(elapsed, group.set.plain ? solver.gravity_impulse : solver.external_impulse[body]);
  });
}

void lift_wedged_bodies(const Group& group, const SolverContext& context) {
  if (context.step.split_impulse != nullptr) return;
  for_each_wedge(group, context, [](const Wedge& wedge, BodyIndex) { wedge.lift(); });
}

}  // namespace scree::SCREE_ISA

#include "dynamics/solver/joints/jointed_bodies.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "dynamics/integration/rotation.hpp"
#include "model/bodies/body_lanes.hpp"
#include "model/bodies/validity.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {
namespace {

/// Up to eight jointed bodies from a list, and their solver bodies. Spare lanes repeat the last.
class JointedBodyBatch {
 public:
  JointedBodyBatch(std::span<const std::uint32_t> list, std::size_t first, const SolverContext& context)
      : context_(context), records_(context.joint_list.jointed_bodies), poses_(context.joint_list.poses) {
    const LaneRange range(first, list.size());
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      jointed_bodies_[lane] = list[range[lane]];
      bodies_[lane] = context.joint_list.sources[jointed_bodies_[lane]].body;
    }
    axes_ = basis_of(xyzw(gather(context.solver.frames, &AngularFrame::axes, bodies_)));
    roots_ = xyz(gather(context.solver.frames, &AngularFrame::roots, bodies_));
  }

  /// The matrices at the start of the step, which last through it unless the body tumbles.
  void start() const {
    const auto source = [&](std::size_t lane) -> const JointedSource& {
      return context_.joint_list.sources[jointed_bodies_[lane]];
    };
    PerLane<JointedBody::Column> freedoms;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const bool moves = !source(lane).is_stand_in();
      freedoms[lane] = {context_.bodies.traits[source(lane).host].linear_freedom(), moves ? 1.0F : 0.0F};
    }
    const Quad freedom = gather([&](std::size_t lane) { return &freedoms[lane]; });
    const WideVec3 roots = roots_ * freedom[3];
    write_turning(scaled(axes_, roots_), rotate_diagonal(axes_, scale(roots, roots)));
    scatter(records_, &JointedBody::freedom, jointed_bodies_, freedom);
  }

  void advance_steady() const {
    const WideVec3 turn = rotate(axes_, scale(roots_, twist())) * Lanes(context_.step.substep);
    move(normalized(rotation_by(turn) * xyzw(gather(poses_, &JointedPose::orientation, jointed_bodies_))));
  }

  void advance_tumbling() const {
    const WideVec3 inverse_moments = scale(roots_, roots_);
    const WideQuat principal = xyzw(gather(records_, &JointedBody::principal, jointed_bodies_));
    const WideQuat before = xyzw(gather(poses_, &JointedPose::orientation, jointed_bodies_)) * principal;
    const WideVec3 old_twist = twist();
    const WideVec3 momentum = scale(unrotate(before, rotate(axes_, old_twist)), reciprocal(roots_));
    const WideQuat turn = normalized(tumble(momentum, inverse_moments, context_.step.substep).turn);
    const WideQuat after = normalized(before * turn);
    move(after * inverse(principal));

    const WideBasis axes = basis_of(after);
    const Symmetric3<Lanes> root = rotate_diagonal(axes, roots_);
    write_turning({root * axes_.x, root * axes_.y, root * axes_.z}, rotate_diagonal(axes, inverse_moments));
    const WideVec3 change = unrotate(axes_, rotate(axes, scale(unrotate(turn, momentum), roots_))) - old_twist;
    for (Buffer<Twist>* twists : {&context_.solver.velocity, &context_.solver.free_velocity})
      scatter(*twists, &Twist::angular, bodies_,
              quad_of(xyz(gather(*twists, &Twist::angular, bodies_)) + change, 0.0F));
  }

 private:
  static WideBasis scaled(const WideBasis& basis, const WideVec3& factors) {
    return {basis.x * factors.x, basis.y * factors.y, basis.z * factors.z};
  }

  [[nodiscard]] WideVec3 twist() const { return xyz(gather(context_.solver.velocity, &Twist::angular, bodies_)); }

  void move(const WideQuat& orientation) const {
    const WideVec3 velocity = xyz(gather(context_.solver.velocity, &Twist::linear, bodies_));
    const WideVec3 shift =
        xyz(gather(poses_, &JointedPose::shift, jointed_bodies_)) + velocity * Lanes(context_.step.substep);
    scatter(poses_, &JointedPose::orientation, jointed_bodies_, quad_of(orientation));
    scatter(poses_, &JointedPose::shift, jointed_bodies_, quad_of(shift, 0.0F));
  }

  void write(std::array<JointedBody::Column, 3> JointedBody::*field, const WideBasis& columns,
             const WideVec3& extras) const {
    JointedBody* const records = records_.data();
    scatter([&](std::size_t lane) { return &(records[jointed_bodies_[lane]].*field)[0]; },
            quad_of(columns.x, extras.x));
    scatter([&](std::size_t lane) { return &(records[jointed_bodies_[lane]].*field)[1]; },
            quad_of(columns.y, extras.y));
    scatter([&](std::size_t lane) { return &(records[jointed_bodies_[lane]].*field)[2]; },
            quad_of(columns.z, extras.z));
  }

  void write_turning(const WideBasis& to_spin, const Symmetric3<Lanes>& inverse) const {
    write(&JointedBody::to_spin, to_spin, {inverse.xx, inverse.yy, inverse.zz});
    scatter(records_, &JointedBody::products, jointed_bodies_, {inverse.xy, inverse.xz, inverse.yz, 0.0F});
  }

  const SolverContext& context_;
  Buffer<JointedBody>& records_;
  Buffer<JointedPose>& poses_;
  PerLane<std::uint32_t> jointed_bodies_;
  PerLane<std::uint32_t> bodies_;
  WideBasis axes_;
  WideVec3 roots_;
};

template <class Visit>
SCREE_KERNEL void for_each_batch(std::span<const std::uint32_t> list, const SolverContext& context,
                                 const Visit& visit) {
  for (const std::uint32_t jointed_body : list)
    prefetch(&context.solver.frames[context.joint_list.sources[jointed_body].body]);
  for (std::size_t first = 0; first < list.size(); first += lane_count) visit(JointedBodyBatch(list, first, context));
}

/// A pull F at an arm r resists turning like a spring of stiffness F r, which a substep follows only while h² F r / I
/// is small. Beyond that a light link under a heavy load would shake itself apart, so it is given more inertia
/// (Andrews, Teichmann and Kry, "Geometric Stiffness for Real-time Constrained Multibody Dynamics", 2017).
void steady_against(float strain, BodyIndex index, bool has_external_impulse, const SolverContext& context) {
  SolverBodies& solver = context.solver;

  const float least_moment = 2 * strain * context.step.steady_substep * context.step.steady_substep;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    float& root = component(solver.frames[index].roots, axis);
    if (root * root * least_moment <= 1) continue;
    const float steady_root = 1 / std::sqrt(least_moment);
    component(solver.velocity[index].angular, axis) *= root / steady_root;
    if (has_external_impulse) component(solver.external_impulse[index].angular, axis) *= steady_root / root;
    root = steady_root;
    solver.free_velocity[index] = solver.velocity[index];
  }
}

void settle_body(const JointedBody& jointed_body, const Quat& orientation, BodyIndex index, const SolverBodies& solver,
                 Bodies& bodies) {
  Pose& pose = bodies.poses.edit(index);
  const Traits traits = bodies.traits[index];
  if (bodies.velocities[index].rest_time == held_back || !is_valid_turn(orientation)) return;
  if (traits.has(Traits::OffCentre)) {
    const Position origin =
        pose.origin + vector_cast<double>(rotate(pose.orientation, pose.centre) - rotate(orientation, pose.centre));
    if (!is_valid_place(origin)) return;
    pose.origin = origin;
  }
  pose.orientation = orientation;
  if (!tumbles(traits)) return;

  const Vec3 twist = solver.velocity[index].angular;
  const Vec3 spin = rotate(
      Basis<float>{jointed_body.to_spin[0].column, jointed_body.to_spin[1].column, jointed_body.to_spin[2].column},
      twist);
  if (is_valid_rate(spin)) bodies.velocities.edit(index).angular = spin;
}

}  // namespace

void load_jointed_body(std::uint32_t jointed_body, bool has_external_impulse, const SolverContext& context) {
  const Bodies& bodies = context.bodies;
  JointedSource& source = context.joint_list.sources[jointed_body];
  JointedBody& record = context.joint_list.jointed_bodies[jointed_body];
  const BodyIndex index = source.index;
  context.joint_list.poses[jointed_body] = {index == none ? Quat{} : bodies.poses[index].orientation};
  if (bodies.is_awake(index)) {
    const Pose& pose = bodies.poses[index];
    source.centre = pose.origin;
    if (bodies.traits[index].has(Traits::OffCentre))
      source.centre += vector_cast<double>(rotate(pose.orientation, pose.centre));
  }
  if (source.is_stand_in()) {
    const Velocity velocity = index == none ? Velocity{} : bodies.velocities[index];
    SolverBodies& solver = context.solver;
    solver.free_velocity[source.body] =
        solver.velocity[source.body] = {.linear = velocity.linear, .angular = velocity.angular};
    solver.frames[source.body] = {.roots = {1, 1, 1}};
    return;
  }
  if (tumbles(bodies.traits[index])) record.principal = bodies.inertias[index].axes;
  steady_against(context.joints.strains[bodies.poses[index].slot], index, has_external_impulse, context);
}

void start_jointed_bodies(const JointedSet& set, const SolverContext& context) {
  for (const auto list : {set.steady, set.tumbling}) {
    for_each_batch(list, context, [](const JointedBodyBatch& batch) { batch.start(); });
  }
}

void advance_jointed_bodies(const JointedSet& set, const SolverContext& context) {
  for_each_batch(set.steady, context, [](const JointedBodyBatch& batch) { batch.advance_steady(); });
  for_each_batch(set.tumbling, context, [](const JointedBodyBatch& batch) { batch.advance_tumbling(); });
}

void settle_joints(const JointList& list, const SolverBodies& solver, JointStore& store, Bodies& bodies, Team& team) {
  if (list.empty()) return;
  team.for_ranges("settle joints", list.sources.size(), 1024, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t jointed_body = begin; jointed_body < end; ++jointed_body) {
      const JointedSource& source = list.sources[jointed_body];
      if (source.is_stand_in() || (source.articulated && list.articulations.of(source.index).is_withdrawn)) continue;
      settle_body(list.jointed_bodies[jointed_body], list.poses[jointed_body].orientation, source.index, solver,
                  bodies);
      store.strains.edit(bodies.poses[source.index].slot) = list.poses[jointed_body].strain;
    }
  });
  if (!list.any_overloaded) return;
  for (const JointLink& link : list.links) {
    if (!link.is_coupling() && store.loads[link.joint].is_overloaded()) store.queue_removal(link.joint);
  }
}

}  // namespace scree::SCREE_ISA

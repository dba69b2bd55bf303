#include "solver/joints/mounts.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "bodies/body_lanes.hpp"
#include "bodies/soundness.hpp"
#include "integration/rotation.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {
namespace {

/// Up to eight mounts from a list, and their solver bodies. Spare lanes repeat the last.
class MountBatch {
 public:
  MountBatch(std::span<const std::uint32_t> list, std::size_t first, const RowContext& context)
      : context_(context), records_(context.joint_list.mounts), poses_(context.joint_list.poses) {
    const RowRange range(first, list.size());
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      mounts_[lane] = list[range[lane]];
      bodies_[lane] = context.joint_list.sources[mounts_[lane]].body;
    }
    axes_ = basis_of(xyzw(gather(context.solver.frames, &AngularFrame::axes, bodies_)));
    roots_ = xyz(gather(context.solver.frames, &AngularFrame::roots, bodies_));
  }

  /// The matrices at the start of the step, which last through it unless the body tumbles.
  void start() const {
    const auto source = [&](std::size_t lane) -> const MountSource& {
      return context_.joint_list.sources[mounts_[lane]];
    };
    PerLane<Mount::Column> freedoms;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const bool moves = !source(lane).is_stand_in();
      freedoms[lane] = {context_.bodies.traits[source(lane).host].linear_freedom(), moves ? 1.0F : 0.0F};
    }
    const Quad freedom = gather([&](std::size_t lane) { return &freedoms[lane]; });
    const WideVec3 roots = roots_ * freedom[3];
    write_turning(scaled(axes_, roots_), rotate_diagonal(axes_, scale(roots, roots)));
    scatter(records_, &Mount::freedom, mounts_, freedom);
  }

  void advance_steady() const {
    const WideVec3 turn = rotate(axes_, scale(roots_, twist())) * Lanes(context_.step.substep);
    move(normalized(rotation_by(turn) * xyzw(gather(poses_, &MountPose::orientation, mounts_))));
  }

  void advance_tumbling() const {
    const WideVec3 inverse_moments = scale(roots_, roots_);
    const WideQuat principal = xyzw(gather(records_, &Mount::principal, mounts_));
    const WideQuat before = xyzw(gather(poses_, &MountPose::orientation, mounts_)) * principal;
    const WideVec3 old_twist = twist();
    const WideVec3 momentum = scale(unrotate(before, rotate(axes_, old_twist)), reciprocal(roots_));
    const WideQuat turn = normalized(tumble(momentum, inverse_moments, context_.step.substep).turn);
    const WideQuat after = normalized(before * turn);
    move(after * inverse(principal));

    const WideBasis axes = basis_of(after);
    const Symmetric3<Lanes> root = rotate_diagonal(axes, roots_);
    write_turning({root * axes_.x, root * axes_.y, root * axes_.z}, rotate_diagonal(axes, inverse_moments));
    const WideVec3 change = unrotate(axes_, rotate(axes, scale(unrotate(turn, momentum), roots_))) - old_twist;
    for (Buffer<Twist>* twists : {&context_.solver.velocity, &context_.solver.mark})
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
    const WideVec3 shift = xyz(gather(poses_, &MountPose::shift, mounts_)) + velocity * Lanes(context_.step.substep);
    scatter(poses_, &MountPose::orientation, mounts_, quad_of(orientation));
    scatter(poses_, &MountPose::shift, mounts_, quad_of(shift, 0.0F));
  }

  void write(std::array<Mount::Column, 3> Mount::*field, const WideBasis& columns, const WideVec3& extras) const {
    Mount* const records = records_.data();
    scatter([&](std::size_t lane) { return &(records[mounts_[lane]].*field)[0]; }, quad_of(columns.x, extras.x));
    scatter([&](std::size_t lane) { return &(records[mounts_[lane]].*field)[1]; }, quad_of(columns.y, extras.y));
    scatter([&](std::size_t lane) { return &(records[mounts_[lane]].*field)[2]; }, quad_of(columns.z, extras.z));
  }

  void write_turning(const WideBasis& to_spin, const Symmetric3<Lanes>& inverse) const {
    write(&Mount::to_spin, to_spin, {inverse.xx, inverse.yy, inverse.zz});
    scatter(records_, &Mount::products, mounts_, {inverse.xy, inverse.xz, inverse.yz, 0.0F});
  }

  const RowContext& context_;
  Buffer<Mount>& records_;
  Buffer<MountPose>& poses_;
  PerLane<std::uint32_t> mounts_;
  PerLane<std::uint32_t> bodies_;
  WideBasis axes_;
  WideVec3 roots_;
};

template <class Visit>
SCREE_KERNEL void for_each_batch(std::span<const std::uint32_t> list, const RowContext& context, const Visit& visit) {
  for (const std::uint32_t mount : list) prefetch(&context.solver.frames[context.joint_list.sources[mount].body]);
  for (std::size_t first = 0; first < list.size(); first += lane_count) visit(MountBatch(list, first, context));
}

/// A pull F at an arm r resists turning like a spring of stiffness F r, which a substep follows only while h² F r / I
/// is small. Beyond that a light link under a heavy load would shake itself apart, so it is given more inertia
/// (Andrews, Teichmann and Kry, "Geometric Stiffness for Real-time Constrained Multibody Dynamics", 2017).
void steady_against(float strain, Row row, bool has_kick, const RowContext& context) {
  SolverBodies& solver = context.solver;

  const float least_moment = 2 * strain * context.step.steady_substep * context.step.steady_substep;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    float& root = component(solver.frames[row].roots, axis);
    if (root * root * least_moment <= 1) continue;
    const float steady_root = 1 / std::sqrt(least_moment);
    component(solver.velocity[row].angular, axis) *= root / steady_root;
    if (has_kick) component(solver.kick[row].angular, axis) *= steady_root / root;
    root = steady_root;
    solver.mark[row] = solver.velocity[row];
  }
}

void settle_body(const Mount& mount, const Quat& orientation, Row row, const SolverBodies& solver, Bodies& bodies) {
  Pose& pose = bodies.poses[row];
  const Traits traits = bodies.traits[row];
  if (bodies.velocities[row].rest_time == held_back || !is_sound_turn(orientation)) return;
  if (traits.has(Traits::OffCentre)) {
    const Position origin =
        pose.origin + vector_cast<double>(rotate(pose.orientation, pose.centre) - rotate(orientation, pose.centre));
    if (!is_sound_place(origin)) return;
    pose.origin = origin;
  }
  pose.orientation = orientation;
  if (!tumbles(traits)) return;

  const Vec3 twist = solver.velocity[row].angular;
  const Vec3 spin =
      rotate(Basis<float>{mount.to_spin[0].column, mount.to_spin[1].column, mount.to_spin[2].column}, twist);
  if (is_sound_rate(spin)) bodies.velocities[row].angular = spin;
}

}  // namespace

void load_mount(std::uint32_t mount, bool has_kick, const RowContext& context) {
  const Bodies& bodies = context.bodies;
  MountSource& source = context.joint_list.sources[mount];
  Mount& record = context.joint_list.mounts[mount];
  const Row row = source.row;
  context.joint_list.poses[mount] = {row == none ? Quat{} : bodies.poses[row].orientation};
  if (bodies.is_awake(row)) {
    const Pose& pose = bodies.poses[row];
    source.centre = pose.origin;
    if (bodies.traits[row].has(Traits::OffCentre))
      source.centre += vector_cast<double>(rotate(pose.orientation, pose.centre));
  }
  if (source.is_stand_in()) {
    const Velocity velocity = row == none ? Velocity{} : bodies.velocities[row];
    SolverBodies& solver = context.solver;
    solver.mark[source.body] = solver.velocity[source.body] = {.linear = velocity.linear, .angular = velocity.angular};
    solver.frames[source.body] = {.roots = {1, 1, 1}};
    return;
  }
  if (tumbles(bodies.traits[row])) record.principal = bodies.inertias[row].axes;
  steady_against(context.joints.strains[bodies.poses[row].slot], row, has_kick, context);
}

void start_mounts(const MountSet& set, const RowContext& context) {
  for (const auto list : {set.steady, set.tumbling}) {
    for_each_batch(list, context, [](const MountBatch& batch) { batch.start(); });
  }
}

void advance_mounts(const MountSet& set, const RowContext& context) {
  for_each_batch(set.steady, context, [](const MountBatch& batch) { batch.advance_steady(); });
  for_each_batch(set.tumbling, context, [](const MountBatch& batch) { batch.advance_tumbling(); });
}

void settle_joints(const JointList& list, const SolverBodies& solver, JointStore& store, Bodies& bodies, Team& team) {
  if (list.empty()) return;
  team.for_ranges("settle joints", list.sources.size(), 1024, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t mount = begin; mount < end; ++mount) {
      const MountSource& source = list.sources[mount];
      if (source.is_stand_in()) continue;
      settle_body(list.mounts[mount], list.poses[mount].orientation, source.row, solver, bodies);
      store.strains[bodies.poses[source.row].slot] = list.poses[mount].strain;
    }
  });
  if (!list.any_overloaded) return;
  for (const JointLink& link : list.links) {
    if (store.loads[link.joint].is_overloaded()) store.doom(link.joint);
  }
}

}  // namespace scree::SCREE_ISA

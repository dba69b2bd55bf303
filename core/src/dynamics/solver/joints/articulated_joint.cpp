#include "dynamics/solver/joints/articulated_joint.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <type_traits>
#include <utility>

#include "dynamics/solver/joints/geometries.hpp"

namespace scree {
namespace {

constexpr Drive locked_drive{.low = 0, .high = 0};
constexpr std::size_t first_pose_axis = 3;

template <class Visit>
void with_geometry(BatchKind kind, const Visit& visit) {
  switch (kind) {
    case BatchKind::RoundPoints:
    case BatchKind::Points:
      return visit(std::type_identity<baseline::PointGeometry<double>>{});
    case BatchKind::Cones:
      return visit(std::type_identity<baseline::ConeGeometry<double>>{});
    case BatchKind::Posed:
      return visit(std::type_identity<baseline::PosedGeometry<double>>{});
    case BatchKind::Hinges:
      return visit(std::type_identity<baseline::HingeGeometry<double>>{});
    case BatchKind::Welds:
      return visit(std::type_identity<baseline::WeldGeometry<double>>{});
    case BatchKind::Distances:
      return visit(std::type_identity<baseline::DistanceGeometry<double>>{});
    default:
      return visit(std::type_identity<baseline::SixAxisGeometry<double>>{});
  }
}

}  // namespace

ArticulatedJoint::ArticulatedJoint(const ArticulationJoint& plan, std::span<ArticulatedBody> bodies,
                                   std::span<ArticulatedAxis> all_axes, const SolverContext& context)
    : axes_(all_axes.subspan(plan.axes.first, plan.axes.size())),
      bodies_{&bodies[plan.members[0]], &bodies[plan.members[1]]},
      substep_(context.step.substep) {
  for (ArticulatedAxis& axis : axes_) {
    std::construct_at(&axis, AxisLaw(locked_drive, 0));
    axis.bodies = bodies_;
    axis.pieces = plan.pieces;
  }
  if (plan.link == none) {
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const Motion6 along = i < 3 ? Motion6{unit_vector(i), {}} : Motion6{{}, unit_vector(i - 3)};
      axes_[i].jacobian = {along * -1, along};
    }
    return;
  }

  const JointLink& link = context.joint_list.links[plan.link];
  index_ = link.joint;
  kind_ = link.kind;
  const Joint& joint = context.joints.joints[index_];
  const JointLoad& load = context.joints.loads[index_];
  pull_ = load.forces[JointLoad::pull_slot];
  image_ = image_of(context.bodies, joint);
  double extent = 0;
  std::array<double, 2> arms{};
  for (std::size_t side = 0; side < 2; ++side) {
    const BodyIndex index = context.joint_list.source_of(link, side).index;
    if (context.bodies.is_awake(index))
      local_arms_[side] = joint.anchors[side] - vector_cast<double>(context.bodies.poses[index].centre);
    const Quat& frame = joint.frames[side];
    frames_[side] = normalized(Quatd{frame.x, frame.y, frame.z, frame.w});
    arms[side] = length(local_arms_[side]);
    if (bodies_[side]->moves()) extent += arms[side] + context.bodies.poses[index].bounding_radius;
  }
  with_geometry(kind_, [&]<class Geometry>(std::type_identity<Geometry>) {
    drives_ = Geometry::drives;
    for (std::size_t i = 0; i < Geometry::linear; ++i) axes_[i].size = extent;
  });
  for (std::size_t i = 0, axis = axes_.size() - drives_.size(); i < drives_.size(); ++i, ++axis) {
    const Drive& drive = context.joints.drives[index_][drives_[i]];
    axes_[axis].law = AxisLaw(drive, load.forces[slot_of(axis)]);
    axes_[axis].position = drive.position;
  }
  if (joint.posed) {
    const Quat target = pose_between_frames(joint, context.joints.controls[index_]);
    pose_target_ = normalized(Quatd{target.x, target.y, target.z, target.w});
    for (std::size_t i = 0; i < pose_drives; ++i)
      axes_[first_pose_axis + i].impulse = context.joints.drives[index_][i].motor_force * substep_;
  }
  place();
  if (kind_ == BatchKind::Distances) axes_[0].size += axes_[0].position;
  if (plan.in_loop) make_elastic(arms, context.step);
  if (!context.joints.controls.empty()) choose_weighing(joint, plan.in_loop, context);
}

/// A pose drive's axes have no limits, and so no forces to keep but those in their drives. They share a spare slot.
std::size_t ArticulatedJoint::slot_of(std::size_t axis) const {
  if (kind_ != BatchKind::Posed || axis < first_pose_axis) return axis;
  return axis < first_pose_axis + pose_drives ? 5 : axis - pose_drives;
}

/// A servo must be able to stop all that is held rigid beyond it. But on a loop, or through a coupling, another drive
/// may move the same parts, and must not seem to block it.
void ArticulatedJoint::choose_weighing(const Joint& joint, bool in_loop, const SolverContext& context) const {
  using enum ArticulatedAxis::Weighing;
  for (std::size_t i = 0; i < drives_.size(); ++i) {
    ArticulatedAxis& axis = axes_.last(drives_.size())[i];
    const bool is_servo = joint.has_servo(drives_[i]);
    if (axis.law.is_locked()) continue;
    if (in_loop || joint.coupled || (joint.posed && joint.servos != 0)) {
      axis.weighing = is_servo ? Yielding : Free;
    } else if (!context.joints.drives[index_][drives_[i]].is_powered()) {
      axis.weighing = Free;
    }
  }
}

const ArticulatedAxis& ArticulatedJoint::axis_of(std::size_t drive) const {
  return axes_.last(drives_.size())[static_cast<std::size_t>(std::ranges::find(drives_, drive) - drives_.begin())];
}

void ArticulatedJoint::steer(const SolverContext& context) const {
  if (index_ == none || !context.joints.joints[index_].has_control()) return;
  const JointControl& control = context.joints.controls[index_];
  const Drives& drives = context.joints.drives[index_];
  for (std::size_t i = 0; i < drives_.size(); ++i) {
    if (!context.joints.joints[index_].has_servo(drives_[i])) continue;
    ArticulatedAxis& axis = axes_.last(drives_.size())[i];
    axis.law.steer(servo_speed(control.servos[drives_[i]], drives[drives_[i]], axis.position, axis.burden,
                               context.step.longest_dt));
  }
  if (kind_ != BatchKind::Posed) return;
  const std::span<ArticulatedAxis> turns = axes_.subspan(first_pose_axis, pose_drives);
  Vec3d pull;
  Vec3d last;
  double response = 0;
  for (std::size_t i = 0; i < pose_drives; ++i) {
    const ArticulatedAxis& axis = turns[i];
    component(pull, i) = -(control.pose_stiffness * axis.position + control.pose_damping * axis.last_speed) * substep_;
    component(last, i) = axis.last_impulse;
    for (std::size_t side = 0; side < 2; ++side)
      response += bodies_[side]->moves() ? length_squared(axis.jacobian[side].angular) / pose_drives : 0;
  }
  const double drag = (control.pose_damping + control.pose_stiffness * substep_) * substep_;
  const std::array bounds = share_torque(pull, last, drag * response, drives[0].max_force * substep_);
  for (std::size_t i = 0; i < pose_drives; ++i)
    turns[i].law.pull(turns[i].position, control.pose_stiffness, control.pose_damping, bounds[i], substep_);
}

/// Each axis is an overdamped spring, on which its bodies would ring at 32 radians a substep. Any stiffer, and the
/// rounding of their orientations would show in the reactions.
void ArticulatedJoint::make_elastic(const std::array<double, 2>& arms, const StepParameters& step) const {
  constexpr double squared_frequency = 1024;
  constexpr double lag = 4;  // The damping over the stiffness, in substeps.
  constexpr double most_strain = 4e-3;
  double linear = 0;
  double angular = 0;
  for (std::size_t side = 0; side < 2; ++side) {
    const ArticulatedBody& body = *bodies_[side];
    if (!body.moves()) continue;
    linear += body.inverse_mass;
    double moment = arms[side] * arms[side] / body.inverse_mass;
    for (const Vec3d& axis : body.inertia_axes()) moment += length_squared(axis);
    if (moment > 0) angular += 1 / moment;
  }
  const double steady = step.steady_substep;
  const double share = steady * steady / (squared_frequency * step.substep * (lag * steady + step.substep));
  // In a refined island, the stretch that a longer substep left must not spring back any faster than it would there.
  const double rate = 1 / (lag * std::max<double>(step.longest_substep, steady) + step.substep);
  for (ArticulatedAxis& axis : axes_)
    axis.elasticity = {(axis.about == Vec3d{} ? linear : angular) * share, rate, most_strain * axis.size};
}

void ArticulatedJoint::locate(BodyPose ArticulatedBody::*when) {
  if (index_ == none) return;
  with_geometry(kind_, [&]<class Geometry>(std::type_identity<Geometry>) { this->locate<Geometry>(when); });
}

template <class Geometry>
void ArticulatedJoint::locate(BodyPose ArticulatedBody::*when) {
  const ArticulatedBody& a = *bodies_[0];
  const ArticulatedBody& b = *bodies_[1];
  const Vec3d arm_a = rotate((a.*when).orientation, local_arms_[0]);
  const Vec3d arm_b = rotate((b.*when).orientation, local_arms_[1]);
  const Vec3d gap = (image_.place(b.centre - a.centre) + (arm_b - arm_a)) + ((b.*when).shift - (a.*when).shift);
  Geometry geometry;
  if constexpr (requires { geometry.target; }) geometry.target = pose_target_;
  for (std::size_t i = 0; i < Geometry::count; ++i) geometry.position[i] = axes_[i].position;
  geometry.place(gap, (a.*when).orientation * frames_[0], (b.*when).orientation * frames_[1]);
  for (std::size_t i = 0; i < Geometry::count; ++i) axes_[i].next_position = geometry.position[i];
  if (when == &ArticulatedBody::next) {
    // A pose drive acts on the spin itself, so its axes follow no arc.
    if constexpr (requires { geometry.target; }) {
      for (ArticulatedAxis& axis : axes_.subspan(first_pose_axis, pose_drives))
        axis.next_position = axis.position + axis.speed() * substep_;
    }
    return;
  }

  arms_ = {Geometry::carried ? arm_a + gap : arm_a, arm_b};
  for (std::size_t i = 0; i < Geometry::count; ++i) axes_[i].position = geometry.position[i];
  for (std::size_t i = 0; i < Geometry::linear; ++i) {
    Vec3d along = unit_vector(i);
    if constexpr (!Geometry::world_axes) along = geometry.along[i];
    axes_[i].jacobian = {{{-along, a.scaled(cross(along, arms_[0]))}, {along, b.scaled(cross(arms_[1], along))}}};
  }
  if constexpr (Geometry::angular != 0) {
    for (std::size_t i = 0; i < Geometry::angular; ++i) {
      ArticulatedAxis& axis = axes_[Geometry::linear + i];
      axis.about = geometry.about[i];
      axis.jacobian = {{{{}, -a.scaled(axis.about)}, {{}, b.scaled(axis.about)}}};
    }
  }
}

Vec3d ArticulatedJoint::linear_impulse() const {
  Vec3d sum;
  for (const ArticulatedAxis& axis : axes_.first(std::min<std::size_t>(axes_.size(), 3)))
    sum += axis.jacobian[1].linear * axis.impulse;
  return sum;
}

bool ArticulatedJoint::note_pull(double substep) {
  pull_ = std::max(pull_, length(linear_impulse()) / substep);
  return pull_ > 1.5 * steadied_pull_;
}

void ArticulatedJoint::stiffen(double substep) {
  steadied_pull_ = pull_;
  if (index_ == none) return;
  const double pull = pull_ * substep * substep;
  for (std::size_t side = 0; side < 2; ++side) {
    ArticulatedBody& body = *bodies_[side];
    if (!body.moves()) continue;
    // A taut rope resists motion across it, as a string does.
    const bool is_string = kind_ == BatchKind::Distances && axes_[0].law.is_stopped() && axes_[0].position > 0;
    const double across = is_string ? pull / axes_[0].position : 0;
    body.stiffness.sliding += across * body.inverse_mass;
    const Vec3d& r = arms_[side];
    if (r == Vec3d{}) continue;
    // The pull resists a turn about any axis across the arm, and none about the arm itself.
    const double weight = pull / length(r) + across;
    for (const Vec3d& crossed : crossed_with_axes(r)) add_outer(body.stiffness.turning, body.scaled(crossed), weight);
  }
}

void ArticulatedJoint::end_substep() {
  // The remembered tension decays slowly. Otherwise it would rise and fall with a link's vibration, and amplify it.
  constexpr double kept = 0.9375;
  pull_ *= kept;
  total_impulse_ += linear_impulse();
  for (const ArticulatedAxis& axis : axes_) total_angular_impulse_ += axis.about * axis.impulse;
}

void ArticulatedJoint::add_to_reaction(const ArticulatedAxis& axis, double impulse) {
  total_impulse_ += axis.jacobian[1].linear * impulse;
  total_angular_impulse_ += axis.about * impulse;
}

void ArticulatedJoint::add_reaction_to_store(const SolverContext& context) const {
  JointLoad& load = context.joints.loads.edit(index_);
  load.force += vector_cast<float>(total_impulse_ / double{context.step.dt});
  load.torque += vector_cast<float>(total_angular_impulse_ / double{context.step.dt});
}

void ArticulatedJoint::resume_drives(const SolverContext& context) const {
  for (std::size_t i = 0; i < drives_.size(); ++i) {
    const Drive& drive = context.joints.drives[index_][drives_[i]];
    ArticulatedAxis& axis = axes_.last(drives_.size())[i];
    axis.law.discount(drive.spring_force * double{context.step.substep});
    if (context.step.late_share != 0) axis.push(-drive.motor_force * context.step.late_share * context.step.substep);
  }
}

void ArticulatedJoint::accelerate_late(const SolverContext& context) const {
  for (std::size_t i = 0; context.step.late_share != 0 && i < drives_.size(); ++i) {
    const Drive& drive = context.joints.drives[index_][drives_[i]];
    const float force = drive.motor_force + drive.spring_force;
    axes_.last(drives_.size())[i].push(force * context.step.late_share * context.step.substep);
  }
}

void ArticulatedJoint::store_advances(const SolverContext& context) const {
  for (std::size_t i = 0, place = axes_.size() - drives_.size(); i < drives_.size(); ++i, ++place) {
    Drive& drive = context.joints.drives.edit(index_)[drives_[i]];
    const double relaxed = axes_[place].law.spring_impulse(axes_[place].speed()) / context.step.substep;
    drive.spring_force = drive.spring_force * context.step.late_share + static_cast<float>(relaxed);
    context.joints.loads.edit(index_).forces[slot_of(place)] += drive.motor_force + drive.spring_force;
  }
}

void ArticulatedJoint::store_forces(const SolverContext& context) const {
  if (index_ == none) return;
  const auto force = [&](double impulse) { return static_cast<float>(impulse / context.step.substep); };
  JointLoad& load = context.joints.loads.edit(index_);
  for (std::size_t i = 0; i < axes_.size(); ++i) load.forces[slot_of(i)] = force(axes_[i].impulse);
  load.forces[JointLoad::pull_slot] = static_cast<float>(pull_);
  for (std::size_t i = 0, place = axes_.size() - drives_.size(); i < drives_.size(); ++i, ++place) {
    const ArticulatedAxis& axis = axes_[place];
    Drive& drive = context.joints.drives.edit(index_)[drives_[i]];
    const double speed = axis.speed();
    drive.motor_force = force(axis.law.motor_impulse(axis.impulse, speed));
    drive.spring_force = force(axis.law.spring_impulse(speed) + axis.law.discounted());
    // Only the limit's part for now, and exactly zero if it has none.
    float& kept = load.forces[slot_of(place)];
    kept = axis.law.is_stopped() ? kept - (drive.motor_force + drive.spring_force) : 0;
    drive.earlier_position = std::exchange(drive.position, static_cast<float>(axis.next_position));
  }
}

double ArticulatedJoint::stored_excess(const SolverContext& context) const {
  return index_ == none ? 0 : context.joints.loads[index_].forces[JointLoad::excess_slot];
}

void ArticulatedJoint::add_drag() const {
  auto& [a, b] = bodies_;
  if (kind_ == BatchKind::Distances) return;
  const Vec3d spin = b->scaled(b->velocity.angular) - a->scaled(a->velocity.angular);
  Matrix3d response;
  for (const ArticulatedBody* body : bodies_) {
    for (std::size_t i = 0; i < 3 && body->moves(); ++i) add_outer(response, body->scaled(unit_vector(i)), 1);
  }
  const Vec3d impulse = solve_padded(response, spin);
  a->scratch.angular -= a->scaled(impulse);
  b->scratch.angular += b->scaled(impulse);
}

void ArticulatedJoint::store_reaction(double excess, const SolverContext& context) const {
  if (index_ == none) return;
  JointLoad& load = context.joints.loads.edit(index_);
  load.forces[JointLoad::excess_slot] = static_cast<float>(excess);
  load.force = vector_cast<float>(total_impulse_ / double{context.step.dt});
  load.torque = vector_cast<float>(total_angular_impulse_ / double{context.step.dt});
  if (load.is_overloaded()) std::atomic_ref(context.joint_list.any_overloaded).store(true, std::memory_order_relaxed);
}

}  // namespace scree

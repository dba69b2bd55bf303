#include "dynamics/solver/joints/articulated_body.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace scree {
namespace {

Quatd widened(const Quat& q) { return normalized(Quatd{q.x, q.y, q.z, q.w}); }

/// The rotation about `turn` by its length, from arithmetic that every CPU rounds alike: the Taylor series for a small
/// share of it, which is then doubled.
Quatd rotation_by(Vec3d turn) {
  constexpr int most_halvings = 40;
  int halvings = 0;
  for (; length_squared(turn) > 0.25 && halvings < most_halvings; ++halvings) turn *= 0.5;
  const double s = length_squared(turn) / 4;
  const Vec3d axis = turn * (0.5 + s * (-1.0 / 12 + s * (1.0 / 240 + s * (-1.0 / 10080 + s * (1.0 / 725760)))));
  const double tail = -1.0 / 720 + s * (1.0 / 40320 - s * (1.0 / 3628800));
  Quatd q{axis.x, axis.y, axis.z, 1 + s * (-0.5 + s * (1.0 / 24 + s * tail))};
  for (; halvings > 0; --halvings) q = normalized(q * q);
  return q;
}

/// The turn of a free body's principal axes, by the splitting of `tumble` in dynamics/integration/rotation.hpp.
/// `momentum` is in those axes, before and after.
Quatd tumble(Vec3d& momentum, const Vec3d& inverse_moments, double substep) {
  const Vec3d& i = inverse_moments;
  const double middle = std::max(std::min(i.x, i.y), std::min(std::max(i.x, i.y), i.z));
  const std::size_t base = middle == i.x ? 0 : middle == i.z ? 2 : 1;
  Quatd q = rotation_by(momentum * (middle * substep));
  const auto turn_about = [&](std::size_t axis, double seconds) {
    if (component(i, axis) == middle) return;
    Vec3d turn;
    component(turn, axis) = component(momentum, axis) * (component(i, axis) - middle) * seconds;
    const Quatd part = rotation_by(turn);
    q = q * part;
    momentum = unrotate(part, momentum);
  };
  turn_about((base + 2) % 3, substep / 2);
  turn_about((base + 1) % 3, substep);
  turn_about((base + 2) % 3, substep / 2);
  return q;
}

}  // namespace

ArticulatedBody::ArticulatedBody(const ArticulationMember& member, std::span<const Proxy> split_pieces,
                                 const SolverContext& context)
    : pieces(member.pieces),
      jointed_body_(member.jointed_body),
      body_(context.joint_list.sources[jointed_body_].body),
      split_body_(std::ranges::lower_bound(split_pieces, body_, {}, &Proxy::split_body),
                  std::ranges::upper_bound(split_pieces, body_, {}, &Proxy::split_body)) {
  const Bodies& bodies = context.bodies;
  const JointedSource& source = context.joint_list.sources[jointed_body_];
  const BodyIndex index = source.index;
  centre = source.centre;
  if (index == none) return;
  pose.orientation = widened(bodies.poses[index].orientation);
  next = pose;
  if (!bodies.is_awake(index)) return;
  centre = bodies.poses[index].origin + rotate(pose.orientation, vector_cast<double>(bodies.poses[index].centre));
  if (source.is_stand_in()) {
    velocity = {vector_cast<double>(bodies.velocities[index].linear),
                vector_cast<double>(bodies.velocities[index].angular)};
    return;
  }
  inverse_mass = bodies.velocities[index].inverse_mass;
  mobility_ = vector_cast<double>(bodies.traits[index].linear_freedom()) * inverse_mass;
  const AngularFrame& frame = context.solver.frames[body_];
  solver_axes_ = basis_of(widened(frame.axes));
  roots_ = vector_cast<double>(frame.roots) * (split_body_.empty() ? 1 : std::sqrt(double{split_body_[0].share}));
  inverse_root_ = rotate_diagonal(solver_axes_, roots_);
  has_locks_ = bodies.traits[index].locks != 0;
  tumbles_ = tumbles(bodies.traits[index]);
  if (tumbles_) principal_ = inverse(pose.orientation) * widened(frame.axes);
  const bool is_plain = !bodies.traits[index].has(Traits::Loaded) && !bodies.traits[index].any_linear_lock();
  const Twist& own_impulse = is_plain ? context.solver.gravity_impulse : context.solver.external_impulse[body_];
  external_impulse = {vector_cast<double>(own_impulse.linear),
                      rotate(solver_axes_, vector_cast<double>(own_impulse.angular))};
  velocity = first_velocity_ = seen_ = solver_velocity(context.solver);
}

void ArticulatedBody::restart() {
  if (!moves()) return;
  velocity = first_velocity_;
  // A slender link that has turned since would otherwise spin about its long axis, too fast for any substep.
  if (tumbles_) velocity.angular = rotate(pose.orientation * principal_, unrotate(solver_axes_, velocity.angular));
  gained_ = kept_ = {};
  stiffness = {};
  steady();
}

std::array<Vec3d, 3> ArticulatedBody::inertia_axes() const {
  const auto [x, y, z] = tumbles_ ? basis_of(pose.orientation * principal_) : solver_axes_;
  const auto sized = [](const Vec3d& axis, double root) { return root > 0 ? axis / root : Vec3d{}; };
  return {sized(x, roots_.x), sized(y, roots_.y), sized(z, roots_.z)};
}

Vec3d ArticulatedBody::unscaled(const Vec3d& v) const {
  const auto [x, y, z] = inertia_axes();
  return x * (dot(x, v) * roots_.x) + y * (dot(y, v) * roots_.y) + z * (dot(z, v) * roots_.z);
}

// A pull F at an arm r resists turning like a spring of stiffness F r, which an explicit substep follows only while
// h² F r / I is below 4. Beyond 1, the pull is therefore taken partly at the poses before and after the substep. That
// divides the substep's change of spin by h² F r / I, and leaves a steady spin and all forces at rest as they are
// (compare Tournier, Nesme, Gilles and Faure, "Stable Constrained Dynamics", 2015).
void ArticulatedBody::steady() {
  if (!moves()) return;
  const Matrix3d& k = stiffness.turning;
  const double turning = trace(k) / 2;
  const bool needed = turning > 1 || stiffness.sliding > 1;
  if (!needed && !is_steadied_) return;
  velocity = velocity - yielded(gained_);
  is_steadied_ = needed;
  linear_yield_ = 1 / std::max(stiffness.sliding, 1.0);
  angular_yield_ = inverse_of_one_plus(k, 1 - 1 / std::max(turning, 1.0));
  velocity = velocity + yielded(gained_);
}

bool ArticulatedBody::is_unsteady() const {
  constexpr double most = 2;
  const Matrix3d& k = stiffness.turning;
  const Matrix3d& y = angular_yield_;
  const double turning = (k.xx * y.xx + k.yy * y.yy + k.zz * y.zz) / 2 + k.xy * y.xy + k.xz * y.xz + k.yz * y.yz;
  return turning > most || stiffness.sliding * linear_yield_ > most;
}

double ArticulatedBody::steadying_work() const {
  if (!is_steadied_) return 0;
  return product(yielded(gained_) - gained_, mean_velocity());
}

Motion6 ArticulatedBody::solver_velocity(const SolverBodies& solver) const {
  const auto of = [&](std::uint32_t body) {
    return Motion6{vector_cast<double>(solver.velocity[body].linear),
                   vector_cast<double>(solver.velocity[body].angular)};
  };
  const Motion6 own = of(body_);
  Motion6 whole{own.linear, split_body_.empty() ? own.angular : Vec3d{}};
  for (const Proxy& piece : split_body_) {
    whole.linear += (of(piece.body).linear - own.linear) * double{piece.share};
    whole.angular += of(piece.body).angular * std::sqrt(double{piece.share});
  }
  return {whole.linear, rotate(solver_axes_, whole.angular)};
}

void ArticulatedBody::add_to(Buffer<Twist>& twists, const Motion6& change) const {
  const Vec3d angular = unrotate(solver_axes_, change.angular);
  const auto add = [&](Twist& twist, double root) {
    twist.linear = vector_cast<float>(vector_cast<double>(twist.linear) + change.linear);
    twist.angular = vector_cast<float>(vector_cast<double>(twist.angular) + angular * root);
  };
  if (split_body_.empty()) add(twists[body_], 1);
  for (const Proxy& piece : split_body_) add(twists[piece.body], std::sqrt(double{piece.share}));
}

Motion6 ArticulatedBody::read(const SolverBodies& solver) {
  if (!moves()) return {};
  const Motion6 now = solver_velocity(solver);
  const Motion6 change = now - seen_;
  seen_ = now;
  gained_ = gained_ + change;
  velocity = velocity + yielded(change);
  outside = outside + change;
  return change;
}

void ArticulatedBody::write(SolverBodies& solver, bool is_external) {
  if (!moves()) return;
  add_to(solver.velocity, velocity - seen_);
  if (is_external) add_to(solver.free_velocity, velocity - seen_);
  seen_ = solver_velocity(solver);
}

void ArticulatedBody::predict(double substep) {
  next.shift = pose.shift + velocity.linear * substep;
  if (!tumbles_) {
    next.orientation = rotation_by(scaled(velocity.angular) * substep) * pose.orientation;
    return;
  }
  const Quatd before = pose.orientation * principal_;
  Vec3d momentum = scale(unrotate(before, velocity.angular), reciprocal(roots_));
  const Quatd turned = before * tumble(momentum, scale(roots_, roots_), substep);
  next.orientation = turned * inverse(principal_);
  tumbled_ = rotate(turned, scale(momentum, roots_));
}

void ArticulatedBody::displace(const Motion6& change, SolverBodies& solver) {
  if (!moves()) return;
  next.shift += change.linear;
  const Quatd turn = rotation_by(scaled(change.angular));
  next.orientation = turn * next.orientation;
  tumbled_ = rotate(turn, tumbled_);  // The spin turns with the link, as in `restart`.
  add_to(solver.displacement, {change.linear, tumbles_ ? as_displacement(scaled(change.angular)) : change.angular});
}

Vec3d ArticulatedBody::as_displacement(const Vec3d& turn) const {
  return rotate(solver_axes_, scale(unrotate(solver_axes_, turn), reciprocal(roots_)));
}

double ArticulatedBody::advance(double substep, SolverBodies& solver) {
  pose = {normalized(next.orientation), next.shift};
  last_change = std::exchange(kept_, {}) + yielded(std::exchange(gained_, {}));
  if (!tumbles_) return 0;
  const Vec3d first_spin = scaled(velocity.angular);
  inverse_root_ = rotate_diagonal(basis_of(pose.orientation * principal_), roots_);
  // The solver will add the twist to the displacement, but reads that with the inertia that the step began with. A
  // slender link that has turned would seem to have spun fast about its old axis.
  add_to(solver.displacement, {{}, (as_displacement(first_spin + scaled(tumbled_)) * 0.5 - tumbled_) * substep});
  return (length_squared(tumbled_) - length_squared(std::exchange(velocity.angular, tumbled_))) / 2;
}

void ArticulatedBody::follow(const JointList& list) {
  const JointedPose& moved = list.poses[jointed_body_];
  pose = {widened(moved.orientation), vector_cast<double>(moved.shift)};
  if (tumbles_) inverse_root_ = rotate_diagonal(basis_of(pose.orientation * principal_), roots_);
}

void ArticulatedBody::store(JointList& list) const {
  if (!moves()) return;
  const Quatd& q = pose.orientation;
  list.poses[jointed_body_] = {
      {static_cast<float>(q.x), static_cast<float>(q.y), static_cast<float>(q.z), static_cast<float>(q.w)}};
  const double whole = split_body_.empty() ? 1 : 1 / std::sqrt(double{split_body_[0].share});
  const auto column = [&](const Vec3d& axis) { return JointedBody::Column{vector_cast<float>(scaled(axis) * whole)}; };
  list.jointed_bodies[jointed_body_].to_spin = {column(solver_axes_.x), column(solver_axes_.y), column(solver_axes_.z)};
}

}  // namespace scree

// An articulation's account of the energy that the method itself makes.
//
// That wavers about zero while the substep can follow the motion, and is then left alone. But a chain that cracks like
// a whip is too fast for any substep, and the errors would add up. What they make is taken back, by impulses that keep
// both momenta: a projection method (Hairer, Lubich and Wanner, "Geometric Numerical Integration", IV.4).
#include <algorithm>
#include <cmath>

#include "solver/joints/articulation_solver.hpp"

namespace scree {
namespace {

/// A body's centre, from that of the first.
Vec3d place_of(const ArticulatedBody& body, const ArticulatedBody& first) {
  return (body.centre - first.centre) + (body.pose.shift - first.pose.shift);
}

/// Takes from each body's `scratch` its part in the rigid motion that has the momenta of them all. None may be fixed.
void subtract_rigid_motion(std::span<ArticulatedBody> bodies) {
  double mass = 0;
  Vec3d centre;
  Vec3d drift;
  for (const ArticulatedBody& body : bodies) {
    mass += 1 / body.inverse_mass;
    centre += place_of(body, bodies[0]) / body.inverse_mass;
    drift += body.velocity.linear / body.inverse_mass;
  }
  centre = centre / mass;
  drift = drift / mass;
  Matrix3d inertia;
  Vec3d momentum;
  for (const ArticulatedBody& body : bodies) {
    const Vec3d arm = place_of(body, bodies[0]) - centre;
    for (const Vec3d& lever : levers_of(arm)) add_outer(inertia, lever, 1 / body.inverse_mass);
    for (const Vec3d& axis : body.inertia_axes()) add_outer(inertia, axis, 1);
    momentum += cross(arm, body.velocity.linear) / body.inverse_mass + body.unscaled(body.velocity.angular);
  }
  const Vec3d spin = solve_padded(inertia, momentum);
  for (ArticulatedBody& body : bodies) {
    body.scratch.linear -= (drift + cross(spin, place_of(body, bodies[0]) - centre)) / body.inverse_mass;
    body.scratch.angular -= body.unscaled(spin);
  }
}

}  // namespace

/// Twice the kinetic energy. If nothing is fixed, that of the common drift is left out.
double ArticulationSolver::kinetic_norm() const {
  double mass = 0;
  Vec3d momentum;
  for (const ArticulatedBody& body : bodies_) {
    if (!body.moves()) continue;
    mass += 1 / body.inverse_mass;
    momentum += body.velocity.linear / body.inverse_mass;
  }
  const Vec3d drift = bodies_[0].moves() ? momentum / mass : Vec3d{};
  double sum = 0;
  for (const ArticulatedBody& body : bodies_) {
    if (body.moves())
      sum += length_squared(body.velocity.linear - drift) / body.inverse_mass + length_squared(body.velocity.angular);
  }
  return sum;
}

/// An impulse does work at the mean of the speeds before and after it. Whatever of those speeds is only the
/// curvature of the bodies' paths is the method's own work, and no spring's, motor's or limit's.
void ArticulationSolver::count_work() {
  for (const ArticulatedAxis& axis : axes_) excess_ += axis.impulse * (axis.arrival - axis.curvature) / 2;
  for (const ArticulatedBody& body : bodies_) excess_ += body.steadying_work();
}

/// The excess is taken first from the swinging of links against each other, where it arose, and only then from all
/// the motion that is not rigid.
void ArticulationSolver::remove_excess() {
  constexpr double most_gain = 0.0025;
  constexpr double most_credit = 0.02;
  constexpr int link_rounds = 4;
  double energy = kinetic_norm() / 2;
  for (int round = 0; round <= link_rounds && excess_ > most_gain * energy; ++round) {
    if (round < link_rounds) {
      for (ArticulatedBody& body : bodies_) body.scratch = {};
      for (const ArticulatedJoint& joint : joints_) joint.add_drag();
    } else {
      for (ArticulatedBody& body : bodies_)
        body.scratch =
            body.moves() ? Motion6{body.velocity.linear / body.inverse_mass, body.velocity.angular} : Motion6{};
      if (bodies_[0].moves()) subtract_rigid_motion(bodies_);
    }
    const double taken = take_energy(excess_ - most_gain * energy / 2);
    excess_ -= taken;
    energy -= taken;
  }
  excess_ = std::min(std::max(excess_, -most_credit * energy), energy);
}

/// Gives the bodies the opposite of the impulses in their `scratch`, with the joints held, as far as takes this much
/// energy away or else the most that it can. Returns how much that is.
double ArticulationSolver::take_energy(double wanted) {
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    values_[i] = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      const ArticulatedBody& body = *axes_[i].bodies[side];
      if (body.moves()) values_[i] -= dot(axes_[i].jacobian[side], body.response(body.scratch));
    }
  }
  static_cast<void>(matrix_.solve(values_));
  gather_impulses();
  // Taking s times these velocities away takes s × slope − s² × bend / 2 of the energy.
  double slope = 0;
  double bend = 0;
  for (const ArticulatedBody& body : bodies_) {
    slope += body.product(body.scratch, body.velocity);
    bend += body.product(body.scratch, body.scratch);
  }
  // Where the joints allow no such motion, what is left is rounding, which must not be scaled up.
  constexpr double least_bend = 1e-12;
  if (!(slope > 0 && bend > least_bend * wanted)) return 0;
  const double s = (slope - std::sqrt(std::max(slope * slope - 2 * bend * wanted, 0.0))) / bend;
  for (ArticulatedBody& body : bodies_) body.velocity = body.velocity - body.scratch * s;
  return s * (slope - s * bend / 2);
}

}  // namespace scree

// The motion of eight bodies through a step, whether they are in the solver or in free flight.
#pragma once

#include "model/bodies/accelerations.hpp"
#include "model/bodies/solver_bodies.hpp"
#include "model/settings/step_parameters.hpp"

namespace scree::SCREE_ISA {

/// So far in the step, with the world inertia taken as constant.
struct Motions {
  WideVec3 velocity;
  WideVec3 spin;
  WideVec3 shift;  ///< of the centre of mass
  WideVec3 turn;   ///< as a rotation vector
};

inline Motions select(const Mask& mask, const Motions& yes, const Motions& no) {
  return {select(mask, yes.velocity, no.velocity), select(mask, yes.spin, no.spin), select(mask, yes.shift, no.shift),
          select(mask, yes.turn, no.turn)};
}

inline Motions solved_motions(const SolverBodies& solver, const PerLane<BodyIndex>& indices, Traits joint) {
  const WideVec3 roots = xyz(gather(solver.frames, &AngularFrame::roots, indices));
  WideVec3 spin = scale(roots, xyz(gather(solver.velocity, &Twist::angular, indices)));
  WideVec3 turn = scale(roots, xyz(gather(solver.displacement, &Twist::angular, indices)));
  if (joint.has(Traits::Anisotropic) || joint.any_angular_lock()) {
    const WideQuat axes = xyzw(gather(solver.frames, &AngularFrame::axes, indices));
    spin = as_if_unit(axes, spin, rotate(axes, spin));
    turn = rotate(axes, turn);
  }
  return {xyz(gather(solver.velocity, &Twist::linear, indices)), spin,
          xyz(gather(solver.displacement, &Twist::linear, indices)), turn};
}

/// A change of velocity and of spin.
struct VelocityChange {
  WideVec3 linear;
  WideVec3 angular;
};

/// Takes bodies that touch nothing through substeps. The three integrators differ only in `StepParameters::late_share`.
class Flier {
 public:
  Flier() = default;

  /// `h` is the substep, or zero for a kinematic body.
  template <class Indices>
  Flier(const Bodies& bodies, const Indices& indices, Traits joint, const Lanes& h, const Vec3& gravity)
      : h_(h), inertia_(gather_inertia(bodies, indices, joint)) {
    const Quad linear = gather(bodies.velocities, &Velocity::linear, indices);
    const Quad torque = gather(bodies.loads, &Load::torque, indices);
    motions.velocity = xyz(linear);
    motions.spin = xyz(gather(bodies.velocities, &Velocity::angular, indices));
    mobility_ =
        (joint.any_linear_lock() ? gather_freedom(bodies, indices) : broadcast(Vec3{1, 1, 1})) * (linear[3] * h);
    steady_ = change_ = {gather_acceleration(bodies, indices, joint, gravity, linear[3]) * h, spin_change(xyz(torque))};
    kept_ = 1.0F / (1.0F + gather(bodies.loads, &Load::force, indices)[3] * h);
    spin_kept_ = 1.0F / (1.0F + torque[3] * h);
  }

  /// Acts from now on, beside gravity and the bodies' own loads.
  void set_field(const WideVec3& force, const WideVec3& torque) {
    change_ = {steady_.linear + scale(mobility_, force), steady_.angular + spin_change(torque)};
  }

  void accelerate_and_move(const StepParameters& step) {
    if (step.late_share < 1) accelerate(1 - step.late_share, step.late_share == 0);
    motions.shift += motions.velocity * Lanes(step.substep);
    motions.turn += motions.spin * Lanes(step.substep);
  }

  void accelerate_late(const StepParameters& step) {
    if (step.late_share > 0) accelerate(step.late_share, true);
  }

  Motions motions;

 private:
  [[nodiscard]] WideVec3 spin_change(const WideVec3& torque) const {
    return rotate(inertia_.axes, scale(inertia_.inverse_moments, unrotate(inertia_.axes, torque))) * h_;
  }

  void accelerate(const Lanes& share, bool is_last) {
    motions.velocity += change_.linear * share;
    motions.spin += change_.angular * share;
    if (!is_last) return;
    motions.velocity *= kept_;
    motions.spin *= spin_kept_;
  }

  Lanes h_;
  WideInertia inertia_;
  WideVec3 mobility_;  ///< the velocity change in a substep from a unit force along each axis
  VelocityChange steady_;
  VelocityChange change_;
  Lanes kept_;
  Lanes spin_kept_;
};

}  // namespace scree::SCREE_ISA

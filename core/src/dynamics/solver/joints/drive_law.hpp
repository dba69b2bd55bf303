#pragma once

#include "base/math/wide.hpp"
#include "dynamics/solver/context.hpp"
#include "model/joints/joint.hpp"

namespace scree::SCREE_ISA {

/// One axis of eight joints, as a pass finds it.
struct AxisMotion {
  Lanes position;
  Lanes speed;
  Lanes response;  ///< the speed that a unit impulse gives, with the joint's locked axes held
  Lanes mass;      ///< its inverse
  Lanes impulse;   ///< of the spring, the motor and the limits together, in this substep so far
};

/// The spring, motor and limits of one axis. They act in that order, so the limits have the last word.
struct DriveLaw {
  Lanes low;
  Lanes high;
  bool has_motor;
  bool has_spring;
  bool is_pose_drive;  ///< whether the motor is a spring of limited strength
  Lanes speed;
  Lanes max_impulse;
  Lanes motor_impulse;
  Lanes stiffness;  ///< these two are times the substep
  Lanes damping;
  Lanes target;
  Lanes spring_impulse;

  /// `drive(lane)` points to a `Drive`. Returns the positions that the last step ended with.
  template <class DriveOf>
  Lanes prepare(const DriveOf& drive, float substep) {
    const Quad first = gather([&](std::size_t lane) { return &drive(lane)->low; });
    const Quad second = gather([&](std::size_t lane) { return &drive(lane)->stiffness; });
    const Quad last = gather([&](std::size_t lane) { return &drive(lane)->motor_force; });
    low = first[0];
    high = first[1];
    is_pose_drive = false;
    has_motor = any(first[3] > 0.0F);
    has_spring = any(second[0] + second[1] > 0.0F);
    if (has_motor) {
      speed = first[2];
      max_impulse = first[3] * substep;
      motor_impulse = last[0] * substep;
    }
    if (has_spring) {
      stiffness = second[0] * substep;
      damping = second[1] * substep;
      target = second[2];
      spring_impulse = last[1] * substep;
    }
    return last[2];
  }

  template <class DriveOf>
  void store(const DriveOf& drive, const Lanes& position, float rate) const {
    const auto address = [&](std::size_t lane) { return &drive(lane)->motor_force; };
    const Lanes earlier = gather(address)[2];
    scatter(address,
            {has_motor ? motor_impulse * rate : 0.0F, has_spring ? spring_impulse * rate : 0.0F, position, earlier});
  }

  [[nodiscard]] Mask is_locked() const { return equal(low, high); }

  /// Returns the change in the axis's impulse. Without `Push`, it is the relaxing pass.
  template <bool Push>
  Lanes solve(AxisMotion axis, const SolverContext& context) {
    const Lanes above = axis.position - low;
    const Lanes below = high - axis.position;
    // The speeds at which a gap closes within the substep, or at which a limit that has been passed pushes back.
    const float push_rate = Push ? context.in_joints.rate : 0.0F;
    const Lanes slowest = above * select(above > 0.0F, -context.rate, -push_rate);
    const Lanes fastest = below * select(below > 0.0F, context.rate, push_rate);

    Lanes change = 0.0F;
    Lanes at_limit = axis.impulse;
    const auto take = [&](Lanes& total, const Lanes& next) {
      axis.speed += (next - total) * axis.response;
      change += next - total;
      total = next;
    };
    if (has_spring) {
      at_limit -= spring_impulse;
      if constexpr (Push) take(spring_impulse, next_spring_impulse(spring_impulse, axis, context.step.substep));
    }
    if (has_motor) {
      at_limit -= motor_impulse;
      if (!is_pose_drive) {
        // A motor stops itself at a limit, so that it cannot force its way through, however strong it is.
        const Lanes wanted = clamp(speed, slowest, fastest);
        take(motor_impulse, clamp(motor_impulse + axis.mass * (wanted - axis.speed), -max_impulse, max_impulse));
      } else if constexpr (Push) {
        const Lanes pull = next_spring_impulse(motor_impulse, axis, context.step.substep);
        take(motor_impulse, clamp(pull, -max_impulse, max_impulse));
      }
    }
    // With no mass and no limit a product is NaN, for which min and max give 0.
    Lanes up = max(at_limit + axis.mass * (slowest - axis.speed), 0.0F);
    Lanes down = min(at_limit + axis.mass * (fastest - axis.speed), 0.0F);
    if constexpr (Push) {
      up *= select(above > 0.0F, 1.0F, context.in_joints.share);
      down *= select(below > 0.0F, 1.0F, context.in_joints.share);
    }
    return change + ((up + down) - at_limit);
  }

 private:
  /// A spring that the substep can follow is explicit, and keeps its energy. A stiffer one looks further ahead, up to
  /// implicit Euler, which is stable at any stiffness.
  [[nodiscard]] Lanes next_spring_impulse(const Lanes& impulse, const AxisMotion& axis, float substep) const {
    const Lanes implicit = stiffness * substep;
    const Lanes hardness = min(implicit * axis.response, 1.0F);
    const Lanes drag = damping + implicit * hardness * min(hardness * hardness * 16.0F, 1.0F);
    const Lanes residual = impulse + stiffness * (axis.position - target) + drag * axis.speed;
    return impulse - residual / (1.0F + drag * axis.response);
  }
};

}  // namespace scree::SCREE_ISA

// The laws of servos and pose drives, which both solvers follow.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "model/joints/joint.hpp"

namespace scree {

/// What a servo's axis moves.
struct ServoBurden {
  double inertia = 0;
  double force = 0;  ///< along the axis, from gravity and applied forces
};

/// How far a servo has yet to go. It goes no further than a limit.
inline double servo_error(const Servo& servo, const Drive& drive, double position) {
  return std::clamp(servo.target, drive.low, drive.high) - position;
}

/// The speed that a servo asks of its motor: that from which it can stop at its target, if it goes on for `lag` seconds
/// and then brakes evenly. So v lag + v² / 2a is the distance left, and the last of it shrinks exponentially.
inline double servo_speed(const Servo& servo, const Drive& drive, double position, const ServoBurden& burden,
                          double lag) {
  // The rest is kept for a burden that grows on the way, and for the pull of other joints.
  constexpr double braking_share = 1.0 / 3;
  constexpr double least_spare = 1.0 / 16;
  const double error = servo_error(servo, drive, position);
  const double force = burden.force + double{drive.stiffness} * (drive.target - position);
  const double onwards = std::max(error > 0 ? force : -force, 0.0);
  const double braking = braking_share * std::max(drive.max_force - onwards, least_spare * drive.max_force);
  const double speed = 2 * error / (std::sqrt(2 * std::abs(error) * burden.inertia / braking + lag * lag) + lag);
  return std::clamp<double>(speed, -servo.max_speed, servo.max_speed);
}

/// Whether the last step left a servo on its way, further than `slop` from its target. One that has stalled is not.
inline bool is_under_way(const Servo& servo, const Drive& drive, float slop) {
  const double error = servo_error(servo, drive, drive.position);
  if (std::abs(error) <= slop || servo.max_speed == 0) return false;
  // A slow one may move by less than the rounding of its position.
  return (drive.position - drive.earlier_position) * error > 0 ||
         (std::abs(drive.motor_force) < 0.999F * drive.max_force && std::abs(error) > 64 * slop);
}

/// Shares a limit on the magnitude of a pose drive's impulse among its three components. Each gets what it is wanted
/// for, scaled down if that is too much in all, and a third of whatever is left over.
///
/// The spring asks for `pull`, and last gave `last`. A stiff one asks for far more than it would take to hold, and one
/// axis would starve the others. So the difference is divided by 1 + `hardness`, which is its drag times its response.
inline std::array<double, 3> share_torque(const Vector3<double>& pull, const Vector3<double>& last, double hardness,
                                          double most) {
  const Vector3<double> wanted = last + (pull - last) / (1 + hardness);
  const double total = dot(wanted, wanted);
  const double spare = most * most - total;
  const auto bound = [&](double part) {
    return spare >= 0 ? std::sqrt(part * part + spare / 3) : std::abs(part) * most / std::sqrt(total);
  };
  return {bound(wanted.x), bound(wanted.y), bound(wanted.z)};
}

/// The rotation from a joint's first frame to where its pose drive wants the second.
inline Quat pose_between_frames(const Joint& joint, const JointControl& control) {
  return inverse(joint.frames[0]) * control.pose * joint.frames[1];
}

}  // namespace scree

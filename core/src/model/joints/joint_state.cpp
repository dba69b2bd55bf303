#include "model/joints/joint_state.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/math/algebra.hpp"
#include "model/joints/angles.hpp"

namespace scree {
namespace {

Quaternion<double> in_doubles(const Quat& q) { return normalized(Quaternion<double>{q.x, q.y, q.z, q.w}); }

/// A joint's frame on one body, and how it moves, in the world.
struct MovingFrame {
  Position anchor;
  Quaternion<double> orientation;
  Position velocity;
  Position spin;

  MovingFrame(const Bodies& bodies, const Joint& joint, std::size_t side) {
    const Placement body(bodies, joint.bodies[side]);
    anchor = body.to_world(joint.anchors[side]);
    orientation = in_doubles(body.orientation) * in_doubles(joint.frames[side]);
    if (joint.bodies[side] == none) return;
    const BodyIndex index = bodies.slots[joint.bodies[side]].index;
    const Position arm = anchor - body.to_world(vector_cast<double>(bodies.poses[index].centre));
    spin = vector_cast<double>(bodies.velocities[index].angular);
    velocity = vector_cast<double>(bodies.velocities[index].linear) + cross(spin, arm);
  }
};

}  // namespace

AxisState axis_state(const Bodies& bodies, const Joint& joint, std::size_t drive, double near) {
  const MovingFrame first(bodies, joint, 0);
  const MovingFrame second(bodies, joint, 1);
  if (drive >= twist_drive) {
    const baseline::FramePair frames(first.orientation, second.orientation);
    const Position spin = second.spin - first.spin;
    if (drive == twist_drive) return {frames.twist(near), dot(frames.twist_axis(), spin)};
    const baseline::Swing swing(frames);
    const Position& about = drive == twist_drive + 1 ? frames.first.y : frames.first.z;
    return {swing.about(about), dot(swing.gradient(about, frames), spin)};
  }
  const Position gap = bodies.space.shortest(second.anchor - first.anchor);
  const Position velocity = second.velocity - first.velocity;
  if (joint.type == JointType::Distance) {
    const double distance = length(gap);
    return {distance, distance > 0 ? dot(gap, velocity) / distance : length(velocity)};
  }
  return {component(unrotate(first.orientation, gap), drive),
          component(unrotate(first.orientation, velocity - cross(first.spin, gap)), drive)};
}

float first_twist(const Bodies& bodies, const Joint& joint, const Drive& twist) {
  constexpr double turn = 2 * std::numbers::pi;
  const auto excess = [&](double angle) { return angle - std::clamp<double>(angle, twist.low, twist.high); };
  const double near = std::clamp(joint.nearest_angle, twist.low, twist.high);
  const double angle = axis_state(bodies, joint, twist_drive, near).position;
  const double other = angle - std::copysign(turn, excess(angle));
  return static_cast<float>(std::abs(excess(other)) < std::abs(excess(angle)) ? other : angle);
}

}  // namespace scree

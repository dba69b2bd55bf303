#include "step/trajectory_path.hpp"

#include <algorithm>

#include "dynamics/refinement/demands.hpp"
#include "model/joints/turns.hpp"

namespace scree {

TrajectoryPath::TrajectoryPath(const Progress& progress, std::span<const Keyframe> keyframes, const Vec3& centre)
    : law_(progress.trajectory),
      start_(progress.start),
      keyframes_(keyframes),
      centre_(vector_cast<double>(centre)),
      axis_(normalized(vector_cast<double>(law_.axis))),
      pulsation_(whole_turn * law_.frequency) {}

Keyframe TrajectoryPath::keyframe(std::size_t number) const {
  return number == 0 ? Keyframe{0, start_.position, start_.orientation} : keyframes_[number - 1];
}

std::size_t TrajectoryPath::keyframe_after(double own_time) const {
  const auto later = std::ranges::upper_bound(keyframes_, own_time, {}, &Keyframe::time);
  return static_cast<std::size_t>(later - keyframes_.begin()) + 1;
}

double TrajectoryPath::within_keyframes(double time) const {
  return law_.repeat ? std::fmod(time, keyframes_.back().time) : time;
}

TrajectoryPath::Placement TrajectoryPath::between_keyframes(double time) const {
  const double own_time = within_keyframes(time);
  const std::size_t next = keyframe_after(own_time);
  const Keyframe from = keyframe(next - 1);
  const Quaternion<double> orientation = in_doubles(from.orientation);
  if (next > keyframes_.size()) return {from.position, orientation};
  const Keyframe to = keyframe(next);
  const Position velocity = (to.position - from.position) / (to.time - from.time);
  const Position spin = turn_between(orientation, in_doubles(to.orientation)) / (to.time - from.time);
  const double elapsed = own_time - from.time;
  return {from.position + velocity * elapsed, turned_by(spin * elapsed) * orientation, velocity, spin};
}

double TrajectoryPath::angle_at(double time) const {
  return law_.angular_speed * time + law_.angular_amplitude * on_circle(pulsation_ * time).sine;
}

TrajectoryPath::Placement TrajectoryPath::placement_at(double time) const {
  const Placement base = between_keyframes(time);
  const Quaternion<double> turn = turned_by(axis_ * angle_at(time));
  const Position spin =
      axis_ * (law_.angular_speed + law_.angular_amplitude * pulsation_ * on_circle(pulsation_ * time).cosine);
  const Position first_arm = base.origin - law_.point;
  const Position arm = rotate(turn, first_arm);
  const Position drift = vector_cast<double>(law_.velocity);
  Placement placed{base.origin + (arm - first_arm) + drift * time, turn * base.orientation,
                   rotate(turn, base.velocity) + cross(spin, arm) + drift, rotate(turn, base.spin) + spin};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double amplitude = component(law_.amplitude, axis);
    if (amplitude == 0) continue;
    const double phase = component(law_.phase, axis);
    const OnCircle now = on_circle(pulsation_ * time + phase);
    component(placed.origin, axis) += amplitude * (now.sine - on_circle(phase).sine);
    component(placed.velocity, axis) += amplitude * pulsation_ * now.cosine;
  }
  return placed;
}

BodyState TrajectoryPath::state_from(const Placement& placement, const Vec3& velocity, const Vec3& spin) {
  const auto& [x, y, z, w] = placement.orientation;
  const Vec3 axis = vector_cast<float>(Position{x, y, z});
  return {placement.origin, {axis.x, axis.y, axis.z, static_cast<float>(w)}, velocity, spin};
}

BodyState TrajectoryPath::state_at(double time) const {
  const Placement now = placement_at(time);
  return state_from(now, rate_of(now.velocity + cross(now.spin, rotate(now.orientation, centre_)), 1),
                    rate_of(now.spin, 1));
}

BodyState TrajectoryPath::state_through(double time, float dt) const {
  const Placement from = placement_at(time);
  const Placement to = placement_at(time + dt);
  const Position shift =
      (to.origin - from.origin) + (rotate(to.orientation, centre_) - rotate(from.orientation, centre_));
  const Quaternion<double> first = between_keyframes(time).orientation;
  const Quaternion<double> last = between_keyframes(time + dt).orientation;
  Position turn = axis_ * (angle_at(time + dt) - angle_at(time));
  if (first != last) turn += rotate(turned_by(axis_ * angle_at(time)), turn_between(first, last));
  return state_from(from, rate_of(shift, dt), rate_of(turn, dt));
}

double TrajectoryPath::angular_rate() const {
  const double swing = std::abs(law_.angular_amplitude);
  return std::max(std::abs(law_.angular_speed) + swing * pulsation_, pulsation_);
}

std::optional<double> TrajectoryPath::straying(double time, float dt, float radius) const {
  // A straight line cuts the corner at a keyframe. That matters little if both of its legs take this many steps.
  constexpr double least_steps_a_leg = 8;
  const Placement base = between_keyframes(time);
  bool is_too_long = std::max(angular_rate(), length(base.spin)) * dt > most_turn;
  double shift = length(base.velocity) * dt;
  double turn = length(base.spin) * dt;
  const auto pass_keyframes = [&](double from, double until) {
    for (std::size_t number = keyframe_after(from); number <= keyframes_.size(); ++number) {
      const Keyframe passed = keyframe(number);
      if (passed.time >= until) return;
      double leg = passed.time - keyframe(number - 1).time;
      if (number < keyframes_.size()) leg = std::min(leg, keyframe(number + 1).time - passed.time);
      is_too_long = is_too_long || leg < least_steps_a_leg * dt;
      shift = std::max(shift, length(passed.position - base.origin));
      turn = std::max(turn, length(turn_between(base.orientation, in_doubles(passed.orientation))));
    }
  };
  const double own_time = within_keyframes(time);
  pass_keyframes(own_time, own_time + dt);
  if (law_.repeat) pass_keyframes(0, own_time + dt - keyframes_.back().time);
  if (!is_too_long) return std::nullopt;

  shift += length(vector_cast<double>(law_.amplitude)) * std::min(pulsation_ * dt, 2.0);
  const double angle = std::abs(law_.angular_speed) * dt + 2 * std::abs(law_.angular_amplitude);
  shift += std::min(angle, 2.0) * length(cross(axis_, base.origin - law_.point));
  // The radius of a plane is infinite.
  return turn + angle > 0 ? shift + std::min(turn + angle, 2.0) * radius : shift;
}

}  // namespace scree

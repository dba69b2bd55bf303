#include "collision/continuous/path.hpp"

#include <algorithm>
#include <cmath>

#include "dynamics/integration/tumbling.hpp"
#include "model/bodies/resting_bounds.hpp"
#include "model/bodies/validity.hpp"
#include "model/joints/turns.hpp"
#include "model/shapes/swing.hpp"

namespace scree {

using geometry::narrow;
using geometry::widen;

namespace {

/// In the principal axes at the path's anchor.
struct Tumble {
  Quat turn;
  Vec3 spin_change;

  Tumble(const Path& path, const Inertia& inertia, double time) {
    using namespace baseline;
    const Vec3 spin = unrotate(path.orientation * inertia.axes, path.spin);
    const Tumbled tumbled = turn_and_tumble(broadcast(spin), broadcast(inertia.inverse_moments), broadcast(Vec3{}),
                                            static_cast<float>(time - path.anchor));
    turn = lane_of(tumbled.turn, 0);
    spin_change = lane_of(tumbled.spin_change, 0);
  }
};

/// Whether an inertia is the same all round a frame's y axis. A tumble then keeps the spin across that axis steady.
bool is_symmetric(const Inertia& inertia, const Quat& frame) {
  const Basis<float> axes = basis_of(inverse(inertia.axes) * frame);
  const Vec3& moments = inertia.inverse_moments;
  const float across = dot(axes.x, scale(moments, axes.x));
  const auto error = [&](const Vec3& axis) { return length(scale(moments / across, axis) - axis); };
  return error(axes.x) + error(axes.z) < 1e-3F;
}

/// A rod or a wheel that rolls as it yaws would sweep a cone about one steady axis, and dip into the floor half way.
/// So its own axis takes the shortest way to where it ended, and it twists about that.
void roll_about_own_axis(const Inertia& inertia, const Quat& last, float dt, Path& path) {
  constexpr float most_swing = 1.5F;  // rad
  const Vec3& moments = inertia.inverse_moments;
  const Vec3 oddness = abs(moments - Vec3{1, 1, 1} * ((moments.x + moments.y + moments.z) / 3));
  Vec3 principal;
  component(principal, oddness.x >= std::max(oddness.y, oddness.z) ? 0 : oddness.y >= oddness.z ? 1 : 2) = 1;
  const Vec3 own = rotate(inertia.axes, principal);
  const Vec3 from = rotate(path.orientation, own);
  const Vec3 to = rotate(last, own);
  if (!(length(cross(path.spin, from)) * dt < most_swing && dot(from, to) > 0)) return;
  const Vec3 across = cross(from, to);
  const Quat swing = normalized(Quat{across.x, across.y, across.z, 1 + dot(from, to)});
  const double angle = dot(turn_between(in_doubles(swing * path.orientation), in_doubles(last)), widen(to));
  const double whole_turns = std::round((dot(path.spin, from) * dt - angle) / whole_turn);
  path.twist = rate_of(widen(own) * (angle + whole_turns * whole_turn), dt);
  path.spin = rate_of(turn_between({}, in_doubles(swing)), dt);
}

}  // namespace

std::optional<Inertia> tumbling_inertia(const Bodies& bodies, BodyIndex index) {
  const Traits traits = bodies.traits[index];
  return traits.has(Traits::Anisotropic) && !traits.any_angular_lock() ? std::optional(bodies.inertias[index])
                                                                       : std::nullopt;
}

double distance_between(const Bodies& bodies, const Path& a, const Path& b, double time) {
  const Quat turn = a.orientation_at(time) * inverse(b.orientation_at(time));
  return length(a.centre_at(time) - b.centre_at(time)) +
         2 * length(Vec3{turn.x, turn.y, turn.z}) * bodies.poses[a.index].bounding_radius;
}

bool is_valid(const FastBody& fast_body) {
  return is_valid_rate(fast_body.velocity) && is_valid_rate(fast_body.spin) && is_valid_rate(fast_body.path.velocity) &&
         is_valid_place(fast_body.path.centre);
}

Vec3 spin_when_stopped(const Bodies& bodies, const FastBody& fast_body, double time) {
  const Path& path = fast_body.path;
  if (path.inertia) return path.spin_at(time);
  if (!tumbling_inertia(bodies, path.index)) return fast_body.spin;
  return rotate(path.orientation_at(time), unrotate(bodies.poses[path.index].orientation, fast_body.spin));
}

bool move_along(Bodies& bodies, const Path& path, BodyIndex index, double time) {
  Pose& pose = bodies.poses.edit(index);
  const Quat orientation = path.orientation_at(time);
  const Position origin = path.centre_at(time) - widen(rotate(orientation, pose.centre));
  if (!is_valid_place(origin) || !is_valid_turn(orientation)) return false;
  pose.orientation = orientation;
  pose.origin = origin;
  return true;
}

Path Path::of(const Bodies& bodies, BodyIndex index, float dt) {
  const Pose& pose = bodies.poses[index];
  return {.index = index,
          .anchor = dt,
          .centre = pose.origin + widen(rotate(pose.orientation, pose.centre)),
          .orientation = pose.orientation,
          .velocity = bodies.velocities[index].linear,
          .spin = bodies.velocities[index].angular,
          .inertia = tumbling_inertia(bodies, index)};
}

Path Path::of(const Bodies& bodies, const FastMotion& fast_motion, float dt) {
  Path path = of(bodies, fast_motion.index, dt);
  path.velocity = fast_motion.shift / dt;
  if (path.inertia && !fast_motion.in_contact) return path;
  Path held{.index = fast_motion.index,
            .centre = path.centre - widen(fast_motion.shift),
            .orientation = fast_motion.orientation,
            .velocity = path.velocity,
            .spin = fast_motion.turn / dt};
  if (path.inertia) roll_about_own_axis(*path.inertia, path.orientation, dt, held);
  return held;
}

SCREE_CALLED_KERNEL Quat Path::orientation_at(double time) const {
  if (!turns() || time == anchor) return orientation;
  if (inertia)
    return normalized(orientation * inertia->axes * Tumble(*this, *inertia, time).turn * inverse(inertia->axes));
  const auto turn_at = [&](const Vec3& rate) {
    using namespace baseline;
    return lane_of(rotation_by(broadcast(rate * static_cast<float>(time - anchor))), 0);
  };
  return normalized(turn_at(spin) * (twist == Vec3{} ? orientation : orientation * turn_at(twist)));
}

SCREE_CALLED_KERNEL Vec3 Path::spin_at(double time) const {
  if (twist != Vec3{}) return spin + rotate(orientation_at(time), twist);
  if (!inertia || time == anchor) return spin;
  return spin + rotate(orientation * inertia->axes, Tumble(*this, *inertia, time).spin_change);
}

SCREE_CALLED_KERNEL double Path::swing_rate(const Position& direction) const {
  if (!inertia) return length(cross(widen(spin), direction)) + length(twist);
  // A slender body may spin far faster than this about its long axis, but its surface is that much nearer to it.
  const Vec3& i = inertia->inverse_moments;
  const Vec3 local = unrotate(orientation * inertia->axes, spin);
  const double middle = std::max(std::min(i.x, i.y), std::min(std::max(i.x, i.y), i.z));
  return std::sqrt(2 * middle * dot(widen(local), widen(scale(local, reciprocal(i)))));
}

double Path::turn_rate() const {
  return inertia ? std::max<double>(length(spin), swing_rate({})) : length(spin) + length(twist);
}

SCREE_CALLED_KERNEL double Path::swing_of(const Position& arm) const {
  if (twist != Vec3{}) return length(spin) * length(arm) + length(cross(widen(twist), arm));
  const double steady = length(cross(widen(unrotate(orientation, spin)), arm));
  return inertia ? std::max(steady, swing_rate({}) * length(arm)) : steady;
}

SCREE_CALLED_KERNEL double Path::swing_of(const Part& part) const {
  if (twist != Vec3{})
    return length(spin) * (part.bounding_radius - part.radius) + surface_swing(part, unrotate(part.orientation, twist));
  if (inertia && !(is_turned(part) && is_symmetric(*inertia, part.orientation)))
    return swing_rate({}) * (part.bounding_radius - part.radius);
  return surface_swing(part, unrotate(orientation * part.orientation, spin));
}

geometry::Frame Path::frame_at(const Bodies& bodies, double time) const {
  const Quat turned = orientation_at(time);
  return geometry::Frame::at(centre_at(time) - widen(rotate(turned, bodies.poses[index].centre)), turned);
}

Bounds Path::bounds(const Bodies& bodies, double end) const {
  const Vec3 middle = narrow(centre_at((since + end) / 2));
  const float radius = bodies.poses[index].bounding_radius;
  const Vec3 half =
      abs(velocity) * static_cast<float>((end - since) / 2) + Vec3{radius, radius, radius} + rounding_allowance(middle);
  return {middle - half, middle + half};
}

}  // namespace scree

#include "collision/continuous/path.hpp"

#include <algorithm>
#include <cmath>

#include "dynamics/integration/tumbling.hpp"
#include "model/bodies/resting_bounds.hpp"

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

}  // namespace

std::optional<Inertia> tumbling_inertia(const Bodies& bodies, BodyIndex index) {
  const Traits traits = bodies.traits[index];
  return traits.has(Traits::Anisotropic) && !traits.any_angular_lock() ? std::optional(bodies.inertias[index])
                                                                       : std::nullopt;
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
  return {.index = fast_motion.index,
          .centre = path.centre - widen(fast_motion.shift),
          .orientation = fast_motion.orientation,
          .velocity = path.velocity,
          .spin = fast_motion.turn / dt};
}

Quat Path::orientation_at(double time) const {
  if (spin == Vec3{} || time == anchor) return orientation;
  if (inertia)
    return normalized(orientation * inertia->axes * Tumble(*this, *inertia, time).turn * inverse(inertia->axes));
  using namespace baseline;
  return normalized(lane_of(rotation_by(broadcast(spin * static_cast<float>(time - anchor))), 0) * orientation);
}

Vec3 Path::spin_at(double time) const {
  if (!inertia || time == anchor) return spin;
  return spin + rotate(orientation * inertia->axes, Tumble(*this, *inertia, time).spin_change);
}

double Path::swing_rate(const Position& direction) const {
  if (!inertia) return length(cross(widen(spin), direction));
  // A slender body may spin far faster than this about its long axis, but its surface is that much nearer to it.
  const Vec3& i = inertia->inverse_moments;
  const Vec3 local = unrotate(orientation * inertia->axes, spin);
  const double middle = std::max(std::min(i.x, i.y), std::min(std::max(i.x, i.y), i.z));
  return std::sqrt(2 * middle * dot(widen(local), widen(scale(local, reciprocal(i)))));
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

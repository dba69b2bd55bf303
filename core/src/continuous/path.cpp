#include "continuous/path.hpp"

#include "bodies/resting_bounds.hpp"
#include "integration/rotation.hpp"

namespace scree {

using geometry::narrow;
using geometry::widen;

Path Path::of(const Bodies& bodies, Row row, float dt) {
  const Pose& pose = bodies.poses[row];
  return {.row = row,
          .anchor = dt,
          .centre = pose.origin + widen(rotate(pose.orientation, pose.centre)),
          .orientation = pose.orientation,
          .velocity = bodies.velocities[row].linear,
          .spin = bodies.velocities[row].angular};
}

Path Path::of(const Bodies& bodies, const Departure& departure, float dt) {
  return {.row = departure.row,
          .centre = of(bodies, departure.row, dt).centre - widen(departure.shift),
          .orientation = departure.orientation,
          .velocity = departure.shift / dt,
          .spin = departure.turn / dt};
}

Quat Path::orientation_at(double time) const {
  if (spin == Vec3{} || time == anchor) return orientation;
  using namespace baseline;
  return normalized(lane_of(rotation_by(broadcast(spin * static_cast<float>(time - anchor))), 0) * orientation);
}

geometry::Frame Path::frame_at(const Bodies& bodies, double time) const {
  const Quat turned = orientation_at(time);
  return geometry::Frame::at(centre_at(time) - widen(rotate(turned, bodies.poses[row].centre)), turned);
}

Bounds Path::bounds(const Bodies& bodies, double end) const {
  const Vec3 middle = narrow(centre_at((since + end) / 2));
  const float reach = bodies.poses[row].reach;
  const Vec3 half =
      abs(velocity) * static_cast<float>((end - since) / 2) + Vec3{reach, reach, reach} + rounding_allowance(middle);
  return {middle - half, middle + half};
}

}  // namespace scree

#include "collision/continuous/bullet_trails.hpp"

#include <algorithm>
#include <tuple>

namespace scree {

void BulletTrails::record_places(const Bodies& bodies, double time) {
  for (BodyIndex index = 0; bodies.ever_seen.has(Traits::Bullet) && index < bodies.awake_count; ++index) {
    if (!bodies.traits[index].has(Traits::Bullet) || bodies.traits[index].has(Traits::Fixed)) continue;
    const Pose& pose = bodies.poses[index];
    const Velocity& velocity = bodies.velocities[index];
    waypoints_.push_back({centre_of_pose(pose), pose.orientation, velocity.linear, velocity.angular, time, pose.slot});
  }
}

void BulletTrails::record_impacts(const Bodies& bodies, std::span<const Waypoint> impacts, double start) {
  for (Waypoint impact : impacts) {
    impact.time += start;
    if (bodies.traits[bodies.slots[impact.slot].index].has(Traits::Bullet)) waypoints_.push_back(impact);
  }
}

void BulletTrails::finish(const Bodies& bodies, const ShapeTable& shapes) noexcept {
  std::ranges::sort(waypoints_, {}, [](const Waypoint& at) {
    return std::tuple(at.slot, at.time, at.is_impact, at.velocity.x, at.velocity.y, at.velocity.z);
  });
  Waypoint* kept = waypoints_.begin();
  for (std::span<const Waypoint> rest = waypoints_; !rest.empty();) {
    const Waypoint first = rest[0];
    const auto count = static_cast<std::size_t>(
        std::ranges::find_if(rest, [&](const Waypoint& at) { return at.slot != first.slot; }) - rest.begin());
    const double least = fast_share * shapes.records()[bodies.poses[bodies.slots[first.slot].index].shape].inner_radius;
    const auto is_far = [&](const Waypoint& at) { return length(at.centre - first.centre) > least; };
    if (std::ranges::any_of(rest.first(count), is_far)) {
      for (const Waypoint& at : rest.first(count)) *kept++ = at;
    }
    rest = rest.subspan(count);
  }
  waypoints_.resize(static_cast<std::size_t>(kept - waypoints_.begin()));
}

std::uint32_t BulletTrails::find_leg(const Bodies& bodies, BodyIndex index, LegTest test) const {
  const auto trail = std::ranges::equal_range(waypoints_, bodies.poses[index].slot, {}, &Waypoint::slot);
  for (const Waypoint* from = trail.begin(); trail.end() - from > 1; ++from) {
    const auto leg = static_cast<std::uint32_t>(from - waypoints_.begin());
    if (test(on_leg(index, leg), from[1].time)) return leg;
  }
  return none;
}

FastBody BulletTrails::on_leg(BodyIndex index, std::uint32_t leg) const {
  const Waypoint& from = waypoints_[leg];
  const Waypoint& to = waypoints_[leg + 1];
  const Vec3 mean = to.time > from.time ? geometry::narrow((to.centre - from.centre) / (to.time - from.time)) : Vec3{};
  // A bullet that was struck within the leg is faster than its mean. A waypoint of an impact has the rebound's
  // velocity.
  const bool has_sped_up = !to.is_impact && dot(to.velocity, mean) > length_squared(mean);
  const Path path{index, from.time, from.time, from.centre, from.orientation, mean, from.spin};
  return {.path = path, .velocity = has_sped_up ? to.velocity : mean, .spin = from.spin, .slides = true};
}

}  // namespace scree

#include "collision/continuous/bullet_trails.hpp"

#include <algorithm>
#include <tuple>

namespace scree {
namespace {

Vec3 mean_velocity(const Waypoint& from, const Waypoint& to) {
  return to.time > from.time ? geometry::narrow((to.centre - from.centre) / (to.time - from.time)) : from.velocity;
}

/// Where a body was given the velocity that it has at `to`, if that took one impulse.
Waypoint turning_point(const Waypoint& from, Waypoint to) {
  const Vec3 change = to.velocity - from.velocity;
  const float share =
      std::clamp(dot(mean_velocity(from, to) - from.velocity, change) / dot(change, change), 0.0F, 1.0F);
  const double since = (to.time - from.time) * share;
  to.centre -= geometry::widen(to.velocity) * since;
  to.time -= since;
  return to;
}

/// The end of a trail, along which only its weight, damping and friction acted on the body.
std::span<Waypoint> free_flight(std::span<Waypoint> trail, float gravity, float damping) {
  std::size_t first = trail.size() - 1;
  for (; first > 0 && !trail[first].is_impact; --first) {
    const Waypoint& from = trail[first - 1];
    const Waypoint& to = trail[first];
    const Vec3 change = to.velocity - from.velocity;
    const float speed = length(from.velocity);
    if (length(change) <= (4 * gravity + damping * speed) * (to.time - from.time) + speed * 1e-4) continue;
    trail[--first] = turning_point(from, to);
    break;
  }
  return trail.subspan(first);
}

}  // namespace

void BulletTrails::record_places(const Bodies& bodies, const JointStore& joints, double time) {
  for (BodyIndex index = 0; bodies.ever_seen.has(Traits::Bullet) && index < bodies.awake_count; ++index) {
    if (!is_free_bullet(bodies, joints, index)) continue;
    const Pose& pose = bodies.poses[index];
    const Velocity& velocity = bodies.velocities[index];
    waypoints_.push_back({centre_of_pose(pose), pose.orientation, velocity.linear, velocity.angular, time, pose.slot});
  }
}

void BulletTrails::record_impacts(const Bodies& bodies, const JointStore& joints, std::span<const Waypoint> impacts,
                                  double start) {
  for (Waypoint impact : impacts) {
    impact.time += start;
    if (is_free_bullet(bodies, joints, bodies.slots[impact.slot].index)) waypoints_.push_back(impact);
  }
}

void BulletTrails::finish(const Bodies& bodies, const ShapeTable& shapes, float gravity) noexcept {
  std::ranges::sort(waypoints_, {}, [](const Waypoint& at) {
    return std::tuple(at.slot, at.time, at.is_impact, at.velocity.x, at.velocity.y, at.velocity.z);
  });
  Waypoint* kept = waypoints_.begin();
  for (Waypoint* next = kept; next != waypoints_.end();) {
    Waypoint* const first = next;
    while (next != waypoints_.end() && next->slot == first->slot) ++next;
    const BodyIndex index = bodies.slots[first->slot].index;
    const std::span<const Waypoint> trail = free_flight({first, next}, gravity, bodies.loads[index].linear_damping);
    const double least = fast_share * shapes.records()[bodies.poses[index].shape].inner_radius;
    if (std::ranges::none_of(trail, [&](const Waypoint& at) { return length(at.centre - trail[0].centre) > least; }))
      continue;
    for (const Waypoint& at : trail) *kept++ = at;
  }
  waypoints_.resize(static_cast<std::size_t>(kept - waypoints_.begin()));
}

std::uint32_t BulletTrails::find_leg(const Bodies& bodies, BodyIndex index, LegTest test) const {
  const Slot slot = bodies.poses[index].slot;
  for (const Waypoint* from = std::ranges::lower_bound(waypoints_, slot, {}, &Waypoint::slot);
       waypoints_.end() - from > 1 && from[1].slot == slot; ++from) {
    const auto leg = static_cast<std::uint32_t>(from - waypoints_.begin());
    if (test(on_leg(bodies, index, leg), from[1].time)) return leg;
  }
  return none;
}

FastBody BulletTrails::on_leg(const Bodies& bodies, BodyIndex index, std::uint32_t leg) const {
  const Waypoint& from = waypoints_[leg];
  const Vec3 mean = mean_velocity(from, waypoints_[leg + 1]);
  const Path path{index, from.time, from.time, from.centre, from.orientation, mean, from.spin};
  const Velocity& last = bodies.velocities[index];
  return {.path = path, .velocity = last.linear, .spin = last.angular, .slides = true};
}

}  // namespace scree

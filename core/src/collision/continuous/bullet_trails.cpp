#include "collision/continuous/bullet_trails.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "collision/continuous/path_walk.hpp"

namespace scree {
namespace {

bool is_dynamic_bullet(const Bodies& bodies, BodyIndex index) {
  return bodies.traits[index].has(Traits::Bullet) && !bodies.traits[index].has(Traits::Fixed);
}

/// How a body goes on from a waypoint, in the time of a step or part that began at `start`.
Path path_from(const Bodies& bodies, const Waypoint& from, double start) {
  const double time = from.time - start;
  return {bodies.slots[from.slot].index, time, time, from.centre, from.orientation, from.velocity, from.spin};
}

/// Whether a waypoint is far enough from a path for something thin to lie between them.
bool is_off(const Path& path, const Waypoint& at, const BulletTrails::Bystanders& world) {
  const Bodies& bodies = world.bodies;
  const double distance = swing_of(bodies, path.index) == 0
                              ? length(at.centre - path.centre_at(at.time))
                              : distance_between(bodies, path, path_from(bodies, at, 0), at.time);
  return distance > fast_share * world.shapes.records()[bodies.poses[path.index].shape].inner_radius;
}

/// Where a body was given the velocity that it has at `to`, if that took one impulse. The solver keeps no record of it.
Waypoint corner_between(const Waypoint& from, const Waypoint& to) {
  const Position change = geometry::widen(from.velocity - to.velocity);
  if (from.is_impact || to.is_impact || !(length_squared(change) > 0)) return from;
  const double duration = to.time - from.time;
  const Position lead = to.centre - from.centre - geometry::widen(to.velocity) * duration;
  const double wait = std::clamp(dot(lead, change) / length_squared(change), 0.0, duration);
  Waypoint corner = from;
  corner.centre += geometry::widen(from.velocity) * wait;
  corner.time += wait;
  return corner;
}

/// Calls visit(path, end) for each straight stretch of a trail, in order.
template <class Visit>
void for_each_leg(std::span<const Waypoint> trail, const Bodies& bodies, const StepParameters& step,
                  const Visit& visit) {
  for (std::size_t i = 1; i < trail.size(); ++i) {
    const Waypoint corner = corner_between(trail[i - 1], trail[i]);
    for (const auto& [from, to] : {std::pair(&trail[i - 1], &corner), std::pair(&corner, &trail[i])}) {
      // The end of one part and the start of the next may differ by rounding.
      if (!(to->time - from->time > step.longest_dt * 1e-6)) continue;
      Path leg = path_from(bodies, *from, step.start);
      leg.velocity = geometry::narrow((to->centre - from->centre) / (to->time - from->time));
      visit(leg, to->time - step.start);
    }
  }
}

}  // namespace

BulletTrails::BulletTrails(std::size_t workers, Memory* memory)
    : waypoints_(memory),
      trails_(memory),
      near_(memory),
      tree_(memory),
      straight_since_(memory),
      misses_(memory),
      casters_(memory) {
  casters_.reserve(workers);
  while (casters_.size() < workers) casters_.emplace_back(memory);
}

void BulletTrails::start_step() {
  misses_.clear();
  attempts_ = 0;
}

void BulletTrails::start_attempt() {
  ++attempts_;
  waypoints_.clear();
  earlier_misses_ = misses_.size();
}

void BulletTrails::record_places(const Bodies& bodies, double time) {
  for (BodyIndex index = 0; bodies.ever_seen.has(Traits::Bullet) && index < bodies.awake_count; ++index) {
    if (!is_dynamic_bullet(bodies, index)) continue;
    const Pose& pose = bodies.poses[index];
    const Velocity& velocity = bodies.velocities[index];
    waypoints_.push_back({centre_of_pose(pose), pose.orientation, velocity.linear, velocity.angular, time, pose.slot});
  }
}

void BulletTrails::record_impacts(const Bodies& bodies, std::span<const Waypoint> impacts, double start) {
  for (Waypoint impact : impacts) {
    impact.time += start;
    if (is_dynamic_bullet(bodies, bodies.slots[impact.slot].index)) waypoints_.push_back(impact);
  }
}

// A bullet that kept to its first path has had a contact with whatever lies on it, and so is in the same island.
void BulletTrails::list_unforeseen_trails(std::span<Waypoint> waypoints, const Bystanders& bystanders) {
  const Bodies& bodies = bystanders.bodies;
  std::ranges::sort(waypoints, {}, [](const Waypoint& at) {
    return std::tuple(at.slot, at.time, at.is_impact, at.velocity.x, at.velocity.y, at.velocity.z);
  });
  trails_.clear();
  straight_since_.grow_to(bodies.slots.size(), 0);
  while (!waypoints.empty()) {
    const Trail trail(waypoints.begin(), std::ranges::upper_bound(waypoints, waypoints[0].slot, {}, &Waypoint::slot));
    waypoints = waypoints.subspan(trail.size());
    const auto leaves = [&](const Waypoint& on) {
      return [&, path = path_from(bodies, on, 0)](const Waypoint& at) { return is_off(path, at, bystanders); };
    };
    if (std::ranges::any_of(trail, leaves(trail.front()))) trails_.push_back(trail);
    const auto last_off = std::find_if(trail.rbegin() + 1, trail.rend(), leaves(trail.back()));
    straight_since_[trail[0].slot] = std::prev(last_off)->time;
  }
}

void BulletTrails::list_bystanders_near_trails(const Bystanders& bystanders) {
  const Bodies& bodies = bystanders.bodies;
  std::optional<Bounds> region;
  for (const Trail trail : trails_) {
    for_each_leg(trail, bodies, bystanders.step, [&](const Path& leg, double end) {
      const Bounds box = leg.bounds(bodies, end);
      region = joined(region.value_or(box), box);
    });
  }
  near_.clear();
  tree_.clear();
  for (BodyIndex place = 0; region && place < bystanders.boxes.size(); ++place) {
    const Bounds& box = bystanders.boxes[place];
    if (!overlap(bodies.space, widened(box, length(box.high - box.low)), *region)) continue;
    const std::optional<Bystander> near = bystanders.at(place);
    if (!near) continue;
    const Path& path = near->path;
    tree_.insert(static_cast<std::uint32_t>(near_.size()),
                 near->may_ricochet ? widened(path.bounds(bodies, 0), length(path.velocity) * bystanders.step.dt)
                                    : path.bounds(bodies, bystanders.step.dt));
    near_.push_back(*near);
  }
  tree_.tidy();
}

Slot BulletTrails::first_in_the_way(const Path& leg, double end, const Bystanders& bystanders, Caster& caster) const {
  const Bodies& bodies = bystanders.bodies;
  const StepParameters& step = bystanders.step;
  std::pair first(geometry::endless, none);
  const auto test = [&](const Bystander& bystander, const Image& image) {
    const Path& other = bystander.path;
    if (!bodies.may_collide(leg.index, other.index) || bodies.traits[other.index].has(Traits::Fixed)) return;
    if (image.is_shifted && !has_images(bodies, other.index)) return;
    TimeOfImpact hit{.time = end};
    caster.find_time_of_impact(bodies, bystanders.shapes, bystanders.resting.statics(), step.tolerances,
                               {.path = leg, .slides = true}, other.in(image), hit);
    if (hit.other != none || bystander.may_ricochet)
      first = std::min(first, {hit.time, bodies.poses[other.index].slot});
  };
  const double duration = end - leg.since;
  walk_along(leg, bodies, tree_, duration, [&](std::uint32_t near, const Image& image) { test(near_[near], image); });
  if (step.dt == step.longest_dt) {
    walk_along(leg, bodies, bystanders.resting.sleepers(), duration, [&](Slot slot, const Image& image) {
      test({Path::of(bodies, bodies.slots[slot].index, step.dt)}, image);
    });
  }
  return first.second;
}

void BulletTrails::find_misses(std::size_t mark, const Bystanders& bystanders, Team& team) {
  constexpr std::size_t trails_a_task = 8;
  const bool has_sleepers = bystanders.step.dt == bystanders.step.longest_dt && !bystanders.resting.sleepers().empty();
  if (!has_sleepers && bystanders.boxes.size() == bystanders.bodies.awake_count) return;
  list_unforeseen_trails(std::span(waypoints_).subspan(mark), bystanders);
  if (trails_.empty()) return;
  list_bystanders_near_trails(bystanders);
  const std::span<Miss> found = misses_.extend(trails_.size());
  team.for_ranges("follow trails", trails_.size(), trails_a_task,
                  [&](std::size_t begin, std::size_t end, std::size_t worker) {
                    for (std::size_t i = begin; i < end; ++i) {
                      Miss& miss = found[i] = {.bullet = trails_[i][0].slot};
                      for_each_leg(trails_[i], bystanders.bodies, bystanders.step, [&](const Path& leg, double until) {
                        if (miss.other == none) miss.other = first_in_the_way(leg, until, bystanders, casters_[worker]);
                      });
                    }
                  });
  misses_.erase_if([](const Miss& miss) { return miss.other == none; });
}

}  // namespace scree

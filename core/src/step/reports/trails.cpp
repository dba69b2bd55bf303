#include "step/reports/trails.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "dynamics/contacts/contact_image.hpp"
#include "dynamics/contacts/placed_manifold.hpp"
#include "model/bodies/resting_bounds.hpp"

namespace scree {
namespace {

Waypoint waypoint_of(const Bodies& bodies, BodyIndex index, double time) {
  const Pose& pose = bodies.poses[index];
  const Velocity& velocity = bodies.velocities[index];
  return {centre_of_pose(pose), pose.orientation, velocity.linear, velocity.angular, time, pose.slot};
}

/// The rotation vector of the shortest turn, from the arctangent's series. Up to 90° it is within 2·10⁻⁴ rad.
Vec3 turn_between(const Quat& from, const Quat& to) {
  if (from == to) return {};
  const Quat turn = to * inverse(from);
  const Vec3 tangent = Vec3{turn.x, turn.y, turn.z} / std::copysign(1 + std::abs(turn.w), turn.w);
  const float square = length_squared(tangent);
  return tangent * (4 * (1 - square * (1.0F / 3 - square * (1.0F / 5 - square / 7))));
}

/// A body's turning between two waypoints, with no velocity yet.
Path turning_between(const Bodies& bodies, BodyIndex index, const Waypoint& from, const Waypoint& to) {
  const auto duration = static_cast<float>(to.time - from.time);
  Path path{index, from.time, from.time, from.centre, from.orientation};
  // Two orientations cannot tell how a body got through more than a right angle.
  constexpr float right_angle = 1.57F;
  if (length(from.spin) * duration < right_angle) {
    path.spin = turn_between(from.orientation, to.orientation) / duration;
  } else {
    path.spin = from.spin;
    path.inertia = tumbling_inertia(bodies, index);
  }
  return path;
}

/// s: how soon two bodies would close a contact's gap without turning, or 0 if they would not.
float time_to_close(const Bodies& bodies, const ContactList& list, const Contact& contact) {
  const Pose& a = bodies.poses[contact.a];
  const Pose& b = bodies.poses[contact.b];
  const Image image = image_of(bodies, contact, list.manifold_of(contact));
  const Vec3 velocity = image.carry(bodies.velocities[contact.b].linear - bodies.velocities[contact.a].linear);
  const Vec3 normal = contact.kind == ContactKind::Balls
                          ? normalized(geometry::narrow(image.place(b.origin - a.origin)))
                          : rotate(a.orientation, list.manifolds[contact.manifold].normal);
  const auto gap = static_cast<float>(separation_of(contact, list, bodies));
  const float approach = -dot(velocity, normal);
  return gap > 0 && approach > 0 ? gap / approach : 0;
}

Bounds bounds_ahead(const Waypoint& waypoint, float dt) {
  const Vec3 centre = geometry::narrow(waypoint.centre);
  const Vec3 ahead = centre + waypoint.velocity * std::max(dt, waypoint.until_bounce);
  return joined({centre, centre}, {ahead, ahead});
}

}  // namespace

void Trails::find_bounces(const Bodies& bodies, const ContactStore& contacts, Team& team) {
  bounces_.assign(bodies.ever_seen.has(Traits::Bouncy | Traits::Overridden) ? bodies.awake_count : 0, 0);
  team.for_each("find bounces", bounces_.empty() ? 0 : contacts.lists().size(), [&](std::size_t tile, std::size_t) {
    const ContactList& list = contacts.lists()[tile];
    for (const Contact& contact : list.contacts) {
      const float time = contact.has(Contact::Bouncy) && contact.touches() ? time_to_close(bodies, list, contact) : 0;
      if (time == 0) continue;
      for (const BodyIndex index : {contact.a, contact.b}) {
        if (!bodies.is_awake(index)) continue;
        const std::atomic_ref soonest(bounces_[index]);
        float known = soonest.load(std::memory_order_relaxed);
        while ((known == 0 || time < known) && !soonest.compare_exchange_weak(known, time, std::memory_order_relaxed)) {
        }
      }
    }
  });
}

void Trails::record_starts(const Bodies& bodies, const ContactStore& contacts, float dt, Team& team) {
  constexpr std::size_t bodies_a_task = 32 * bodies_a_run;
  find_bounces(bodies, contacts, team);
  starts_.resize(bodies.awake_count);
  runs_.resize((starts_.size() + bodies_a_run - 1) / bodies_a_run);
  team.for_ranges("start trails", starts_.size(), bodies_a_task, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (auto index = static_cast<BodyIndex>(begin); index < end; ++index) {
      starts_[index] = waypoint_of(bodies, index, 0);
      if (!bounces_.empty()) starts_[index].until_bounce = bounces_[index];
      const Bounds ahead = bounds_ahead(starts_[index], dt);
      runs_[index / bodies_a_run] = index % bodies_a_run == 0 ? ahead : joined(runs_[index / bodies_a_run], ahead);
    }
  });
}

void Trails::record_part(const Bodies& bodies, const ShapeTable& shapes, const ContactStore& contacts,
                         const StepParameters& part, Team& team) {
  if (part.start == 0) return;
  find_bounces(bodies, contacts, team);
  // Most of a refined pile hardly moves, and needs no waypoints.
  constexpr float least_share = fast_share / 4;
  for (BodyIndex index = 0; index < bodies.awake_count; ++index) {
    if (bodies.traits[index].has(Traits::Fixed)) continue;
    const Velocity& velocity = bodies.velocities[index];
    const float speed = length(velocity.linear) + length(velocity.angular) * swing_of(bodies, index);
    if (speed * part.longest_dt <= least_share * shapes.records()[bodies.poses[index].shape].inner_radius) continue;
    waypoints_.push_back(waypoint_of(bodies, index, part.start));
    if (!bounces_.empty()) waypoints_.back().until_bounce = bounces_[index];
  }
}

void Trails::record_impacts(std::span<const Waypoint> impacts, double start) {
  for (Waypoint waypoint : impacts) {
    waypoint.time += start;
    waypoints_.push_back(waypoint);
  }
}

void Trails::finish(const Bodies& bodies, const StepParameters& step) {
  dt_ = step.dt;
  substep_ = step.substep;
  gravity_ = step.tolerances.gravity;
  order_.resize(waypoints_.size());
  for (std::uint32_t i = 0; i < order_.size(); ++i) order_[i] = {waypoints_[i].slot, waypoints_[i].time, i};
  std::sort(order_.begin(), order_.end());
  for (const Waypoint& waypoint : waypoints_) {
    const std::size_t run = bodies.slots[waypoint.slot].index / bodies_a_run;
    if (run < runs_.size()) runs_[run] = joined(runs_[run], bounds_ahead(waypoint, waypoint.is_impact ? 0 : step.dt));
  }
}

std::optional<Bounds> Trails::bounds_of_run(const Bodies& bodies, std::size_t first, std::size_t count) const {
  if (first + count > starts_.size()) return std::nullopt;
  Bounds box = runs_[first / bodies_a_run];
  float radius = 0;
  for (const Pose& pose : std::span(bodies.poses).subspan(first, count)) {
    box = joined(box, {geometry::narrow(pose.origin), geometry::narrow(pose.origin)});
    radius = std::max(radius, pose.bounding_radius);
  }
  // The centre of mass can be half a bounding radius from the origin.
  const Vec3 reach = Vec3{1, 1, 1} * (1.6F * radius);
  return Bounds{box.low - reach - rounding_allowance(box.low), box.high + reach + rounding_allowance(box.high)};
}

/// Calls visit(centre, time) where the solver has turned a body back. It keeps no record of that. But if it did so
/// once, at time t, the body has moved by v₀ t + v₁ (T - t), which gives t.
template <class Visit>
void Trails::for_each_corner(const Waypoint& from, const Waypoint& to, const Visit& visit) const {
  const auto duration = static_cast<float>(to.time - from.time);
  const Vec3 change = from.velocity - to.velocity;
  const float size = length_squared(change);
  const float falling = 2 * gravity_ * duration;
  if (from.is_impact || to.is_impact || !(size > falling * falling)) return;
  const Vec3 lead = geometry::narrow(to.centre - from.centre) - to.velocity * duration;
  const float wait = std::clamp(dot(lead, change) / size, 0.0F, duration);
  if (!(length_squared(lead - change * wait) * 256 < size * duration * duration)) return;
  const float moment = duration / 256;
  const double time = from.time + std::clamp(wait, 2 * moment, duration - moment);
  // A bounce comes up to a substep early, short of the surface. The body counts as having touched that.
  if (from.until_bounce > wait && from.until_bounce < wait + 1.5F * substep_)
    visit(from.centre + geometry::widen(from.velocity * from.until_bounce), time - moment);
  visit(from.centre + geometry::widen(from.velocity * wait), time);
}

/// Calls visit(from, to) for each two consecutive waypoints.
template <class Visit>
void Trails::for_each_stretch(const Bodies& bodies, BodyIndex index, const Visit& visit) const {
  const Waypoint end = waypoint_of(bodies, index, dt_);
  const Place* place = std::ranges::lower_bound(order_, end.slot, {}, &Place::slot);
  const auto has_more = [&] { return place != order_.end() && place->slot == end.slot; };
  Waypoint before;
  const Waypoint* from = &before;
  if (index < starts_.size()) {
    from = &starts_[index];
  } else {
    // It rested as the step began, and until any impact that has woken it.
    const Waypoint& first = has_more() ? waypoints_[place->waypoint] : end;
    before = {.centre = first.centre, .orientation = first.orientation, .is_impact = true};
  }
  for (; has_more(); ++place) {
    visit(*from, waypoints_[place->waypoint]);
    from = &waypoints_[place->waypoint];
  }
  visit(*from, end);
}

Bounds Trails::bounds_of_centre(const Bodies& bodies, BodyIndex index) const {
  std::optional<Bounds> box;
  const auto include = [&](const Position& centre) {
    const Bounds point{geometry::narrow(centre), geometry::narrow(centre)};
    box = joined(box.value_or(point), point);
  };
  for_each_stretch(bodies, index, [&](const Waypoint& from, const Waypoint& to) {
    include(from.centre);
    include(to.centre);
    for_each_corner(from, to, [&](const Position& centre, double /*time*/) { include(centre); });
  });
  const auto [low, high] = box.value_or(Bounds{});
  return {low - rounding_allowance(low), high + rounding_allowance(high)};
}

void Trails::list_legs(const Bodies& bodies, BodyIndex index, Buffer<Leg>& legs) const {
  legs.clear();
  for_each_stretch(bodies, index, [&](const Waypoint& from, const Waypoint& to) {
    // Rounding can put an impact at the end of a part a little after the start of the next.
    if (!(to.time - from.time > dt_ * 1e-6)) return;
    Path path = turning_between(bodies, index, from, to);
    Position last = from.centre;
    const auto go_to = [&](const Position& centre, double time) {
      path.velocity = geometry::narrow((centre - last) / (time - path.since));
      path.centre = last - geometry::widen(path.velocity) * (path.since - path.anchor);
      legs.push_back({path, time});
      path.since = time;
      last = centre;
    };
    for_each_corner(from, to, go_to);
    go_to(to.centre, to.time);
  });
}

}  // namespace scree

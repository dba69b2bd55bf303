#include "reports/part_log.hpp"

#include <algorithm>
#include <tuple>

#include "math/algebra.hpp"

namespace scree {
namespace {

/// From the nearer centre of mass to the point. The other body may be a floor, whose centre is anywhere.
Vec3 Impact::*shorter_arm(const Impact& point) {
  return length_squared(point.arm_a) < length_squared(point.arm_b) ? &Impact::arm_a : &Impact::arm_b;
}

/// Keeps the sum of the forces, and their torque about the nearer centre.
void merge(Impact& into, const Impact& point) {
  const Vec3 force = point.contact.normal * point.contact.normal_force + point.contact.friction_force;
  const auto arm = shorter_arm(into);
  ContactPoint& sum = into.contact;
  sum.normal_force += point.contact.normal_force;
  sum.friction_force += force - sum.normal * point.contact.normal_force;
  sum.friction_torque += point.contact.friction_torque + cross(point.*arm - into.*arm, force);
  into.speed = std::max(into.speed, point.speed);
}

}  // namespace

void PartLog::clear() {
  points_.clear();
  entries_.clear();
  earlier_ = 0;
}

PartLog::Entry* PartLog::find_earlier(const Impact& point) {
  constexpr float nearness = 0.25F;  // of the arm, and in radians
  const BodyPairEvent pair{point.contact.a, point.contact.b};
  const auto arm = shorter_arm(point);
  float least = nearness * length(point.*arm);
  Entry* nearest = nullptr;
  const std::span<Entry> earlier = std::span(entries_).first(earlier_);
  for (auto at = std::ranges::lower_bound(earlier, pair, {}, &Entry::pair); at != earlier.end() && at->pair == pair;
       ++at) {
    Entry& entry = *at;
    const Impact& other = points_[entry.point];
    const float distance = length(point.*arm - other.*arm);
    if (entry.last_part == part_ || distance > least || length(point.contact.normal - other.contact.normal) > nearness)
      continue;
    least = distance;
    nearest = &entry;
  }
  return nearest;
}

void PartLog::add(Impact point, float share) {
  point.contact.normal_force *= share;
  point.contact.friction_force *= share;
  point.contact.friction_torque *= share;
  if (Entry* const entry = find_earlier(point)) {
    merge(points_[entry->point], point);
    entry->last_part = part_;
    return;
  }
  entries_.push_back({{point.contact.a, point.contact.b}, static_cast<std::uint32_t>(points_.size()), part_});
  points_.push_back(point);
}

void PartLog::end_part() {
  ++part_;
  if (earlier_ == entries_.size()) return;
  std::ranges::sort(entries_, {}, [](const Entry& entry) { return std::tuple(entry.pair, entry.point); });
  earlier_ = entries_.size();
}

}  // namespace scree

#include "step/reports/load_table.hpp"

#include <algorithm>
#include <utility>

namespace scree {

LoadSum LoadTable::of(BodyId body, std::span<const ContactPoint> points, std::span<const ForceArms> arms) const {
  return entry_of(body, points, arms).sum;
}

void LoadTable::append_points(BodyId body, std::span<const ContactPoint> points, std::span<const ForceArms> arms,
                              std::vector<ContactPoint>& found) const {
  const auto first = std::ssize(found);
  for (std::uint32_t i = entry_of(body, points, arms).last; i != none;
       i = earlier_[i][points[i].a.index == body.index ? 0 : 1])
    found.push_back(points[i]);
  std::reverse(found.begin() + first, found.end());
}

LoadTable::Entry LoadTable::entry_of(BodyId body, std::span<const ContactPoint> points,
                                     std::span<const ForceArms> arms) const {
  if (!is_current_.load(std::memory_order_acquire)) {
    const std::scoped_lock lock(mutex_);
    if (!is_current_.load(std::memory_order_relaxed)) add_up(points, arms);
    is_current_.store(true, std::memory_order_release);
  }
  if (body.index >= entries_.size()) return {};
  const Entry& entry = entries_[body.index];
  return entry.round == round_ && entry.generation == body.generation ? entry : Entry{};
}

void LoadTable::add_up(std::span<const ContactPoint> points, std::span<const ForceArms> arms) const {
  ++round_;
  earlier_.resize(points.size());
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    const ContactPoint& point = points[i];
    const Vec3 force = point.normal * point.normal_force + point.friction_force;
    earlier_[i][0] = add(point.a, i, -force, -(cross(arms[i].a, force) + point.friction_torque));
    earlier_[i][1] = add(point.b, i, force, cross(arms[i].b, force) + point.friction_torque);
  }
}

std::uint32_t LoadTable::add(BodyId body, std::uint32_t point, const Vec3& force, const Vec3& torque) const {
  entries_.grow_to(std::size_t{body.index} + 1, {});
  Entry& entry = entries_[body.index];
  if (entry.round != round_) entry = {.round = round_, .generation = body.generation};
  entry.sum.force += vector_cast<double>(force);
  entry.sum.torque += vector_cast<double>(torque);
  return std::exchange(entry.last, point);
}

}  // namespace scree

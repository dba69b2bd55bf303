#include "step/reports/load_table.hpp"

namespace scree {

LoadSum LoadTable::of(BodyId body, std::span<const ContactPoint> points, std::span<const ForceArms> arms) const {
  if (!is_current_.load(std::memory_order_acquire)) {
    const std::scoped_lock lock(mutex_);
    if (!is_current_.load(std::memory_order_relaxed)) add_up(points, arms);
    is_current_.store(true, std::memory_order_release);
  }
  if (body.index >= entries_.size()) return {};
  const Entry& entry = entries_[body.index];
  return entry.round == round_ && entry.generation == body.generation ? entry.sum : LoadSum{};
}

void LoadTable::add_up(std::span<const ContactPoint> points, std::span<const ForceArms> arms) const {
  ++round_;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const ContactPoint& point = points[i];
    const Vec3 force = point.normal * point.normal_force + point.friction_force;
    add(point.a, -force, -(cross(arms[i].a, force) + point.friction_torque));
    add(point.b, force, cross(arms[i].b, force) + point.friction_torque);
  }
}

void LoadTable::add(BodyId body, const Vec3& force, const Vec3& torque) const {
  entries_.grow_to(std::size_t{body.index} + 1, {});
  Entry& entry = entries_[body.index];
  if (entry.round != round_) entry = {.round = round_, .generation = body.generation};
  entry.sum.force += vector_cast<double>(force);
  entry.sum.torque += vector_cast<double>(torque);
}

}  // namespace scree

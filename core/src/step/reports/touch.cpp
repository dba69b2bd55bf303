#include "step/reports/touch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/math/algebra.hpp"
#include "collision/narrowphase/surfaces.hpp"
#include "dynamics/contacts/balls.hpp"
#include "simd/native.hpp"

namespace scree {
namespace {

constexpr std::array world_points{&ContactPoint::point_a, &ContactPoint::point_b};
constexpr std::array local_points{&ContactPoint::local_a, &ContactPoint::local_b};
constexpr std::array force_arms{&ForceArms::a, &ForceArms::b};

/// From a body's origin to its centre of mass.
Vec3 centre_in_world_axes(const Bodies& bodies, BodyIndex index) {
  const Pose& pose = bodies.poses[index];
  return bodies.traits[index].has(Traits::OffCentre) ? rotate(pose.orientation, pose.centre) : Vec3{};
}

}  // namespace

SCREE_KERNEL Touch::Touch(const Bodies& bodies, const Contact& contact, const Manifold* manifold,
                          const AccumulatedImpulse& impulse, float dt)
    : bodies_(bodies),
      contact_(contact),
      manifold_(manifold),
      accumulated_impulse_(impulse),
      a_(bodies.poses[contact_.a]),
      b_(bodies.poses[contact_.b]),
      dt_(dt),
      image_(image_of(bodies, contact, manifold)),
      offset_(vector_cast<float>(image_.place(b_.origin - a_.origin))) {
  if (manifold_ == nullptr) {
    place_balls();
  } else {
    placed_ = place_manifold(contact_, *manifold_, a_, pose_in(image_, b_));
  }
}

void Touch::place_balls() {
  const float radii = a_.bounding_radius + b_.bounding_radius;
  const Vec3 displacement =
      image_.carry(bodies_.velocities[contact_.b].linear - bodies_.velocities[contact_.a].linear) * dt_;
  const float when = when_balls_meet(offset_, displacement, radii);
  const Vec3 line = offset_ + displacement * (when > 0 ? std::min(when, 1.0F) : 0);
  placed_.normal = length(line) > radii * 1e-9F ? normalized(line) : Vec3{0, 1, 0};
  placed_.on_b[0] = placed_.normal * -b_.bounding_radius;
  placed_.separations[0] = dot(placed_.normal, offset_) - radii;
  placed_.present = 1;
}

BodyPairEvent Touch::pair() const {
  return {bodies_.id_of(std::min(a_.slot, b_.slot)), bodies_.id_of(std::max(a_.slot, b_.slot))};
}

unsigned Touch::nearer_than(float separation) const {
  unsigned bits = 0;
  for (std::size_t i = 0; i < most_points; ++i) bits |= placed_.separations[i] < separation ? 1U << i : 0;
  return bits & placed_.present;
}

float Touch::load_at(std::size_t point) const { return std::abs(accumulated_impulse_.normal[point]); }

float Touch::total_impulse() const { return (load_at(0) + load_at(1)) + (load_at(2) + load_at(3)); }

template <class T>
T Touch::weighted_mean(const std::array<T, most_points>& values) const {
  const float total = total_impulse();
  T sum{};
  for (std::size_t i = 0; i < most_points; ++i) sum += values[i] * (load_at(i) / total);
  return sum;
}

SCREE_KERNEL void Touch::write(unsigned chosen, const ShapeTable& shapes, ContactPoint* points, ForceArms* arms) const {
  const bool balls = contact_.kind == ContactKind::Balls;
  // A contact's forces act on B's surface, unless that is the fixed body's.
  const bool acts_on_a = contact_.has(Contact::FixedB);
  const float total = total_impulse();

  const Vec3 centre_a = centre_in_world_axes(bodies_, contact_.a);
  const Vec3 centre_b = centre_in_world_axes(bodies_, contact_.b);

  // The solver has one friction force for the manifold. Sharing it by load keeps each point within its friction cone.
  // The torque that is lost by moving it is added to the twisting torque.
  Vec3 torque = accumulated_impulse_.torque;
  if (total > 0 && contact_.is_wide()) {
    const Vec3 on_b = weighted_mean(placed_.on_b);
    const Vec3 shared =
        acts_on_a ? offset_ + (on_b - placed_.normal * weighted_mean(placed_.separations)) - centre_a : on_b - centre_b;
    torque += cross(accumulated_impulse_.centre - shared, accumulated_impulse_.friction);
  }

  // The report's `a` is the body with the lower slot. Each field is written once and in place, since copying a record
  // that has just been written stalls the processor.
  const std::size_t a = is_reversed() ? 1 : 0;
  const std::size_t b = 1 - a;
  const float sign = is_reversed() ? -1 : 1;
  const std::array ids{bodies_.id_of(a_.slot), bodies_.id_of(b_.slot)};
  std::array<std::uint32_t, 2> materials{};
  std::array<std::uint32_t, 2> children{};
  constexpr unsigned has_either = Traits::Overridden | Traits::Compound | Traits::Mesh;
  if (bodies_.traits[contact_.a].has(has_either) || bodies_.traits[contact_.b].has(has_either)) {
    const BodyParts parts{bodies_, shapes};
    const auto [part_a, part_b] = parts.of_contact(contact_, manifold_);
    materials = {parts.material(part_a).id, parts.material(part_b).id};
    children = {parts.child(part_a), parts.child(part_b)};
  }
  for (unsigned left = chosen; left != 0; left &= left - 1) {
    const auto i = static_cast<std::size_t>(std::countr_zero(left));
    const Vec3 gap = placed_.normal * placed_.separations[i];
    const Vec3 on_a = balls ? placed_.normal * a_.bounding_radius : offset_ + (placed_.on_b[i] - gap);
    const Position point_b = b_.origin + vector_cast<double>(placed_.on_b[i]);
    // A cohesive contact can have friction and no normal force.
    const float share = (total > 0 ? load_at(i) / total : 1 / static_cast<float>(std::popcount(chosen))) / dt_;
    ContactPoint& point = *points++;
    point.a = ids[a];
    point.b = ids[b];
    point.*world_points[a] =
        balls ? a_.origin + vector_cast<double>(on_a) : image_.place(point_b) - vector_cast<double>(gap);
    point.*world_points[b] = point_b;
    point.*local_points[a] = unrotate(a_.orientation, on_a);
    point.*local_points[b] = unrotate(b_.orientation, placed_.on_b[i]);
    point.normal = placed_.normal * sign;
    point.separation = placed_.separations[i];
    point.normal_force = accumulated_impulse_.normal[i] / dt_;
    point.friction_force = accumulated_impulse_.friction * (share * sign);
    point.friction_torque = torque * (share * sign);
    point.material_a = materials[a];
    point.material_b = materials[b];
    point.child_a = children[a];
    point.child_b = children[b];
    arms->*force_arms[a] = (balls || acts_on_a ? on_a : on_a + gap + accumulated_impulse_.drift) - centre_a;
    arms->*force_arms[b] = (acts_on_a ? placed_.on_b[i] - gap : placed_.on_b[i]) - centre_b;
    ++arms;
  }
}

ForceArms Touch::mean_arms() const {
  if (manifold_ == nullptr) {
    const float half_overlap = std::min(placed_.separations[0], 0.0F) / 2;
    return {placed_.normal * (a_.bounding_radius + half_overlap),
            placed_.normal * -(b_.bounding_radius + half_overlap)};
  }
  const Vec3 on_b = weighted_mean(placed_.on_b);
  const Vec3 gap = placed_.normal * std::max(weighted_mean(placed_.separations), 0.0F);
  return {offset_ + (on_b - gap) - rotate(a_.orientation, a_.centre), on_b - rotate(b_.orientation, b_.centre)};
}

HitEvent Touch::hit(const ShapeTable& shapes) const {
  // The surfaces are apart as the step begins. Each closes its share of the gap.
  const float speed_a = std::max(dot(bodies_.velocities[contact_.a].linear, placed_.normal), 0.0F);
  const float speed_b = std::max(-dot(bodies_.velocities[contact_.b].linear, placed_.normal), 0.0F);
  const float unless_moving = contact_.has(Contact::FixedB) ? 0 : 1;
  const float share_b = speed_a + speed_b > 0 ? speed_b / (speed_a + speed_b) : unless_moving;
  const Vec3 point = weighted_mean(placed_.on_b) - placed_.normal * (weighted_mean(placed_.separations) * share_b);
  const auto [a, b] = pair();
  const BodyParts parts{bodies_, shapes};
  auto [part_a, part_b] = parts.of_contact(contact_, manifold_);
  if (is_reversed()) std::swap(part_a, part_b);
  return {a,
          b,
          b_.origin + vector_cast<double>(point),
          is_reversed() ? -placed_.normal : placed_.normal,
          accumulated_impulse_.approach_speed,
          parts.child(part_a),
          parts.child(part_b)};
}

}  // namespace scree

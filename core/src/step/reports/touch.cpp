#include "step/reports/touch.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/math/algebra.hpp"
#include "collision/narrowphase/manifold_lanes.hpp"
#include "collision/narrowphase/surfaces.hpp"
#include "dynamics/contacts/balls.hpp"

namespace scree {
namespace {

bool has_bit(unsigned bits, std::size_t index) { return ((bits >> index) & 1U) != 0; }

void reverse(ContactPoint& point, ForceArms& arms) {
  std::swap(point.a, point.b);
  std::swap(point.point_a, point.point_b);
  std::swap(point.local_a, point.local_b);
  std::swap(point.material_a, point.material_b);
  std::swap(arms.a, arms.b);
  point.normal = -point.normal;
  point.friction_force = -point.friction_force;
  point.friction_torque = -point.friction_torque;
}

}  // namespace

Touch::Touch(const Bodies& bodies, const ContactList& list, std::size_t index, const StepParameters& step)
    : bodies_(bodies),
      contact_(list.contacts[index]),
      accumulated_impulse_(list.accumulated[index]),
      a_(bodies.poses[contact_.a]),
      b_(bodies.poses[contact_.b]),
      dt_(step.dt),
      offset_(vector_cast<float>(b_.origin - a_.origin)) {
  if (contact_.kind == ContactKind::Balls) {
    place_balls();
  } else {
    place_manifold(list.manifolds[contact_.manifold]);
  }
}

void Touch::place_balls() {
  const float radii = a_.bounding_radius + b_.bounding_radius;
  const Vec3 displacement = (bodies_.velocities[contact_.b].linear - bodies_.velocities[contact_.a].linear) * dt_;
  const float when = when_balls_meet(offset_, displacement, radii);
  const Vec3 line = offset_ + displacement * (when > 0 ? std::min(when, 1.0F) : 0);
  normal_ = length(line) > radii * 1e-9F ? normalized(line) : Vec3{0, 1, 0};
  on_b_[0] = normal_ * -b_.bounding_radius;
  separations_[0] = dot(normal_, offset_) - radii;
  present_ = 1;
}

// As in `ManifoldGeometry`, the points go with B and the normal stays with A.
void Touch::place_manifold(const Manifold& manifold) {
  const Quat turn = inverse(a_.orientation) * b_.orientation * inverse(manifold.rotation);
  const float lift = dot(manifold.normal, unrotate(a_.orientation, offset_) - manifold.offset);
  const Vec3 tilt = unrotate(turn, manifold.normal) - manifold.normal;
  normal_ = rotate(a_.orientation, manifold.normal);
  const std::size_t count = contact_.kind == ContactKind::FourPoints ? 4 : contact_.is_wide() ? 2 : 1;
  for (std::size_t i = 0; i < count; ++i) {
    const Manifold::Point& point = i == 0 ? manifold.first : WideManifold::of(manifold).others[i - 1];
    if (!(point.separation < no_point)) continue;
    on_b_[i] = rotate(a_.orientation, point.position) - normal_ * manifold.radius;
    separations_[i] = point.separation + (lift + dot(tilt, point.position));
    present_ |= 1U << i;
  }
}

BodyPairEvent Touch::pair() const {
  return {bodies_.id_of(std::min(a_.slot, b_.slot)), bodies_.id_of(std::max(a_.slot, b_.slot))};
}

unsigned Touch::pushing() const {
  unsigned bits = 0;
  for (std::size_t i = 0; i < most_points; ++i) bits |= accumulated_impulse_.normal[i] > 0 ? 1U << i : 0;
  return bits & present_;
}

unsigned Touch::nearer_than(float separation) const {
  unsigned bits = 0;
  for (std::size_t i = 0; i < most_points; ++i) bits |= separations_[i] < separation ? 1U << i : 0;
  return bits & present_;
}

float Touch::total_impulse() const {
  return (accumulated_impulse_.normal[0] + accumulated_impulse_.normal[1]) +
         (accumulated_impulse_.normal[2] + accumulated_impulse_.normal[3]);
}

template <class T>
T Touch::weighted_mean(const std::array<T, most_points>& values) const {
  const float total = total_impulse();
  T sum{};
  for (std::size_t i = 0; i < most_points; ++i) sum += values[i] * (accumulated_impulse_.normal[i] / total);
  return sum;
}

void Touch::write(unsigned chosen, const ShapeTable& shapes, ContactPoint* points, ForceArms* arms) const {
  const bool balls = contact_.kind == ContactKind::Balls;
  // A contact's forces act on B's surface, unless that is the fixed body's.
  const bool acts_on_a = contact_.has(Contact::FixedB);
  const float total = total_impulse();

  const Vec3 centre_a = rotate(a_.orientation, a_.centre);
  const Vec3 centre_b = rotate(b_.orientation, b_.centre);

  // The solver has one friction force for the manifold. Sharing it by load keeps each point within its friction cone.
  // The torque that is lost by moving it is added to the twisting torque.
  Vec3 torque = accumulated_impulse_.torque;
  if (total > 0 && contact_.is_wide()) {
    const Vec3 on_b = weighted_mean(on_b_);
    const Vec3 shared =
        acts_on_a ? offset_ + (on_b - normal_ * weighted_mean(separations_)) - centre_a : on_b - centre_b;
    torque += cross(accumulated_impulse_.centre - shared, accumulated_impulse_.friction);
  }

  const std::uint32_t material_a = material_at(bodies_, shapes, contact_.a, contact_.mesh_material).id;
  const std::uint32_t material_b = material_at(bodies_, shapes, contact_.b, contact_.mesh_material).id;
  for (std::size_t i = 0; i < most_points; ++i) {
    if (!has_bit(chosen, i)) continue;
    const Vec3 gap = normal_ * separations_[i];
    const Vec3 on_a = balls ? normal_ * a_.bounding_radius : offset_ + (on_b_[i] - gap);
    const Position point_b = b_.origin + vector_cast<double>(on_b_[i]);
    const float share = total > 0 ? accumulated_impulse_.normal[i] / total / dt_ : 0;
    *points = {.a = bodies_.id_of(a_.slot),
               .b = bodies_.id_of(b_.slot),
               .point_a = balls ? a_.origin + vector_cast<double>(on_a) : point_b - vector_cast<double>(gap),
               .point_b = point_b,
               .local_a = unrotate(a_.orientation, on_a),
               .local_b = unrotate(b_.orientation, on_b_[i]),
               .normal = normal_,
               .separation = separations_[i],
               .normal_force = accumulated_impulse_.normal[i] / dt_,
               .friction_force = accumulated_impulse_.friction * share,
               .friction_torque = torque * share,
               .material_a = material_a,
               .material_b = material_b};
    *arms = {(balls || acts_on_a ? on_a : on_a + gap + accumulated_impulse_.drift) - centre_a,
             (acts_on_a ? on_b_[i] - gap : on_b_[i]) - centre_b};
    if (is_reversed()) reverse(*points, *arms);
    ++points;
    ++arms;
  }
}

HitEvent Touch::hit() const {
  // The surfaces are apart as the step begins. Each closes its share of the gap.
  const float speed_a = std::max(dot(bodies_.velocities[contact_.a].linear, normal_), 0.0F);
  const float speed_b = std::max(-dot(bodies_.velocities[contact_.b].linear, normal_), 0.0F);
  const float unless_moving = contact_.has(Contact::FixedB) ? 0 : 1;
  const float share_b = speed_a + speed_b > 0 ? speed_b / (speed_a + speed_b) : unless_moving;
  const Vec3 point = weighted_mean(on_b_) - normal_ * (weighted_mean(separations_) * share_b);
  const auto [a, b] = pair();
  return {a, b, b_.origin + vector_cast<double>(point), is_reversed() ? -normal_ : normal_,
          accumulated_impulse_.approach_speed};
}

}  // namespace scree

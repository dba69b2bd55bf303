#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "api/world/access.hpp"
#include "model/bodies/resting_bounds.hpp"
#include "scree/draw.hpp"
#include "scree/events.hpp"
#include "step/world_state.hpp"

namespace scree {
namespace {

constexpr Colour acceleration_red{235, 30, 30};
constexpr Colour impulse_green{20, 200, 50};
constexpr Colour contact_yellow{255, 214, 0};
constexpr Colour box_violet{150, 70, 220};
constexpr Colour joint_cyan{0, 200, 240};
constexpr Colour axis_white{255, 255, 255};
/// m/s²: about the Earth's gravity, by which arrows are scaled.
constexpr float typical_acceleration = 10;

Position centre_of_mass(const Pose& pose) {
  return pose.origin + vector_cast<double>(rotate(pose.orientation, pose.centre));
}

/// The mean mass of the dynamic bodies, or 1 kg if there are none.
float mean_mass(const Bodies& bodies) {
  double sum = 0;
  double count = 0;
  for (BodyIndex index = 0; index < bodies.size(); ++index) {
    if (bodies.traits[index].has(Traits::Fixed)) continue;
    sum += bodies.slots[bodies.poses[index].slot].mass;
    ++count;
  }
  return count > 0 ? static_cast<float>(sum / count) : 1;
}

class Pen {
 public:
  Pen(const WorldView& view, const JointStore& joints, float longest_arrow, Drawing& drawing)
      : view_(view),
        joints_(joints),
        bodies_(view.bodies),
        unit_(view.settings.length_scale),
        longest_arrow_(longest_arrow),
        drawing_(drawing) {}

  /// An arrow that is too short to see is left out.
  void arrow(const Position& from, const Position& span, Colour colour) {
    const double size = length(span);
    if (!(size > unit_ / 100)) return;
    drawing_.arrows.push_back({from, from + span * std::min(1.0, longest_arrow_ / size), colour});
  }

  /// An arrow shows the impulse on a dynamic body: the second if both are, and if they lie one on the other, the upper.
  void impulses(const World& world, double metres_per_newton) {
    for (const ContactPoint& point : contact_points(world)) {
      const Position force = vector_cast<double>(point.normal * point.normal_force + point.friction_force);
      const bool on_b = is_dynamic(point.b) && (!is_dynamic(point.a) || dot(point.normal, view_.settings.gravity) <= 0);
      arrow(on_b ? point.point_b : point.point_a, (on_b ? force : -force) * metres_per_newton, impulse_green);
    }
    for (std::size_t i = 0; i < joints_.joints.size(); ++i) {
      const Joint& joint = joints_.joints[i];
      if (!joint.exists()) continue;
      const Position force = vector_cast<double>(joints_.loads[i].force);
      const bool on_second = joint.bodies[1] != none && is_dynamic(bodies_.id_of(joint.bodies[1]));
      arrow(anchor_of(joint, on_second ? 1 : 0), (on_second ? force : -force) * metres_per_newton, impulse_green);
    }
  }

  void contacts(const World& world) {
    for (const ContactPoint& point : contact_points(world)) {
      drawing_.points.push_back({point.point_a, contact_yellow});
      line(point.point_a, point.normal * (unit_ / 5), contact_yellow);
    }
  }

  void boxes() {
    for (BodyIndex index = 0; index < bodies_.first_shapeless(); ++index) {
      Pose pose = bodies_.poses[index];
      const ShapeRecord& shape = view_.shapes.records()[pose.shape];
      if (!std::isfinite(shape.rounding) || !bodies_.is_enabled(index)) continue;
      // About its own origin, a distant body's box loses nothing to rounding.
      const Position origin = std::exchange(pose.origin, {});
      const auto [low, high] = resting_bounds(pose, shape, 0);
      const auto corner = [&, &low = low, &high = high](unsigned bits) {
        return origin + Position{((bits & 1U) != 0 ? high : low).x, ((bits & 2U) != 0 ? high : low).y,
                                 ((bits & 4U) != 0 ? high : low).z};
      };
      for (unsigned bits = 0; bits < 8; ++bits) {
        for (const unsigned axis : {1U, 2U, 4U}) {
          if ((bits & axis) == 0) drawing_.lines.push_back({corner(bits), corner(bits | axis), box_violet});
        }
      }
    }
  }

  void joints() {
    for (const Joint& joint : joints_.joints) {
      if (!joint.exists() || joint.is_suspended(bodies_)) continue;
      const std::array anchors{anchor_of(joint, 0), anchor_of(joint, 1)};
      drawing_.lines.push_back({anchors[0], anchors[1], joint_cyan});
      for (std::size_t side = 0; side < 2; ++side) {
        drawing_.points.push_back({anchors[side], joint_cyan});
        const Slot slot = joint.bodies[side];
        if (slot == none || bodies_.traits[bodies_.slots[slot].index].has(Traits::Static)) continue;
        drawing_.lines.push_back({anchors[side], centre_of_mass(bodies_.poses[bodies_.slots[slot].index]), joint_cyan});
      }
      if (joint.type != JointType::Hinge && joint.type != JointType::Slider) continue;
      const Vec3 axis = rotate(Placement(bodies_, joint.bodies[0]).orientation * joint.frames[0], Vec3{unit_, 0, 0});
      line(anchors[0] - vector_cast<double>(axis / 2), axis, axis_white);
    }
  }

 private:
  void line(const Position& from, const Vec3& span, Colour colour) {
    drawing_.lines.push_back({from, from + vector_cast<double>(span), colour});
  }
  [[nodiscard]] bool is_dynamic(BodyId body) const {
    return bodies_.contains(body) && !bodies_.traits[bodies_.slots[body.index].index].has(Traits::Fixed);
  }
  [[nodiscard]] Position anchor_of(const Joint& joint, std::size_t side) const {
    return Placement(bodies_, joint.bodies[side]).to_world(joint.anchors[side]);
  }

  const WorldView& view_;
  const JointStore& joints_;
  const Bodies& bodies_;
  float unit_;
  double longest_arrow_;
  Drawing& drawing_;
};

}  // namespace

void DebugDraw::before_step(const World& world, float dt) {
  check::positive("dt", dt);
  const Bodies& bodies = view_of(world).bodies;
  velocities_.resize(bodies.slots.size());
  generations_.assign(bodies.slots.size(), 0);
  dt_ = dt;
  for (BodyIndex index = 0; index < bodies.size(); ++index) {
    const Slot slot = bodies.poses[index].slot;
    generations_[slot] = bodies.slots[slot].generation;
    velocities_[slot] = bodies.velocities[index].linear;
  }
}

const Drawing& DebugDraw::draw(const World& world, const Overlays& overlays) {
  const WorldView view = view_of(world);
  const Bodies& bodies = view.bodies;
  const float unit = view.settings.length_scale;
  const double acceleration_scale =
      check::positive("acceleration_scale", overlays.acceleration_scale.value_or(unit / typical_acceleration));
  if (overlays.impulse_scale) check::positive("impulse_scale", *overlays.impulse_scale);
  Pen pen(view, world_state(world).joints, check::positive("longest_arrow", overlays.longest_arrow.value_or(4 * unit)),
          drawing_);
  if ((overlays.contacts || overlays.impulses) && !reports(world).contacts)
    check::fail(overlays.contacts ? "contacts" : "impulses",
                "can be drawn only once set_reports has asked for contacts", ErrorCode::Unsuitable);

  drawing_.points.clear();
  drawing_.lines.clear();
  drawing_.arrows.clear();
  for (Slot slot = 0; overlays.accelerations && slot < generations_.size(); ++slot) {
    if (!bodies.contains({slot, generations_[slot]})) continue;
    const BodyIndex index = bodies.slots[slot].index;
    const Position change = vector_cast<double>(bodies.velocities[index].linear - velocities_[slot]);
    pen.arrow(centre_of_mass(bodies.poses[index]), change * (acceleration_scale / dt_), acceleration_red);
  }
  if (overlays.impulses && dt_ > 0) {
    pen.impulses(world, overlays.impulse_scale ? double{*overlays.impulse_scale} * dt_
                                               : double{unit / typical_acceleration} / mean_mass(bodies));
  }
  if (overlays.contacts) pen.contacts(world);
  if (overlays.boxes) pen.boxes();
  if (overlays.joints) pen.joints();
  return drawing_;
}

}  // namespace scree

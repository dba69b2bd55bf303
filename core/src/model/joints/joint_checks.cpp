#include "model/joints/joint_checks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/math/algebra.hpp"
#include "model/bodies/pair_size.hpp"
#include "model/schema/checks.hpp"

namespace scree::check {
namespace {

Slot joint_end(const Bodies& bodies, const char* field, BodyId body) {
  if (body == BodyId{}) return none;
  if (!bodies.contains(body)) fail_handle(field, body, "body was removed");
  if (bodies.is_shapeless(bodies.slots[body.index].index))
    fail(field, "is a particle with no shape; give it a radius, and a mask of 0 if it should not collide",
         ErrorCode::Unsuitable);
  return body.index;
}

Position unit_axis(const char* field, const Vec3& axis) {
  if (finite(field, axis) == Vec3{}) fail(field, "must not be zero");
  return normalized(vector_cast<double>(axis));
}

/// The rotation that takes x and y to two perpendicular unit vectors, from whichever of its entries is the largest
/// (Shepperd, "Quaternion from Rotation Matrix", 1978).
Quat frame_from(const Position& x, const Position& y) {
  const Position z = cross(x, y);
  const std::array<Quaternion<double>, 4> scaled{{{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
                                                  {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                                  {z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                                  {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}}};
  const std::array diagonal{scaled[0].x, scaled[1].y, scaled[2].z, scaled[3].w};
  const Quaternion<double> q =
      normalized(scaled[static_cast<std::size_t>(std::ranges::max_element(diagonal) - diagonal.begin())]);
  return {static_cast<float>(q.x), static_cast<float>(q.y), static_cast<float>(q.z), static_cast<float>(q.w)};
}

/// x, y and z.
std::array<Position, 3> axes_from(const Vec3& axis, const std::optional<Vec3>& y_axis = {}) {
  constexpr double least_sine = 1e-3;
  const Position x = unit_axis("axis", axis);
  Position z = cross(x, y_axis ? unit_axis("y_axis", *y_axis) : Position{0, 1, 0});
  if (length(z) < least_sine) {
    if (y_axis) fail("y_axis", "must not be parallel to axis");
    z = cross(x, Position{0, 0, 1});
  }
  z = normalized(z);
  return {x, cross(z, x), z};
}

/// Fills in the drives of each kind of joint, and returns its axes in the world.
struct KindReader {
  NewJoint& made;
  float distance;  ///< between the anchors
  float slop;

  using Axes = std::array<Position, 3>;

  template <class Settings>
  void read(std::size_t drive, const std::string& prefix, const Settings& settings, const JointLimits& limits) const {
    Drive& into = made.drives[drive];
    into = with_limits(into, prefix + "limits", limits, made.joint.type);
    into = with_motor(into, prefix + "motor", settings.motor);
    into = with_spring(into, prefix + "spring", settings.spring);
  }

  Axes operator()(const BallJoint& ball) const {
    constexpr float half_turn = std::numbers::pi_v<float>;
    if (positive("cone", ball.cone) > half_turn * 1.0001F) fail("cone", "must be at most π, got " + text_of(ball.cone));
    if (ball.cone < half_turn) made.drives[cone_drive].high = ball.cone;
    made.drives[twist_drive] = with_limits({}, "twist", ball.twist, JointType::Ball);
    return axes_from(ball.axis);
  }

  Axes operator()(const HingeJoint& hinge) const {
    read(twist_drive, "", hinge, hinge.limits);
    return axes_from(hinge.axis);
  }

  Axes operator()(const SliderJoint& slider) const {
    const Axes axes = axes_from(slider.axis);
    made.drives.fill({.low = 0, .high = 0});
    made.drives[slide_drive].start = offset_along(axes[0]);
    read(slide_drive, "", slider, slider.limits);
    return axes;
  }

  Axes operator()(const FixedJoint& /*fixed*/) const { return axes_from({1, 0, 0}); }

  Axes operator()(const DistanceJoint& joint) const {
    made.drives[slide_drive].start = distance;
    read(slide_drive, "", joint, joint.limits.value_or(JointLimits{}));
    if (!joint.limits && made.drives[slide_drive].is_idle()) {
      if (distance < slop) fail("second_anchor", "a rod's anchors must be apart; a ball joint holds them together");
      made.drives[slide_drive].low = made.drives[slide_drive].high = distance;
    }
    return axes_from({1, 0, 0});
  }

  /// Only the twist angle counts whole turns, so a joint that turns about y or z alone takes that axis for its x.
  Axes operator()(const GenericJoint& generic) const {
    Axes axes = axes_from(generic.axis, generic.y_axis);
    const auto turns = [&](std::size_t i) { return generic.angular[i].limits != JointLimits{0, 0}; };
    if (!turns(0) && turns(1) != turns(2)) made.joint.first_axis = turns(1) ? 1 : 2;
    for (std::size_t i = 0; i < 3; ++i) {
      const std::size_t drive = (i + 3 - made.joint.first_axis) % 3;
      const std::string index = std::string("[").append(std::to_string(i)).append("].");
      made.drives[drive].start = offset_along(axes[i]);
      read(drive, "linear" + index, generic.linear[i], generic.linear[i].limits);
      read(drive + 3, "angular" + index, generic.angular[i], generic.angular[i].limits);
    }
    std::rotate(axes.begin(), axes.begin() + made.joint.first_axis, axes.end());
    return axes;
  }

  [[nodiscard]] float offset_along(const Position& axis) const {
    return static_cast<float>(dot(axis, made.joint.anchors[1] - made.joint.anchors[0]));
  }
};

}  // namespace

NewJoint joint(const Bodies& bodies, const Tolerances& tolerances, const JointDefinition& definition) {
  NewJoint made;
  Joint& joint = made.joint;
  joint.bodies = {joint_end(bodies, "first", definition.first), joint_end(bodies, "second", definition.second)};
  if (joint.bodies[0] == joint.bodies[1]) {
    fail("second", joint.bodies[0] == none ? "a joint needs a body, but both handles are empty"
                                           : "is the same body as first: a body cannot be jointed to itself");
  }
  joint.anchors = {finite("anchor", definition.anchor),
                   finite("second_anchor", definition.second_anchor.value_or(definition.anchor))};
  joint.type = static_cast<JointType>(definition.kind.index());
  set_options(made, definition);

  const auto distance = static_cast<float>(length(joint.anchors[1] - joint.anchors[0]));
  const auto radius_of = [&](Slot slot) {
    return radius_or_endless(slot == none ? 0 : bodies.poses[bodies.slots[slot].index].bounding_radius);
  };
  const float slop = Tolerances::slop(tolerances.size(radius_of(joint.bodies[0]), radius_of(joint.bodies[1])));
  const std::array<Position, 3> axes = std::visit(KindReader{made, distance, slop}, definition.kind);
  for (std::size_t side = 0; side < 2; ++side) {
    const Placement body(bodies, joint.bodies[side]);
    joint.anchors[side] = body.to_local(joint.anchors[side]);
    joint.frames[side] = normalized(inverse(body.orientation) * frame_from(axes[0], axes[1]));
  }
  return made;
}

void set_options(NewJoint& made, const JointDefinition& options) {
  schema::checked(options);
  made.load.break_force = options.break_force;
  made.load.break_torque = options.break_torque;
  made.joint.collide_connected = options.collide_connected;
  made.joint.user_data = options.user_data;
}

Drive with_limits(Drive drive, const std::string& field, const JointLimits& limits, JointType type) {
  drive.low = limits.low == -unlimited ? limits.low : finite(field + ".low", limits.low);
  drive.high = limits.high == unlimited ? limits.high : finite(field + ".high", limits.high);
  if (drive.low > drive.high) {
    fail(field, "low must not be above high, got " + text_of(drive.low) + " and " + text_of(drive.high));
  }
  if (type == JointType::Distance && drive.high <= 0) {
    fail(field + ".high", "a distance must be positive, got " + text_of(drive.high));
  }
  // A distance cannot pass through zero, so a limit there could only stop the anchors as they swing past each other.
  if (type == JointType::Distance && drive.low <= 0) drive.low = -unlimited;
  return drive;
}

Drive with_motor(Drive drive, const std::string& field, const JointMotor& motor) {
  schema::checked(motor, field);
  drive.speed = motor.velocity;
  drive.max_force = motor.max_force;
  return drive;
}

Drive with_spring(Drive drive, const std::string& field, const JointSpring& spring) {
  schema::checked(spring, field);
  drive.stiffness = spring.stiffness;
  drive.damping = spring.damping;
  drive.target = finite(field + ".target", spring.target.value_or(drive.start));
  return drive;
}

std::size_t axis(const Joint& joint, JointAxis axis) {
  if (joint.type == JointType::Fixed) fail("axis", "a fixed joint has none", ErrorCode::Unsuitable);
  if (joint.type != JointType::Generic) {
    if (axis != JointAxis::Main) fail("axis", "must be Main, except for a generic joint", ErrorCode::Unsuitable);
    return joint.type == JointType::Ball || joint.type == JointType::Hinge ? twist_drive : slide_drive;
  }
  if (axis < JointAxis::AlongX || axis > JointAxis::AboutZ) fail("axis", "must name one of a generic joint's six");
  const auto index = static_cast<std::size_t>(axis) - 1;
  return index / 3 * 3 + (index + 3 - joint.first_axis) % 3;
}

}  // namespace scree::check

#include "model/joints/joint_checks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/math/algebra.hpp"
#include "model/bodies/pair_size.hpp"
#include "model/joints/joint_state.hpp"
#include "model/schema/checks.hpp"

namespace scree::check {
namespace {

Slot joint_end(const Bodies& bodies, const char* field, BodyId body) {
  if (body == BodyId{}) return none;
  if (!bodies.contains(body)) fail_handle(field, body, "body was removed");
  if (bodies.has_no_shape(bodies.slots[body.index].index))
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

using Triad = std::array<Position, 3>;

/// Only the twist angle counts whole turns, so a generic joint that turns about y or z alone takes that axis for its x.
std::uint8_t first_axis_of(const JointKind& kind) {
  const auto* generic = std::get_if<GenericJoint>(&kind);
  const auto turns = [&](std::size_t i) { return generic->angular[i].limits != JointLimits{0, 0}; };
  if (generic == nullptr || turns(0) || turns(1) == turns(2)) return 0;
  return turns(1) ? 1 : 2;
}

template <class Kind>
Triad axes_of(const Kind& kind) {
  if constexpr (requires { kind.y_axis; }) {
    return axes_from(kind.axis, kind.y_axis);
  } else if constexpr (requires { kind.axis; }) {
    return axes_from(kind.axis);
  } else {
    return axes_from({1, 0, 0});
  }
}

/// These two put the joint on its bodies, and set where its drives start.
void place_in_world(NewJoint& made, const Bodies& bodies, const JointDefinition& definition, const Triad& axes) {
  if (definition.nearest_angle != 0) fail("nearest_angle", "needs frames: a joint with anchors starts at zero");
  Joint& joint = made.joint;
  const std::array anchors{finite("anchor", definition.anchor),
                           finite("second_anchor", definition.second_anchor.value_or(definition.anchor))};
  for (std::size_t side = 0; side < 2; ++side) {
    const Placement body(bodies, joint.bodies[side]);
    const Image image = joint.bodies[side] != none ? bodies.space.nearest(anchors[side] - body.origin) : Image{};
    joint.anchors[side] = body.to_local(image.place(anchors[side]));
    joint.frames[side] = normalized(inverse(body.orientation) * frame_from(axes[0], axes[1]));
  }
  const Position gap = bodies.space.shortest(anchors[1] - anchors[0]);
  for (std::size_t i = 0; i < 3; ++i)
    made.drives[i].start = static_cast<float>(joint.type == JointType::Distance ? length(gap) : dot(axes[i], gap));
}

void place_by_frames(NewJoint& made, const Bodies& bodies, const JointDefinition& definition, const Triad& axes) {
  if (definition.anchor != Position{} || definition.second_anchor)
    fail("frames", "take the place of the anchors, which must be left unset");
  Joint& joint = made.joint;
  check_each("frames", 2, [&](std::size_t side) {
    const JointFrame& frame = (*definition.frames)[side];
    joint.anchors[side] = finite("position", frame.position);
    joint.frames[side] =
        rotation("orientation", rotation("orientation", frame.orientation) * frame_from(axes[0], axes[1]));
  });
  for (std::size_t i = 0; i < made.drives.size(); ++i)
    made.drives[i].start = static_cast<float>(axis_state(bodies, joint, i, 0).position);
}

/// Fills in the drives of each kind of joint.
struct KindReader {
  NewJoint& made;
  const Bodies& bodies;
  float slop;
  bool has_frames;

  template <class Settings>
  void read(std::size_t drive, const std::string& prefix, const Settings& settings, const JointLimits& limits,
            const char* limits_name = "limits") const {
    set_limits(made, drive, prefix + limits_name, limits);
    // The limits say which turn the angle starts on, and that is the default target.
    if (Drive& twist = made.drives[drive]; drive == twist_drive && has_frames)
      twist.start = twist.position = first_twist(bodies, made.joint, twist);
    made.drives[drive].target = made.drives[drive].start;
    if (settings.motor != JointMotor{}) set_motor(made, drive, prefix + "motor", settings.motor);
    if (settings.spring != JointSpring{}) set_spring(made, drive, prefix + "spring", settings.spring);
    if (settings.servo != JointServo{}) set_servo(made, drive, prefix + "servo", settings.servo);
    if (settings.motor.max_force > 0 && settings.servo.max_force > 0)
      fail(prefix + "servo", "an axis has either a motor or a servo");
  }

  void operator()(const BallJoint& ball) const {
    constexpr float half_turn = std::numbers::pi_v<float>;
    if (positive("cone", ball.cone) > half_turn * 1.0001F) fail("cone", "must be at most π, got " + text_of(ball.cone));
    if (ball.cone < half_turn) made.drives[cone_drive].high = ball.cone;
    read(twist_drive, "", ball, ball.twist, "twist");
    if (ball.pose_drive != JointPoseDrive{}) set_pose_drive(made, ball.pose_drive);
  }

  void operator()(const HingeJoint& hinge) const { read(twist_drive, "", hinge, hinge.limits); }

  void operator()(const SliderJoint& slider) const {
    for (Drive& drive : made.drives) drive.low = drive.high = 0;
    read(slide_drive, "", slider, slider.limits);
  }

  void operator()(const FixedJoint& /*fixed*/) const {}

  void operator()(const DistanceJoint& joint) const {
    read(slide_drive, "", joint, joint.limits.value_or(JointLimits{}));
    Drive& rod = made.drives[slide_drive];
    if (joint.limits || !rod.is_idle()) return;
    if (rod.start < slop)
      fail(has_frames ? "frames" : "second_anchor", "a rod's anchors must be apart; a ball joint holds them together");
    rod.low = rod.high = rod.start;
  }

  void operator()(const GenericJoint& generic) const {
    for (std::size_t i = 0; i < 3; ++i) {
      const std::size_t drive = (i + 3 - made.joint.first_axis) % 3;
      const std::string index = std::string("[").append(std::to_string(i)).append("].");
      read(drive, "linear" + index, generic.linear[i], generic.linear[i].limits);
      read(drive + 3, "angular" + index, generic.angular[i], generic.angular[i].limits);
    }
  }
};

}  // namespace

NewJoint joint(const JointStore& store, const Bodies& bodies, const Tolerances& tolerances,
               const JointDefinition& definition) {
  if (bodies.space.is_driven())
    fail("bodies", "cannot be jointed in a periodic box that shears, strains or holds a pressure",
         ErrorCode::Unsuitable);
  NewJoint made;
  Joint& joint = made.joint;
  joint.bodies = {joint_end(bodies, "first", definition.first), joint_end(bodies, "second", definition.second)};
  if (joint.bodies[0] == joint.bodies[1]) {
    fail("second", joint.bodies[0] == none ? "a joint needs a body, but both handles are empty"
                                           : "is the same body as first: a body cannot be jointed to itself");
  }
  joint.type = static_cast<JointType>(definition.kind.index());
  joint.first_axis = first_axis_of(definition.kind);
  set_options(made, definition);

  Triad axes = std::visit([](const auto& kind) { return axes_of(kind); }, definition.kind);
  std::rotate(axes.begin(), axes.begin() + joint.first_axis, axes.end());
  (definition.frames ? place_by_frames : place_in_world)(made, bodies, definition, axes);

  const auto radius_of = [&](Slot slot) {
    return radius_or_endless(slot == none ? 0 : bodies.poses[bodies.slots[slot].index].bounding_radius);
  };
  const float slop = Tolerances::slop(tolerances.size(radius_of(joint.bodies[0]), radius_of(joint.bodies[1])));
  std::visit(KindReader{made, bodies, slop, definition.frames.has_value()}, definition.kind);
  if (definition.coupling) made.control.coupling = coupling(store, bodies, made, none, *definition.coupling);
  return made;
}

}  // namespace scree::check

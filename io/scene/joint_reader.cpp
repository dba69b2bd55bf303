#include "scene/joint_reader.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "output/text.hpp"
#include "scene/field_reader.hpp"

namespace scree::tools {
namespace {

/// Those of `GenericJoint::linear`, and then those of `angular`.
constexpr std::array<std::string_view, 6> axis_names{"along_x", "along_y", "along_z", "about_x", "about_y", "about_z"};

JointLimits read_limits(const JsonValue& value) {
  const auto [low, high] = value.pair("[low, high], with null for an open end");
  JointLimits limits;
  if (!low.is(JsonKind::Null)) limits.low = low.real();
  if (!high.is(JsonKind::Null)) limits.high = high.real();
  if (limits.low > limits.high) {
    value.fail("the low end, " + number_text(limits.low) + ", is above the high end, " + number_text(limits.high));
  }
  return limits;
}

JointServo read_servo(const JsonValue& object) {
  const auto servo = read_record<JointServo>(object);
  static_cast<void>(object.at("max_force"));
  return servo;
}

JointPoseDrive read_pose_drive(const JsonValue& object) {
  auto drive = read_record<JointPoseDrive>(object);
  if (const auto target = object.find("target")) drive.target = target->rotation();
  return drive;
}

std::array<JointFrame, 2> read_frames(const JsonValue& array) {
  std::array<JointFrame, 2> frames;
  for (const JsonValue& object : array.pair("two frames, one on each body")) {
    object.expect_keys({"position", "orientation"});
    if (const auto position = object.find("position")) frames[object.position()].position = position->point();
    if (const auto turn = object.find("orientation")) frames[object.position()].orientation = turn->rotation();
  }
  return frames;
}

/// All but the leader.
JointCoupling read_coupling(const JsonValue& object) {
  object.expect_keys({"leader", "ratio", "offset", "axis", "leader_axis"});
  JointCoupling coupling{.axis = read_axis(object, "axis"), .leader_axis = read_axis(object, "leader_axis")};
  if (const auto ratio = object.find("ratio")) coupling.ratio = ratio->number();
  if (const auto offset = object.find("offset")) coupling.offset = offset->number();
  return coupling;
}

/// Reads `value` if `key` is one of the four that act on an axis.
template <class Axis>
void read_drive(std::string_view key, const JsonValue& value, Axis& axis) {
  if (key == "limits") axis.limits = read_limits(value);
  if (key == "motor") axis.motor = read_motor(value);
  if (key == "spring") axis.spring = read_record<JointSpring>(value);
  if (key == "servo") axis.servo = read_servo(value);
}

template <class Joint>
Joint with_drives(const JsonValue& object, Joint joint) {
  for (const JsonValue value : object) read_drive(value.key(), value, joint);
  return joint;
}

void refuse_keys(const JsonValue& object, std::initializer_list<std::string_view> keys, std::string_view type) {
  for (const std::string_view key : keys) {
    if (const auto value = object.find(key))
      value->fail("a " + std::string(type) + " joint has none; a generic one may");
  }
}

BallJoint read_ball(const JsonValue& object) {
  refuse_keys(object, {"motor", "spring", "servo"}, "ball");
  BallJoint ball;
  if (const auto drive = object.find("pose_drive")) ball.pose_drive = read_pose_drive(*drive);
  const auto limits = object.find("limits");
  if (object.find("axis") || (limits && !object.find("frames"))) ball.axis = object.at("axis").vector();
  if (!limits) return ball;
  if (!limits->is(JsonKind::Object))
    limits->fail_expecting(R"({"cone": angle, "twist": [low, high]} for a ball joint)");
  limits->expect_keys({"cone", "twist"});
  if (const auto cone = limits->find("cone")) ball.cone = cone->positive();
  if (const auto twist = limits->find("twist")) ball.twist = read_limits(*twist);
  return ball;
}

GenericJoint read_generic(const JsonValue& object) {
  GenericJoint joint;
  if (const auto axis = object.find("axis")) joint.axis = axis->vector();
  if (const auto y_axis = object.find("y_axis")) joint.y_axis = y_axis->vector();
  for (const std::string_view key : {"limits", "motor", "spring", "servo"}) {
    const auto by_axis = object.find(key);
    if (!by_axis) continue;
    if (!by_axis->is(JsonKind::Object)) by_axis->fail_expecting(R"(an object with keys from "along_x" to "about_z")");
    by_axis->expect_keys(axis_names);
    for (std::size_t i = 0; i < axis_names.size(); ++i) {
      if (const auto value = by_axis->find(axis_names[i]))
        read_drive(key, *value, (i < 3 ? joint.linear : joint.angular)[i % 3]);
    }
  }
  return joint;
}

JointKind read_joint_kind(const JsonValue& object) {
  const std::string_view type = object.at("type").choice({"ball", "hinge", "slider", "fixed", "distance", "generic"});
  if (const auto drive = object.find("pose_drive"); drive && type != "ball") drive->fail("only a ball joint has one");
  if (type == "generic") return read_generic(object);
  refuse_keys(object, {"y_axis"}, type);
  if (type == "ball") return read_ball(object);
  const auto main_axis = [&] {
    return object.find("frames") && !object.find("axis") ? HingeJoint{}.axis : object.at("axis").vector();
  };
  if (type == "hinge") return with_drives(object, HingeJoint{.axis = main_axis()});
  if (type == "slider") return with_drives(object, SliderJoint{.axis = main_axis()});
  // Every joint may state an axis, though these two act the same whatever it is.
  if (const auto axis = object.find("axis")) static_cast<void>(axis->vector());
  if (type == "distance") return with_drives(object, DistanceJoint{});
  refuse_keys(object, {"limits", "motor", "spring", "servo"}, type);
  return FixedJoint{};
}

}  // namespace

JointMotor read_motor(const JsonValue& object) {
  const auto motor = read_record<JointMotor>(object);
  static_cast<void>(object.at("max_force"));  // A motor without it would do nothing.
  return motor;
}

JointAxis read_axis(const JsonValue& object, std::string_view key) {
  const auto name = object.find(key);
  if (!name) return JointAxis::Main;
  return static_cast<JointAxis>(1 + (std::ranges::find(axis_names, name->choice(axis_names)) - axis_names.begin()));
}

JointDefinition read_joint(const JsonValue& object) {
  // A scene keeps each joint's position in its user data.
  static const auto keys =
      keys_of<JointDefinition>({"type", "name", "bodies", "anchor", "anchors", "axis", "y_axis", "limits", "motor",
                                "spring", "servo", "pose_drive", "frames", "coupling"},
                               {"user_data"});
  object.expect_keys(keys);
  JointDefinition joint{.kind = read_joint_kind(object)};
  if (const auto coupling = object.find("coupling")) joint.coupling = read_coupling(*coupling);
  if (const auto frames = object.find("frames")) {
    if (object.find("anchor") || object.find("anchors"))
      object.fail(R"(has both "frames" and an anchor; give one of them)");
    joint.frames = read_frames(*frames);
  } else if (const auto anchors = object.find("anchors")) {
    if (object.find("anchor")) object.fail(R"(has both "anchor" and "anchors"; give one of them)");
    const auto [first, second] = anchors->pair("two points");
    joint.anchor = first.point();
    joint.second_anchor = second.point();
  } else if (const auto anchor = object.find("anchor")) {
    joint.anchor = anchor->point();
  } else if (!std::holds_alternative<FixedJoint>(joint.kind) && !std::holds_alternative<SliderJoint>(joint.kind)) {
    object.fail(R"(needs "anchor", or two "anchors")");
  }
  read_fields(object, joint);
  return joint;
}

std::string in_file_terms(const std::string& message) {
  std::vector<std::pair<std::string, std::string>> spellings{
      {"second_anchor", "anchors"}, {"cone", "limits.cone"}, {"twist", "limits.twist"}};
  for (std::size_t i = 0; i < axis_names.size(); ++i) {
    for (const std::string key : {"limits", "motor", "spring", "servo"}) {
      spellings.emplace_back((i < 3 ? "linear[" : "angular[") + number_text(i % 3) + "]." + key,
                             key + "." + std::string(axis_names[i]));
    }
  }
  for (const auto& [field, key] : spellings) {
    if (message.starts_with(field)) return key + message.substr(field.size());
  }
  return message;
}

}  // namespace scree::tools

// The settings of one joint in the terms of the API: checked on the way in, and read back.
// A bad value throws Error("field: cause").
#pragma once

#include <string>

#include "model/joints/joint_store.hpp"

namespace scree::check {

/// Stores the fields that model/schema/model.hpp declares for every kind of joint.
void set_options(NewJoint& made, const JointDefinition& options);
void set_limits(NewJoint& made, std::size_t drive, const std::string& field, const JointLimits& limits);
void set_motor(NewJoint& made, std::size_t drive, const std::string& field, const JointMotor& motor);
void set_spring(NewJoint& made, std::size_t drive, const std::string& field, const JointSpring& spring);
void set_servo(NewJoint& made, std::size_t drive, const std::string& field, const JointServo& servo);
void set_pose_drive(NewJoint& made, const JointPoseDrive& drive);

/// The place of an axis in a joint's `Drives`.
std::size_t axis(const Joint& joint, JointAxis axis, const char* field = "axis");
/// `index` is the follower's, or `none` if it is yet to be added.
Coupling coupling(const JointStore& store, const Bodies& bodies, const NewJoint& follower, std::uint32_t index,
                  const JointCoupling& coupling);

}  // namespace scree::check

namespace scree {

JointLimits limits_of(const NewJoint& joint, std::size_t drive);
JointMotor motor_of(const NewJoint& joint, std::size_t drive);
JointSpring spring_of(const NewJoint& joint, std::size_t drive);
JointServo servo_of(const NewJoint& joint, std::size_t drive);
JointPoseDrive pose_drive_of(const NewJoint& joint);
std::optional<JointCoupling> coupling_of(const JointStore& store, std::uint32_t index);
JointDefinition options_of(const NewJoint& joint);
JointDefinition definition_of(const JointStore& store, const Bodies& bodies, std::uint32_t index);

}  // namespace scree

// Conversions between the joints of C and of C++.
#pragma once

#include "api/c/worlds.hpp"

namespace scree::c {

scree_joint_definition default_joint();
JointAxis axis_from_c(scree_joint_axis axis, const char* name = "axis");
JointLimits from_c(const scree_joint_limits& limits);
JointSpring from_c(const scree_joint_spring& spring);
JointServo from_c(const scree_joint_servo& servo);
JointPoseDrive from_c(const scree_joint_pose_drive& drive);
std::optional<JointCoupling> from_c(const scree_joint_coupling& coupling);
JointDefinition joint_from_c(const World& world, const scree_joint_definition& joint);
scree_joint_definition joint_to_c(const JointDefinition& joint);

}  // namespace scree::c

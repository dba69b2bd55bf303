// From users' definitions to joint records. Each throws Error("field: cause") or returns what passed.
#pragma once

#include <string>

#include "model/joints/joint_store.hpp"
#include "model/settings/step_parameters.hpp"

namespace scree::check {

NewJoint joint(const Bodies& bodies, const Tolerances& tolerances, const JointDefinition& definition);

/// Checks and stores the fields that model/schema/model.hpp declares for every kind of joint.
void set_options(NewJoint& made, const JointDefinition& options);

/// These return the drive with one of its settings replaced.
Drive with_limits(Drive drive, const std::string& field, const JointLimits& limits, JointType type);
Drive with_motor(Drive drive, const std::string& field, const JointMotor& motor);
Drive with_spring(Drive drive, const std::string& field, const JointSpring& spring);

/// The place of an axis in a joint's `Drives`.
std::size_t axis(const Joint& joint, JointAxis axis);

}  // namespace scree::check

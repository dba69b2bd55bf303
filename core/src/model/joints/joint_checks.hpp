// From a user's definition to a joint's records. It throws Error("field: cause") or returns what passed.
#pragma once

#include "model/joints/joint_settings.hpp"
#include "model/settings/step_parameters.hpp"

namespace scree::check {

NewJoint joint(const JointStore& store, const Bodies& bodies, const Tolerances& tolerances,
               const JointDefinition& definition);

}  // namespace scree::check

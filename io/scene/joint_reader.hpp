#pragma once

#include <string>

#include "input/json_value.hpp"
#include "scree/joints.hpp"

namespace scree::tools {

/// Checks every key of an item of "joints", and reads all but "bodies", "name" and the leader of a coupling.
JointDefinition read_joint(const JsonValue& object);

JointMotor read_motor(const JsonValue& object);
/// The main axis if the object has no such key.
JointAxis read_axis(const JsonValue& object, std::string_view key);

/// A world's message about a joint, "field: cause", with the field as a scene file spells it.
std::string in_file_terms(const std::string& message);

}  // namespace scree::tools

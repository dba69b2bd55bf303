#pragma once

#include <optional>

#include "model/joints/joint_store.hpp"
#include "model/joints/servo.hpp"

namespace scree {

/// Estimates what a servo moves where there is no matrix to tell: the bodies that hang from its joint, taken as rigid,
/// and those of the joints that are geared to it. There is no estimate if both sides lead into a mesh or to the ground.
std::optional<ServoBurden> estimate_burden(const JointStore& store, const Bodies& bodies, std::uint32_t joint,
                                           std::size_t drive, const Vec3& gravity);

}  // namespace scree

// Where a joint's axes stand between steps, from the states of its bodies.
#pragma once

#include "model/joints/joint.hpp"

namespace scree {

struct AxisState {
  double position = 0;
  double speed = 0;
};

/// A twist angle is unwrapped to be nearest to `near`.
AxisState axis_state(const Bodies& bodies, const Joint& joint, std::size_t drive, double near);

/// The twist from which a joint counts its turns: the nearest to its `nearest_angle` that its limits allow.
float first_twist(const Bodies& bodies, const Joint& joint, const Drive& twist);

}  // namespace scree

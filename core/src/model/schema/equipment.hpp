// The fields of trajectories and held forces. See model/schema/field.hpp.
#pragma once

#include "model/schema/field.hpp"
#include "scree/equipment.hpp"

namespace scree::schema {

constexpr void declare(Of<Trajectory>, auto&& field, auto&... trajectory) {
  field({1, "velocity", "m/s"}, trajectory.velocity...);
  field({2, "axis"}, trajectory.axis...);
  field({3, "point", "m"}, trajectory.point...);
  field({4, "angular_speed", "rad/s"}, trajectory.angular_speed...);
  field({5, "frequency", "Hz", not_negative}, trajectory.frequency...);
  field({6, "amplitude", "m"}, trajectory.amplitude...);
  field({7, "phase", "rad"}, trajectory.phase...);
  field({8, "angular_amplitude", "rad"}, trajectory.angular_amplitude...);
  field({9, "repeat"}, trajectory.repeat...);
}

constexpr void declare(Of<Keyframe>, auto&& field, auto&... keyframe) {
  field({1, "time", "s", not_negative}, keyframe.time...);
  field({2, "position", "m"}, keyframe.position...);
  field({3, "orientation"}, keyframe.orientation...);
}

constexpr void declare(Of<HeldForce>, auto&& field, auto&... held) {
  field({1, "force", "N"}, held.force...);
  field({2, "max_speed", "m/s", positive}, held.max_speed...);
}

}  // namespace scree::schema

// The fields of materials, bodies, joints and worlds: tag, name, unit and range. See model/schema/field.hpp.
#pragma once

#include <array>

#include "model/schema/field.hpp"
#include "scree/joints.hpp"
#include "scree/world.hpp"

namespace scree::schema {

/// The names of an enumeration's values, in order.
constexpr std::array<std::string_view, 3> names_of(Motion) { return {"dynamic", "kinematic", "static"}; }
constexpr std::array<std::string_view, 3> names_of(Integrator) {
  return {"semi_implicit_euler", "explicit_euler", "verlet"};
}

// ---- Materials

constexpr void declare(Of<Material>, auto&& field, auto&... material) {
  field({1, "friction", "", not_negative}, material.friction...);
  field({2, "restitution", "", {0, 1}}, material.restitution...);
  field({3, "rolling_friction", "", not_negative}, material.rolling_friction...);
  field({4, "material"}, material.id...);
  field({120, "youngs_modulus", "Pa", not_negative}, material.youngs_modulus...);
  field({121, "poisson_ratio", "", {0, 0.5}}, material.poisson_ratio...);
  field({122, "surface_energy", "J/m²", not_negative}, material.surface_energy...);
}

// ---- Bodies. The three lists that make up a `BodyDefinition` share one set of tags.

constexpr void declare(Of<CollisionFilter>, auto&& field, auto&... filter) {
  field({1, "category"}, filter.category...);
  field({2, "mask"}, filter.mask...);
  field({3, "group"}, filter.group...);
}

constexpr void declare(Of<BodyState>, auto&& field, auto&... body) {
  field({2, "position", "m"}, body.position...);
  field({3, "orientation"}, body.orientation...);
  field({4, "velocity", "m/s"}, body.velocity...);
  field({5, "angular_velocity", "rad/s"}, body.angular_velocity...);
}

/// What `World::set_properties` changes. model/bodies/body_values.cpp says where a body keeps each of them.
constexpr void declare_properties(auto&& field, auto&... body) {
  field({6}, body.material...);
  field({7, "linear_damping", "1/s", not_negative}, body.damping.linear...);
  field({8, "angular_damping", "1/s", not_negative}, body.damping.angular...);
  field({9, "gravity_scale"}, body.gravity_scale...);
  field({10, "linear_locks"}, body.locks.linear...);
  field({11, "angular_locks"}, body.locks.angular...);
  field({12, "user_data"}, body.user_data...);
  field({13}, body.filter...);
  field({14, "surface_velocity", "m/s"}, body.surface_velocity...);
  field({15, "sensor"}, body.sensor...);
  field({16, "bullet"}, body.bullet...);
  field({105, "enabled"}, body.enabled...);
  field({106, "can_sleep"}, body.can_sleep...);
  field({107, "hooked"}, body.hooked...);
}

constexpr void declare(Of<BodyDefinition>, auto&& field, auto&... body) {
  field({1, "motion"}, body.motion...);
  declare(Of<BodyState>{}, field, body...);
  declare_properties(field, body...);
  field({17, "particle"}, body.particle...);
  field({100, "shape"}, body.shape...);
  field({101, "density", "kg/m³", positive}, body.density...);
  field({102, "mass", "kg", positive}, body.mass...);
  field({103, "centre_of_mass", "m"}, body.centre_of_mass...);
  field({104, "inertia", "kg·m²"}, body.inertia...);
}

// ---- Joints. A motor and a spring state no units, since those depend on whether their axis is linear or angular.

constexpr void declare(Of<JointMotor>, auto&& field, auto&... motor) {
  field({1, "velocity"}, motor.velocity...);
  field({2, "max_force", "", {.least = 0, .allows_infinity = true}}, motor.max_force...);
}

constexpr void declare(Of<JointSpring>, auto&& field, auto&... spring) {
  field({1, "stiffness", "", not_negative}, spring.stiffness...);
  field({2, "damping", "", not_negative}, spring.damping...);
  field({3, "target"}, spring.target...);
}

constexpr void declare(Of<JointServo>, auto&& field, auto&... servo) {
  field({1, "target"}, servo.target...);
  field({2, "max_force", "", {.least = 0, .allows_infinity = true}}, servo.max_force...);
  field({3, "max_speed", "", {.least = 0, .allows_infinity = true}}, servo.max_speed...);
}

constexpr void declare(Of<JointPoseDrive>, auto&& field, auto&... drive) {
  field({1, "target"}, drive.target...);
  field({2, "stiffness", "N·m/rad", not_negative}, drive.stiffness...);
  field({3, "damping", "N·m·s/rad", not_negative}, drive.damping...);
  field({4, "max_torque", "N·m", {.least = 0, .allows_infinity = true}}, drive.max_torque...);
}

/// The options that every kind of joint has. Its bodies, place, kind and coupling take another form in each format.
constexpr void declare(Of<JointDefinition>, auto&& field, auto&... joint) {
  constexpr Range breaking_load{.least = 0, .most = std::numeric_limits<double>::infinity(), .excludes_least = true};
  field({1, "break_force", "N", breaking_load}, joint.break_force...);
  field({2, "break_torque", "N·m", breaking_load}, joint.break_torque...);
  field({3, "collide_connected"}, joint.collide_connected...);
  field({4, "user_data"}, joint.user_data...);
  field({100, "nearest_angle", "rad"}, joint.nearest_angle...);
}

// ---- Worlds

constexpr void declare(Of<SplitImpulse>, auto&& field, auto&... split) {
  field({1, "percent", "", {.least = 0, .most = 1, .excludes_least = true}}, split.percent...);
  field({2, "slop", "m", not_negative}, split.slop...);
}

/// The settings that decide a result. The threads, instruction set, memory and executor are the host's, and not saved.
constexpr void declare(Of<WorldSettings>, auto&& field, auto&... world) {
  field({1, "gravity", "m/s²"}, world.gravity...);
  field({2, "length_scale", "m", {1e-9F, 1e9}}, world.length_scale...);
  field({3, "restitution_threshold", "m/s", not_negative}, world.restitution_threshold...);
  field({4, "sleep"}, world.sleep...);
  field({5, "integrator"}, world.integrator...);
  field({6, "split_impulse"}, world.split_impulse...);
  field({100, "max_refinement", "", {0, deepest_level}}, world.max_refinement...);
  field({101, "accuracy", "", {1e-6F, 1}}, world.accuracy...);
}

}  // namespace scree::schema

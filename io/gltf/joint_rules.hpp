// The limits and drives of an item of "physicsJoints", sorted by the axis that they act on.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>

#include "gltf/scene_builder.hpp"

namespace scree::tools::gltf {

inline constexpr JointLimits locked{0, 0};

/// What acts on one offset or angle, or on the distance. Springs and dampers add up, to a force of
/// pull - stiffness × position - damping × speed.
struct AxisRule {
  JointLimits limits;
  double stiffness = 0;
  double damping = 0;
  double pull = 0;
  JointMotor motor;

  [[nodiscard]] double range() const { return double{limits.high} - limits.low; }
  [[nodiscard]] bool is_driven() const { return stiffness > 0 || damping > 0 || motor.max_force > 0; }
  [[nodiscard]] bool is_idle() const { return limits == JointLimits{} && !is_driven(); }
  /// For a joint that measures sign × position - start.
  [[nodiscard]] GenericAxis measured(double sign, double start) const;
};

struct JointRules {
  struct Cone {
    std::size_t axis = 0;
    float angle = 0;
  };

  std::array<AxisRule, 3> linear;
  std::array<AxisRule, 3> angular;
  AxisRule distance;
  std::optional<Cone> cone;

  /// Whether the two frames' origins are held together.
  [[nodiscard]] bool is_pinned() const;
};

/// Stands in for a round limit on one of its axes, with a warning.
void box_in(AxisRule& rule, float radius, const Node& node, SceneBuilder& builder);

/// The mass or moment that a drive moves along or about an axis.
using DrivenMass = std::function<double(bool is_angular, std::size_t axis)>;

/// Warnings name `node`, which has the joint.
JointRules read_limits(const JsonValue& description, const Node& node, SceneBuilder& builder);
JointRules with_drives(const JointRules& limits, const JsonValue& description, const DrivenMass& driven_mass,
                       const Node& node, SceneBuilder& builder);

}  // namespace scree::tools::gltf

// What describes a body. Units are SI and angles are radians.
#pragma once

#include <cstdint>
#include <optional>

#include "scree/filter.hpp"
#include "scree/material.hpp"
#include "scree/math.hpp"
#include "scree/shapes.hpp"

namespace scree {

/// A handle to a body in one world. It goes stale when the body is removed. The default value names nothing.
struct BodyId {
  std::uint32_t index = 0;
  std::uint32_t generation = 0;

  friend constexpr auto operator<=>(const BodyId&, const BodyId&) = default;
};

enum class Motion : std::uint8_t {
  Dynamic,    ///< moved by forces and contacts
  Kinematic,  ///< moves at the velocity it is given, whatever it meets
  Static,     ///< does not move, and costs a step nothing
};

/// Per second: a substep of h seconds divides the velocity by 1 + damping × h.
struct Damping {
  float linear = 0;
  float angular = 0;

  friend constexpr bool operator==(const Damping&, const Damping&) = default;
};

/// World axes along or about which a dynamic body may not move.
struct AxisLocks {
  Vector3<bool> linear;
  Vector3<bool> angular;

  friend constexpr bool operator==(const AxisLocks&, const AxisLocks&) = default;
};

/// In the frame of the body's shape.
struct MassProperties {
  float mass = 0;  ///< kg
  Vec3 centre_of_mass;
  InertiaTensor inertia;  ///< kg·m², about the centre of mass
};

struct BodyDefinition {
  ShapeId shape;
  Motion motion = Motion::Dynamic;
  Position position;      ///< of the shape's frame
  Quat orientation;       ///< scaled to unit length if it is within 10% of it
  Vec3 velocity;          ///< m/s, of the centre of mass, about which a kinematic body turns too
  Vec3 angular_velocity;  ///< rad/s, in world axes

  std::optional<float> density;          ///< kg/m³; 1000 if neither this nor the mass is given
  std::optional<float> mass;             ///< kg
  std::optional<Vec3> centre_of_mass;    ///< in the shape's frame; the shape's centroid if not given
  std::optional<InertiaTensor> inertia;  ///< kg·m², about the centre of mass; the shape's own if not given

  Material material;
  Damping damping;
  float gravity_scale = 1;
  AxisLocks locks;
  std::uint64_t user_data = 0;

  CollisionFilter filter;
  Vec3 surface_velocity;  ///< m/s, in the shape's frame: friction acts as if the surface slid like a conveyor belt
  bool sensor = false;    ///< collides with nothing, and reports the bodies that enter and leave it
  bool bullet = false;    ///< continuous collision against dynamic bodies too, not only static and kinematic ones
  /// A point mass, which never turns. Its shape is a sphere, which gives its collision radius. Or it has no shape and
  /// needs a mass; it is then always dynamic and awake, and takes no part in contacts, joints or queries.
  bool particle = false;
  bool hooked = false;  ///< its contacts are passed to the world's `ContactHook`
  /// A disabled body keeps its handle, state, properties and joints. It takes no part in steps, contacts, joints,
  /// sensors or queries.
  bool enabled = true;
  bool can_sleep = true;  ///< if not, it keeps its whole island awake
};

/// Where a kinematic body's shape is to be.
struct TargetPose {
  Position position;
  Quat orientation;

  friend constexpr bool operator==(const TargetPose&, const TargetPose&) = default;
};

/// A box along the world's axes.
struct WorldBox {
  Position low;
  Position high;
};

/// The part of a body that a step changes. The fields mean what they do in `BodyDefinition`.
struct BodyState {
  Position position;
  Quat orientation;
  Vec3 velocity;
  Vec3 angular_velocity;

  friend constexpr bool operator==(const BodyState&, const BodyState&) = default;
};

}  // namespace scree

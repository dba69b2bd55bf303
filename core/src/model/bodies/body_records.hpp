// A body is one record of each of these kinds. Fields sit in groups of four floats, which is how lanes load them.
#pragma once

#include <cstdint>
#include <limits>

#include "model/shapes/part.hpp"
#include "scree/body.hpp"

namespace scree {

/// A body's place in the arrays. It changes as bodies are sorted, sleep and wake.
using BodyIndex = std::uint32_t;
/// The index in a body's handle. It lasts as long as the body.
using Slot = std::uint32_t;
constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

struct alignas(64) Pose {
  Position origin;  ///< of the shape's frame, so that what a user sets is what they read back
  Slot slot = 0;
  std::uint32_t shape = 0;
  Quat orientation;
  Vec3 centre;                ///< of mass, in the shape's frame
  float bounding_radius = 0;  ///< the radius about the origin that holds the body however it turns about its centre
};

/// The centre of mass, in the world.
inline Position centre_of_pose(const Pose& pose) {
  return pose.centre == Vec3{} ? pose.origin : pose.origin + vector_cast<double>(rotate(pose.orientation, pose.centre));
}

struct alignas(32) Velocity {
  Vec3 linear;
  float inverse_mass = 0;
  Vec3 angular;
  float rest_time = 0;  ///< how near the body is to sleep, with no unit: see dynamics/sleep/rest_stages.hpp
};

struct alignas(32) Inertia {
  Quat axes;  ///< principal, in the shape's frame
  Vec3 inverse_moments;
  float gravity_scale = 1;
};

struct alignas(32) Load {
  Vec3 force;
  float linear_damping = 0;
  Vec3 torque;
  float angular_damping = 0;
};

struct alignas(16) Surface {
  float friction = 0;
  float restitution = 0;
  float rolling_friction = 0;
  /// The first step with this shape; older contacts are ignored. For a height field that has been edited since, it is
  /// the complement of the first step with the new heights; older contacts then give only their forces.
  std::uint32_t reshaped_at = 0;
};

/// Optional surface data, which takes memory only in a world where some body has it.
struct SurfaceOverride {
  Vec3 velocity;      ///< of the conveyor belt, in the shape's frame
  Material material;  ///< all but the coefficients that `Surface` holds, which are left at their defaults here

  friend constexpr bool operator==(const SurfaceOverride&, const SurfaceOverride&) = default;
};

/// What recent steps have shown of how finely a body must be stepped. See dynamics/refinement/demands.hpp.
struct Demand {
  float sag = 0;            ///< as a share of its thickness, over the square of the substep
  float turn = 0;           ///< rad/s, while it touched something
  float peak = 0;           ///< the greatest sag that its contacts have shown in this step; the next step forgets it
  std::int8_t rocking = 0;  ///< positive while it rocks on a curved surface; other marks are negative
  bool is_in_large_island = false;

  friend bool operator==(const Demand&, const Demand&) = default;
};

/// Flags for a body's optional features. A batch in which no body has a trait skips its work and its memory.
struct Traits {
  enum Flag : std::uint32_t {  // NOLINT(performance-enum-size): the upper half is room to grow
    Kinematic = 1U << 0U,
    Static = 1U << 1U,
    Ball = 1U << 2U,  ///< a dynamic sphere with its mass centred, the same inertia every way, and nothing special
    Anisotropic = 1U << 3U,  ///< its principal moments differ
    OffCentre = 1U << 4U,    ///< its centre of mass is not its origin
    Loaded = 1U << 5U,       ///< it has a force, a torque or a gravity scale
    Damped = 1U << 6U,
    Bouncy = 1U << 7U,
    Rolling = 1U << 8U,  ///< it has rolling friction
    Placed = 1U << 9U,   ///< its parts have frames of their own
    Compound = 1U << 10U,
    Sensor = 1U << 11U,
    Bullet = 1U << 12U,
    Overridden = 1U << 13U,  ///< it has a material id, a belt or materials in its shape, or is hooked
    Mesh = 1U << 14U,
    Particle = 1U << 15U,
    Elastic = 1U << 19U,  ///< its own material has a Young's modulus or a surface energy
    Hooked = 1U << 20U,
    ChildFilters = 1U << 21U,  ///< some child of its compound has a filter or is a sensor
    ChildSensors = 1U << 22U,
    Disabled = 1U << 24U,  ///< it is neither awake nor asleep, and is in no tree
    Sleepless = 1U << 25U,
    Wide = 1U << 23U,     ///< it is so large for its periodic box that it may touch two images of another body
    Wall = 1U << 29U,     ///< it holds a force
    Shaking = 1U << 30U,  ///< during a step: its velocities do not show all that its trajectory does
    Fixed = Kinematic | Static,
    Senses = Sensor | ChildSensors,
  };

  std::uint32_t flags = 0;
  std::uint8_t locks = 0;  ///< bits 0 to 2 for linear x, y and z, and 3 to 5 for angular
  PartKind kind = PartKind::Sphere;

  [[nodiscard]] bool has(unsigned any_of) const { return (flags & any_of) != 0; }
  void set(unsigned flag, bool on) { flags = on ? flags | flag : flags & ~flag; }
  [[nodiscard]] bool linear_locked(std::size_t axis) const { return ((locks >> axis) & 1U) != 0; }
  [[nodiscard]] bool angular_locked(std::size_t axis) const { return linear_locked(axis + 3); }
  /// 0 along a locked axis and 1 along a free one.
  [[nodiscard]] Vec3 linear_freedom() const {
    return {linear_locked(0) ? 0.0F : 1.0F, linear_locked(1) ? 0.0F : 1.0F, linear_locked(2) ? 0.0F : 1.0F};
  }
  [[nodiscard]] bool any_linear_lock() const { return locks % 8 != 0; }
  [[nodiscard]] bool any_angular_lock() const { return locks >= 8; }
};

/// The contacts that a body owns, within one of the `ContactStore`'s lists.
struct ContactRange {
  std::uint32_t list = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// What is kept by slot, because no pass over the bodies needs it.
struct BodySlot {
  std::uint64_t user_data = 0;
  std::uint32_t generation = 0;  ///< odd while a body has the slot
  BodyIndex index = none;
  /// In the ring of a sleeping island, or in the list of free slots. For a kinematic body, its place among the targets.
  Slot next = none;
  float mass = 0;
};

}  // namespace scree

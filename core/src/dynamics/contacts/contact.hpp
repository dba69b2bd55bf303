// What the narrow phase hands to the solver, and what one step leaves for the next.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "model/bodies/body_records.hpp"

namespace scree {

/// The separation of an absent point.
constexpr float no_point = 1e18F;

/// How two convex parts touch, as it was when last computed. It is reused until the bodies have moved too far.
struct alignas(64) Manifold {
  struct Point {
    Vec3 position;         ///< on B's core, from B's origin
    float separation = 0;  ///< `no_point` if absent; for parts that are apart, the gap
  };

  // All in the frame of body A.
  Vec3 offset;              ///< B's origin
  float radius = 0;         ///< from B's core to its surface
  Quat rotation;            ///< B's orientation
  Vec3 normal;              ///< from A to B
  std::uint32_t parts = 0;  ///< which two, with that of the lower slot in the high half; with a lone mesh, the other's
  Point first;
};

/// A manifold of several points. In a list it takes the room of two plain ones.
struct WideManifold : Manifold {
  std::array<Point, 3> others{};
  std::array<float, 4> forces{};  ///< N, along the normal, in the last substep; the first is in the `Contact`

  static const WideManifold& of(const Manifold& manifold) { return static_cast<const WideManifold&>(manifold); }
  static WideManifold& of(Manifold& manifold) { return static_cast<WideManifold&>(manifold); }
};

enum class ContactKind : std::uint8_t {
  Balls,  ///< between two balls, whose geometry is cheaper to find again than to keep: there is no manifold
  OnePoint,
  TwoPoints,
  FourPoints,  ///< or three
  Apart,       ///< not touching; kept because it was costly to find that out
};

/// A contact is owned by whichever of its bodies has the lower index. Its forces are those on B, in world axes.
struct Contact {
  enum Flag : std::uint16_t {
    FixedA = 1,
    FixedB = 2,
    Fixed = FixedA | FixedB,
    Bouncy = 4,
    Rolling = 8,
    Locked = 16,    ///< a body has a linear lock
    CarriesA = 32,  ///< both are dynamic, and A is much the larger
    CarriesB = 64,
    Distant = 128,         ///< a fast body is still well short of a fixed one, so the impact can be left to the cast
    Overridden = 256,      ///< it has a `ContactSurface`
    Conveyed = 512,        ///< which has a velocity
    OnBoundary = 1024,     ///< one of its bodies is a ghost, which another rank owns
    Refined = 2048,        ///< its island is left to shorter steps
    JointedBounce = 4096,  ///< it is bouncy, and one of its bodies has a joint
    LeftToCast = 8192,     ///< a fast bullet is still well short of the other body: it only joins their islands
    Elastic = 16384,       ///< it has a Young's modulus or a surface energy
    MovingImage = 32768,   ///< it is across a face of a periodic box whose copies move
  };

  BodyIndex a = 0;  ///< the indices are valid for the current step only
  BodyIndex b = 0;
  Slot partner = 0;  ///< the body that is not the owner
  std::uint32_t manifold = none;
  Vec3 friction;
  float normal_force = 0;  ///< at the first point
  Vec3 torque;             ///< from twisting and rolling friction
  /// The overlap caused by its load, over the square of the substep. It then means the same force at any stiffness.
  /// An `Elastic` contact has what that force would cause in a rigid one, which is negative under a pull.
  float compression = 0;
  ContactKind kind = ContactKind::Apart;
  std::uint8_t mesh_material = 0;  ///< the index among a mesh's materials; for two, see `pack_materials`
  std::uint16_t flags = 0;

  /// Warm-starts from an earlier contact.
  void take_forces(const Contact& earlier) {
    friction = earlier.friction;
    normal_force = earlier.normal_force;
    torque = earlier.torque;
    compression = earlier.compression;
  }

  [[nodiscard]] bool has(unsigned any_of) const { return (flags & any_of) != 0; }
  [[nodiscard]] bool touches() const { return kind != ContactKind::Apart; }
  [[nodiscard]] bool is_wide() const { return kind == ContactKind::TwoPoints || kind == ContactKind::FourPoints; }
  [[nodiscard]] BodyIndex owner() const { return std::min(a, b); }
  /// Against a fixed body, both are the other one.
  [[nodiscard]] std::array<BodyIndex, 2> dynamic_sides() const {
    const BodyIndex both = a ^ b;
    return {a ^ (has(FixedA) ? both : 0), b ^ (has(FixedB) ? both : 0)};
  }
  /// These two are for a contact that has a fixed body.
  [[nodiscard]] BodyIndex dynamic_body() const { return has(FixedA) ? b : a; }
  [[nodiscard]] BodyIndex fixed_body() const { return has(FixedA) ? a : b; }
  /// How many places its manifold takes in a list, if it has one.
  [[nodiscard]] std::uint32_t manifold_places() const { return is_wide() ? 2 : 1; }

  [[nodiscard]] float least_separation(const Manifold& its_manifold) const {
    float least = its_manifold.first.separation;
    for (std::size_t i = 0; is_wide() && i < 3; ++i)
      least = std::min(least, WideManifold::of(its_manifold).others[i].separation);
    return least;
  }

  /// N: at all its points together. The manifold is read only if the contact is wide.
  [[nodiscard]] float total_normal_force(const Manifold* its_manifold) const {
    float total = normal_force;
    for (std::size_t i = 1; is_wide() && i < 4; ++i) total += WideManifold::of(*its_manifold).forces[i];
    return total;
  }

  void copy_manifold(const Manifold* from, Manifold* to) const {
    std::memcpy(static_cast<void*>(to), from, sizeof(Manifold));
    if (is_wide()) std::memcpy(static_cast<void*>(to + 1), from + 1, sizeof(Manifold));
  }
};

/// The mixed coefficients of a contact that cannot take them from its bodies' `Surface`s.
struct alignas(16) ContactSurface {
  Material material;
  alignas(16) Vec3 velocity;  ///< of B's surface over its body, less A's, in world axes
};

/// A contact's impulses on B, in world axes, summed over the step.
struct alignas(16) AccumulatedImpulse {
  std::array<float, 4> normal{};  ///< at each point
  Vec3 friction;                  ///< at `centre`
  float approach_speed = 0;       ///< the fastest at which the surfaces were about to meet
  alignas(16) Vec3 torque;
  alignas(16) Vec3 centre;  ///< from the centre of mass of B, or of A if B is fixed; not for balls
  alignas(16) Vec3 drift;   ///< how far B had moved from A when they acted, which A's arm allows for
};

}  // namespace scree

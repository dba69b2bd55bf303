// The shapes that `World::add_shape` takes. Lengths are in metres.
#pragma once

#include <cstdint>
#include <vector>

#include "scree/math.hpp"

namespace scree {

/// A handle to a shape in one world. Any number of bodies may share it. The default value names nothing.
struct ShapeId {
  std::uint32_t index = 0;
  std::uint32_t generation = 0;

  friend constexpr auto operator<=>(const ShapeId&, const ShapeId&) = default;
};

struct Sphere {
  float radius = 0.5F;
};

struct Box {
  Vec3 half_extents{0.5F, 0.5F, 0.5F};
};

/// Lies along y. The half height excludes the caps.
struct Capsule {
  float radius = 0.5F;
  float half_height = 0.5F;
};

/// Solid where normal · x < offset, for the normal scaled to unit length. Only for static and kinematic bodies.
struct Plane {
  Vec3 normal{0, 1, 0};
  float offset = 0;
};

/// The convex hull of some points, which must span a volume.
struct Hull {
  std::vector<Vec3> points;
};

/// Several shapes fixed together. Children may be compounds, but not planes; where they overlap, mass counts twice.
struct Compound {
  struct Child {
    ShapeId shape;
    Vec3 position;
    Quat orientation;
  };
  std::vector<Child> children;
};

/// What follows from a shape's geometry, in its own frame. A plane has zero volume and infinite extent.
struct ShapeProperties {
  float volume = 0;  ///< m³
  Vec3 centroid;
  InertiaTensor unit_inertia;  ///< m²: about the centroid, for a mass of 1 kg
  float bounding_radius = 0;   ///< of a sphere about the centroid that holds the shape
};

}  // namespace scree

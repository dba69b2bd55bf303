// The shapes that `World::add_shape` takes. Lengths are in metres.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "scree/filter.hpp"
#include "scree/material.hpp"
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

/// Stands along y.
struct Cylinder {
  float radius = 0.5F;
  float half_height = 0.5F;
};

/// Its base is at y = -half_height and its apex at +half_height.
struct Cone {
  float radius = 0.5F;
  float half_height = 0.5F;
};

struct Ellipsoid {
  Vec3 radii{0.5F, 0.5F, 0.5F};
};

/// Any convex solid, given by its support function. Its volume and inertia are found by sampling, to about 1%.
struct CustomConvex {
  /// A point of the solid that lies farthest along a unit direction. It is called from many threads at once for as long
  /// as the shape is in use, and must always give the same answer.
  std::function<Vec3(const Vec3& direction)> farthest_point;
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

/// A `Hull` of the same world at another size, scaled about its origin. Its faces need not be found again.
struct ScaledHull {
  ShapeId hull;
  float scale = 1;
};

/// A surface with no inside: both sides of each triangle collide. Vertices need not be shared or wound consistently,
/// and triangles with no area are ignored. Its mass is that of the solid that it encloses. Where it is open,
/// it weighs as a shell that is a hundredth as thick as the mesh is long.
struct Mesh {
  std::vector<Vec3> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  /// Up to 256. If there are any, they take the place of the body's material.
  std::vector<Material> materials;
  /// For each triangle, its index in `materials`; or empty, for the first everywhere.
  std::vector<std::uint8_t> triangle_materials;
};

/// A grid of heights along y, centred on the origin in x and z. It acts as a mesh with two triangles a cell.
struct HeightField {
  std::uint32_t columns = 0;  ///< samples along x
  std::uint32_t rows = 0;     ///< samples along z
  /// Row by row, from -z to +z. A NaN makes a hole of the triangles that touch it.
  std::vector<float> heights;
  float spacing_x = 1;
  float spacing_z = 1;
  std::vector<Material> materials;
  /// As in a mesh. Cells go row by row, each with the triangle at its low corner first.
  std::vector<std::uint8_t> triangle_materials;
};

/// A rectangle of a height field's samples.
struct HeightPatch {
  std::uint32_t first_column = 0;
  std::uint32_t first_row = 0;
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
  std::vector<float> heights;  ///< row by row, with a NaN for a hole
};

/// Several convex shapes, meshes or compounds, fixed together. Where they overlap, mass counts once.
struct Compound {
  struct Child {
    ShapeId shape;
    Vec3 position;
    Quat orientation;
    /// These two take the place of the body's, and in a nested compound the innermost one counts. A filter whose
    /// group is 0 keeps the body's group.
    std::optional<Material> material;
    std::optional<CollisionFilter> filter;
    /// It collides with nothing and reports its visitors, as a sensor body does. It has no mass, unless all the
    /// children are sensors.
    bool sensor = false;
  };
  std::vector<Child> children;
};

/// What follows from a shape's geometry, in its own frame. Planes and height fields have no volume or inertia, and
/// a plane has infinite extent.
struct ShapeProperties {
  float volume = 0;  ///< m³
  Vec3 centroid;
  InertiaTensor unit_inertia;  ///< m²: about the centroid, for a mass of 1 kg
  float bounding_radius = 0;   ///< of a sphere about the centroid that holds the shape
};

}  // namespace scree

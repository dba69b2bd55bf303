// A shape with all that is derived from it, and what it was made from. Worlds and snapshots share these.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "collision/broadphase/bounds_tree.hpp"
#include "model/shapes/children.hpp"
#include "model/shapes/inertia.hpp"
#include "model/shapes/shape.hpp"

namespace scree {

struct Solid;
using SharedSolid = std::shared_ptr<const Solid>;

struct SolidChild {
  SharedSolid solid;
  Vec3 position;
  Quat orientation;
  ChildProperties properties;
};

struct HullSource {
  std::pmr::vector<Vec3> points;
};
struct ScaledSource {
  SharedSolid hull;  ///< whose source is a `HullSource`
  float scale = 1;
};
/// The shape's one part already holds the triangles or the heights, as they were given.
struct MeshSource {
  struct Moving;
  std::shared_ptr<Moving> moving;  ///< for a mesh: what `moving_shape` has made of it, if anything has asked
};
struct CustomSource {
  ShapeId added_as;
};
struct CompoundSource {
  std::pmr::vector<SolidChild> children;
  std::uint32_t depth = 1;
};

/// Enough to make the same shape again, to the bit. It is empty for the shapes that a world makes for itself.
using ShapeSource = std::variant<std::monostate, Sphere, Box, Capsule, Cylinder, Cone, Ellipsoid, Plane, HullSource,
                                 MeshSource, CustomSource, CompoundSource, ScaledSource>;

struct Solid {
  Shape shape;
  PrincipalInertia unit_inertia;
  std::shared_ptr<const BoundsTree> part_tree;  ///< only for a compound of several parts, or of a mesh
  ShapeSource source;
  std::shared_ptr<const ChildTable> children;  ///< only for a compound that needs one
};

SharedSolid make_solid(Shape shape, ShapeSource source, Memory* memory,
                       std::shared_ptr<const ChildTable> children = nullptr);

// These check a user's definition, and throw Error("field: cause").
template <class Primitive>
SharedSolid solid_of(const Primitive& primitive, Memory* memory) {
  return make_solid(make_shape(primitive, memory), primitive, memory);
}
SharedSolid solid_of(const Hull& hull, Memory* memory);
SharedSolid solid_of(const Mesh& mesh, Memory* memory);
SharedSolid solid_of(const HeightField& field, Memory* memory);
SharedSolid solid_of(const CustomConvex& convex, ShapeId added_as, Memory* memory);
SharedSolid scaled_hull_of(SharedSolid hull, float scale, Memory* memory);
SharedSolid compound_of(std::span<const SolidChild> children, Memory* memory);

/// A mesh with its mass and features, which are found when first needed. Any other solid's own shape.
const Shape& moving_shape(const Solid& solid);
/// What a dynamic body has in place of a mesh or a height field. That of a convex mesh is its hull.
SharedSolid dynamic_form_of(const Solid& mesh, Memory* memory);

}  // namespace scree

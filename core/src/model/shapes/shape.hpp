#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/math/bounds.hpp"
#include "model/shapes/part.hpp"
#include "parallel/buffer.hpp"
#include "scree/shapes.hpp"

namespace scree {

struct MeshFeatures;

/// Geometry as the engine holds it. It never changes once made.
struct Shape {
  explicit Shape(Memory* memory) : parts(memory), geometries(memory), part_solids(memory) {}
  Shape(const Part& part, Memory* memory) : parts(1, part, memory), geometries(memory), part_solids(memory) {}

  std::pmr::vector<Part> parts;
  std::pmr::vector<std::shared_ptr<const void>> geometries;  ///< keeps alive what the parts point to
  std::pmr::vector<ShapeProperties> part_solids;             ///< for a compound: of each part, in its own frame
  ShapeProperties properties;
  /// The shape lies within `core` inflated by `rounding`. Only a lone sphere or capsule has any rounding.
  Bounds core;
  float rounding = 0;
};

struct ChildShape {
  const Shape* shape = nullptr;
  Vec3 position;
  Quat orientation;
};

// Each throws Error("field: cause") for bad input. What the shape keeps comes from `memory`.
Shape make_shape(const Sphere& sphere, Memory* memory = std::pmr::get_default_resource());
Shape make_shape(const Box& box, Memory* memory = std::pmr::get_default_resource());
Shape make_shape(const Capsule& capsule, Memory* memory = std::pmr::get_default_resource());
Shape make_shape(const Cylinder& cylinder, Memory* memory = std::pmr::get_default_resource());
Shape make_shape(const Cone& cone, Memory* memory = std::pmr::get_default_resource());
Shape make_shape(const Ellipsoid& ellipsoid, Memory* memory = std::pmr::get_default_resource());
Shape make_shape(const CustomConvex& convex, Memory* memory = std::pmr::get_default_resource());
Shape make_shape(const Plane& plane, Memory* memory = std::pmr::get_default_resource());
Shape make_shape(const Mesh& mesh, Memory* memory = std::pmr::get_default_resource(),
                 std::shared_ptr<const MeshFeatures> features = nullptr);
/// The same surface with a mass and features, as a dynamic body or a compound needs it.
Shape make_moving_mesh(const MeshGeometry& mesh, Memory* memory = std::pmr::get_default_resource());
Shape make_shape(const HeightField& field, Memory* memory = std::pmr::get_default_resource());
Shape make_shape(const Hull& hull, Memory* memory = std::pmr::get_default_resource());
Shape make_scaled_hull(const Shape& hull, float factor, Memory* memory = std::pmr::get_default_resource());
Shape make_compound(std::span<const ChildShape> children, Memory* memory = std::pmr::get_default_resource());

}  // namespace scree

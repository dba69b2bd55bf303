#pragma once

#include <memory>
#include <span>
#include <vector>

#include "math/bounds.hpp"
#include "scree/shapes.hpp"
#include "shapes/part.hpp"

namespace scree {

/// Geometry as the engine holds it. It never changes once made.
struct Shape {
  std::vector<Part> parts;
  std::vector<std::shared_ptr<const void>> geometries;  ///< keeps alive what the parts point to
  ShapeProperties properties;
  /// The shape lies within `core` swollen by `rounding`. Only a lone sphere or capsule has any rounding.
  Bounds core;
  float rounding = 0;
};

struct ChildShape {
  const Shape* shape = nullptr;
  Vec3 position;
  Quat orientation;
};

// Each throws Error("field: cause") for bad input.
Shape make_shape(const Sphere& sphere);
Shape make_shape(const Box& box);
Shape make_shape(const Capsule& capsule);
Shape make_shape(const Cylinder& cylinder);
Shape make_shape(const Cone& cone);
Shape make_shape(const Ellipsoid& ellipsoid);
Shape make_shape(const CustomConvex& convex);
Shape make_shape(const Plane& plane);
Shape make_shape(const Mesh& mesh);
Shape make_shape(const HeightField& field);
Shape make_shape(const Hull& hull);
Shape make_compound(std::span<const ChildShape> children);

}  // namespace scree

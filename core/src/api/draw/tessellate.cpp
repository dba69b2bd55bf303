// The public functions that describe shapes to a renderer.
#include <string>

#include "api/draw/part_meshes.hpp"
#include "api/world/access.hpp"
#include "model/bodies/body_checks.hpp"
#include "model/shapes/children.hpp"

namespace scree {
namespace {

std::uint32_t checked_segments(int segments) {
  if (segments < 4 || segments > 1024) check::fail("segments", "must be 4 to 1024, got " + std::to_string(segments));
  return static_cast<std::uint32_t>((segments + 3) / 4 * 4);
}

ShapeKind kind_of(const Part& part) {
  constexpr std::array curves{ShapeKind::Cylinder, ShapeKind::Cone, ShapeKind::Ellipsoid, ShapeKind::Custom};
  switch (part.kind) {
    case PartKind::Plane:
      return ShapeKind::Plane;
    case PartKind::Mesh:
      return ShapeKind::Mesh;
    case PartKind::Hull:
      return ShapeKind::Hull;
    case PartKind::Box:
      return ShapeKind::Box;
    case PartKind::Curved:
      return curves[static_cast<std::size_t>(part.curve)];
    case PartKind::Capsule:
      return ShapeKind::Capsule;
    default:
      return ShapeKind::Sphere;
  }
}

}  // namespace

ShapeOutline shape_outline(const World& world, ShapeId shape) {
  const Shape& geometry = check::shape(view_of(world).shapes, shape).shape;
  const Part& part = geometry.parts.front();
  const ShapeKind kind = view_of(world).shapes[shape.index].part_tree == nullptr ? kind_of(part) : ShapeKind::Compound;
  if (kind == ShapeKind::Plane) return {kind, {}, geometry.core.high};
  const bool primitive = kind <= ShapeKind::Capsule;
  if (primitive && part.position == Vec3{} && part.orientation == Quat{})
    return {kind, {}, part.half_extents + Vec3{part.radius, part.radius, part.radius}};
  const auto& [low, high] = geometry.core;
  return {primitive ? ShapeKind::Compound : kind, (low + high) * 0.5F, (high - low) * 0.5F};
}

TriangleMesh tessellate(const World& world, ShapeId shape, const Tessellation& detail) {
  const WorldView view = view_of(world);
  const Shape& geometry = check::shape(view.shapes, shape).shape;
  const std::uint32_t segments = checked_segments(detail.segments);
  const float plane_extent =
      check::positive("plane_extent", detail.plane_extent.value_or(100 * view.settings.length_scale));
  TriangleMesh whole;
  const ChildTable* const children = view.shapes[shape.index].children.get();
  for (std::size_t index = 0; index < geometry.parts.size(); ++index) {
    if (children != nullptr && children->is_immaterial(index)) continue;
    const Part& part = geometry.parts[index];
    const TriangleMesh piece = mesh_of(part, segments, plane_extent);
    const auto first = static_cast<std::uint32_t>(whole.vertices.size());
    for (const Vec3& vertex : piece.vertices)
      whole.vertices.push_back(part.position + rotate(part.orientation, vertex));
    for (const Vec3& normal : piece.normals) whole.normals.push_back(rotate(part.orientation, normal));
    for (const auto& [a, b, c] : piece.triangles) whole.triangles.push_back({first + a, first + b, first + c});
  }
  return whole;
}

TriangleMesh unit_mesh(ShapeKind kind, const Tessellation& detail) {
  if (!has_unit_mesh(kind)) check::fail("kind", "must be a sphere, an ellipsoid, a box, a cylinder or a cone");
  Part part{.half_extents = {1, 1, 1}, .kind = kind == ShapeKind::Box ? PartKind::Box : PartKind::Curved};
  if (kind != ShapeKind::Cylinder) part.curve = kind == ShapeKind::Cone ? Curve::Cone : Curve::Ellipsoid;
  return mesh_of(part, checked_segments(detail.segments), 0);
}

}  // namespace scree

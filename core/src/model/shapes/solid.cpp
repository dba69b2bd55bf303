#include "model/shapes/solid.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "base/math/checks.hpp"
#include "model/shapes/mesh_geometry.hpp"

namespace scree {
namespace {

constexpr std::uint32_t deepest_nesting = 256;

std::shared_ptr<const BoundsTree> tree_over(std::span<const Part> parts, Memory* memory) {
  const auto tree = std::allocate_shared<BoundsTree>(std::pmr::polymorphic_allocator<>(memory), memory);
  tree->reserve(parts.size(), static_cast<std::uint32_t>(parts.size()));
  for (std::uint32_t i = 0; i < parts.size(); ++i) tree->insert(i, bounds_in_shape(parts[i]));
  tree->freeze();
  return tree;
}

}  // namespace

/// Worlds on different threads may share a solid, through a snapshot.
struct MeshSource::Moving {
  std::mutex mutex;
  std::optional<Shape> shape;
};

SharedSolid make_solid(Shape shape, ShapeSource source, Memory* memory, std::shared_ptr<const ChildTable> children) {
  const PrincipalInertia unit_inertia = principal_inertia(shape.properties.unit_inertia);
  const bool holds_mesh = !shape.part_solids.empty() && shape.parts[0].kind == PartKind::Mesh;
  std::shared_ptr<const BoundsTree> tree =
      shape.parts.size() > 1 || holds_mesh ? tree_over(shape.parts, memory) : nullptr;
  return std::allocate_shared<Solid>(
      std::pmr::polymorphic_allocator<>(memory),
      Solid{std::move(shape), unit_inertia, std::move(tree), std::move(source), std::move(children)});
}

SharedSolid solid_of(const Hull& hull, Memory* memory) {
  return make_solid(make_shape(hull, memory), HullSource{{hull.points.begin(), hull.points.end(), memory}}, memory);
}

SharedSolid solid_of(const Mesh& mesh, Memory* memory) {
  const MeshSource source{std::allocate_shared<MeshSource::Moving>(std::pmr::polymorphic_allocator<>(memory))};
  return make_solid(make_shape(mesh, memory), source, memory);
}

const Shape& moving_shape(const Solid& solid) {
  const auto* const source = std::get_if<MeshSource>(&solid.source);
  if (source == nullptr || source->moving == nullptr) return solid.shape;
  const std::scoped_lock lock(source->moving->mutex);
  std::optional<Shape>& shape = source->moving->shape;
  if (!shape) shape = make_moving_mesh(*solid.shape.parts[0].mesh, solid.shape.parts.get_allocator().resource());
  return *shape;
}

SharedSolid dynamic_form_of(const Solid& mesh, Memory* memory) {
  const MeshGeometry& given = *mesh.shape.parts[0].mesh;
  Shape shape(memory);
  if (given.grid) {
    shape = make_moving_mesh(given, memory);
  } else {
    shape = moving_shape(mesh);
  }
  if (shape.parts[0].mesh->features->is_convex && given.materials.empty()) {
    // Many shallow hollows can add up to a deep one, and a wafer may be too flat to have a hull.
    try {
      Shape hull = make_shape(given.used_vertices(), memory);
      if (std::abs(hull.properties.volume / shape.properties.volume - 1) < 1e-3F) shape = std::move(hull);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::BadValue) throw;
    }
  }
  return make_solid(std::move(shape), {}, memory);
}

SharedSolid solid_of(const HeightField& field, Memory* memory) {
  return make_solid(make_shape(field, memory), MeshSource{}, memory);
}

SharedSolid solid_of(const CustomConvex& convex, ShapeId added_as, Memory* memory) {
  return make_solid(make_shape(convex, memory), CustomSource{added_as}, memory);
}

SharedSolid scaled_hull_of(SharedSolid hull, float scale, Memory* memory) {
  if (!std::holds_alternative<HullSource>(hull->source))
    check::fail("hull", "must be a shape that was added as a Hull", ErrorCode::Unsuitable);
  Shape shape = make_scaled_hull(hull->shape, scale, memory);
  return make_solid(std::move(shape), ScaledSource{std::move(hull), scale}, memory);
}

SharedSolid compound_of(std::span<const SolidChild> children, Memory* memory) {
  std::vector<ChildShape> placed;
  std::uint32_t depth = 1;
  for (const SolidChild& child : children) {
    placed.push_back({&moving_shape(*child.solid), child.position, child.orientation});
    if (const auto* inner = std::get_if<CompoundSource>(&child.solid->source))
      depth = std::max(depth, inner->depth + 1);
  }
  if (depth > deepest_nesting)
    check::fail("children", "compounds may nest at most " + std::to_string(deepest_nesting) + " deep",
                ErrorCode::LimitPassed);
  Shape shape = make_compound(placed, memory);
  std::shared_ptr<const ChildTable> table = make_child_table(children, memory);
  if (table != nullptr && table->has_sensors && table->has_solids) leave_sensors_out_of_mass(shape, children, memory);
  return make_solid(std::move(shape), CompoundSource{{children.begin(), children.end(), memory}, depth}, memory,
                    std::move(table));
}

}  // namespace scree

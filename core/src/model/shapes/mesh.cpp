#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/math/checks.hpp"
#include "model/schema/checks.hpp"
#include "model/shapes/extent.hpp"
#include "model/shapes/mesh_geometry.hpp"
#include "model/shapes/shape.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

std::string item_of(const char* list, std::size_t index) {
  return std::string(list) + "[" + std::to_string(index) + "]";
}

/// Builds the tree of a mesh that has been checked, and returns the box around it.
Bounds index_triangles(MeshGeometry& geometry) {
  const std::uint32_t count = geometry.triangle_count();
  geometry.tree.reserve(count, count);
  Extent whole;
  for (std::uint32_t triangle = 0; triangle < count; ++triangle) {
    const std::array<Position, 3> corners = geometry.corners(triangle);
    if (!has_area(corners)) continue;
    Extent extent;
    for (const Position& corner : corners) extent.include(corner);
    geometry.tree.insert(triangle, {vector_cast<float>(extent.low), vector_cast<float>(extent.high)});
    whole.include(extent.low);
    whole.include(extent.high);
  }
  if (geometry.tree.empty()) check::fail("triangles", "must make at least one triangle with an area");
  geometry.tree.freeze();
  return whole.rounded_outwards();
}

}  // namespace

void check_mesh_size(const char* field, std::uint64_t count, const char* things) {
  if (count <= max_mesh_size) return;
  check::fail(field,
              "must make at most " + std::to_string(max_mesh_size) + " " + things + ", got " + std::to_string(count),
              ErrorCode::LimitPassed);
}

void check_mesh_materials(std::span<const Material> materials, std::span<const std::uint8_t> indices,
                          std::size_t triangles) {
  constexpr std::size_t most_materials = 256;
  if (materials.size() > most_materials)
    check::fail("materials", "must be at most 256, got " + std::to_string(materials.size()), ErrorCode::LimitPassed);
  check_each("materials", materials.size(), [&](std::size_t i) { schema::checked(materials[i]); });
  if (!indices.empty() && indices.size() != triangles) {
    check::fail("triangle_materials",
                "has " + std::to_string(indices.size()) + " elements for " + std::to_string(triangles) + " triangles");
  }
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] < materials.size()) continue;
    check::fail(item_of("triangle_materials", i),
                "names material " + std::to_string(indices[i]) + ", but there are " + std::to_string(materials.size()));
  }
}

Shape shape_of_triangles(const std::shared_ptr<const MeshGeometry>& geometry, const Bounds& bounds, Memory* memory) {
  const Position half =
      Extent{vector_cast<double>(bounds.low), vector_cast<double>(bounds.high)}.half_extents_about({});
  Shape shape(memory);
  shape.geometries = {geometry};
  shape.core = bounds;
  shape.properties.bounding_radius = round_up(length(half));
  shape.parts = {{.half_extents = round_up(half),
                  .bounding_radius = shape.properties.bounding_radius,
                  .mesh = geometry.get(),
                  .kind = PartKind::Mesh}};
  return shape;
}

Shape make_shape(const Mesh& mesh, Memory* memory, std::shared_ptr<const MeshFeatures> features) {
  check_mesh_size("vertices", mesh.vertices.size(), "vertices");
  check_mesh_size("triangles", mesh.triangles.size(), "triangles");
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    const Vec3 size = abs(mesh.vertices[i]);
    if (!(size.x + size.y + size.z <= check::largest)) check::finite(item_of("vertices", i), mesh.vertices[i]);
  }
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const std::uint32_t highest = std::ranges::max(mesh.triangles[i]);
    if (highest < mesh.vertices.size()) continue;
    check::fail(item_of("triangles", i),
                "names vertex " + std::to_string(highest) + ", but there are " + std::to_string(mesh.vertices.size()));
  }
  check_mesh_materials(mesh.materials, mesh.triangle_materials, mesh.triangles.size());
  const auto geometry = std::allocate_shared<MeshGeometry>(std::pmr::polymorphic_allocator<>(memory), memory);
  geometry->vertices.reserve(mesh.vertices.size() + 1);
  geometry->vertices.assign(mesh.vertices.begin(), mesh.vertices.end());
  geometry->vertices.emplace_back();
  geometry->triangles.assign(mesh.triangles.begin(), mesh.triangles.end());
  geometry->materials.assign(mesh.materials.begin(), mesh.materials.end());
  geometry->triangle_materials.assign(mesh.triangle_materials.begin(), mesh.triangle_materials.end());
  geometry->features = std::move(features);
  return shape_of_triangles(geometry, index_triangles(*geometry), memory);
}

Mesh MeshGeometry::as_mesh() const {
  Mesh mesh{.materials = {materials.begin(), materials.end()}};
  if (!grid) {
    mesh.vertices.assign(vertices.begin(), vertices.end() - 1);
    mesh.triangles.assign(triangles.begin(), triangles.end());
    mesh.triangle_materials.assign(triangle_materials.begin(), triangle_materials.end());
    return mesh;
  }
  const std::vector<float> heights = grid->heights(grid->all_samples());
  const std::uint32_t columns = grid->cells_x() + 1;
  const auto add_triangle = [&](std::array<std::uint32_t, 3> ends) {
    const bool in_hole = std::ranges::any_of(ends, [&](std::uint32_t i) { return std::isnan(heights[i]); });
    mesh.triangles.push_back(in_hole ? std::array<std::uint32_t, 3>{} : ends);
  };
  for (std::uint32_t i = 0; i < heights.size(); ++i) {
    const std::uint32_t column = i % columns;
    const std::uint32_t row = i / columns;
    mesh.vertices.push_back({grid->x_of(column), std::isnan(heights[i]) ? 0 : heights[i], grid->z_of(row)});
    if (row == grid->cells_z() || column == grid->cells_x()) continue;
    add_triangle({i, i + columns, i + 1});
    add_triangle({i + 1, i + columns, i + columns + 1});
  }
  mesh.triangle_materials = grid->triangle_materials();
  return mesh;
}

Hull MeshGeometry::used_vertices() const {
  const Mesh mesh = as_mesh();
  std::vector<bool> used(mesh.vertices.size());
  Hull hull;
  for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    if (!has_area(corners(triangle))) continue;
    for (const std::uint32_t vertex : mesh.triangles[triangle]) {
      if (!used[vertex]) hull.points.push_back(mesh.vertices[vertex]);
      used[vertex] = true;
    }
  }
  return hull;
}

}  // namespace scree

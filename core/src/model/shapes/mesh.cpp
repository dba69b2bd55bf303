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

void check_mesh_size(const char* field, std::uint64_t count, const char* things) {
  if (count <= max_mesh_size) return;
  check::fail(field,
              "must make at most " + std::to_string(max_mesh_size) + " " + things + ", got " + std::to_string(count),
              ErrorCode::LimitPassed);
}

void check_materials(std::span<const Material> materials, std::span<const std::uint8_t> indices,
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

bool has_area(const std::array<Position, 3>& corners) {
  return cross(corners[1] - corners[0], corners[2] - corners[0]) != Position{};
}

/// Makes a geometry that has the surface's materials, and room for its vertices.
template <class Surface>
std::shared_ptr<MeshGeometry> begin_geometry(const Surface& surface, std::size_t vertices, Memory* memory) {
  auto geometry = std::allocate_shared<MeshGeometry>(std::pmr::polymorphic_allocator<>(memory), memory);
  geometry->vertices.reserve(vertices + 1);
  geometry->materials.assign(surface.materials.begin(), surface.materials.end());
  geometry->triangle_materials.assign(surface.triangle_materials.begin(), surface.triangle_materials.end());
  return geometry;
}

/// Builds the tree of a mesh that has been checked. An error names `field` if no triangle has an area.
Shape index_triangles(const std::shared_ptr<MeshGeometry>& geometry, const char* field, Memory* memory) {
  geometry->vertices.emplace_back();
  const auto count = static_cast<std::uint32_t>(geometry->triangles.size());
  geometry->tree.reserve(count, count);
  Extent whole;
  for (std::uint32_t triangle = 0; triangle < count; ++triangle) {
    const std::array<Position, 3> corners = geometry->corners(triangle);
    if (!has_area(corners)) continue;
    Extent extent;
    for (const Position& corner : corners) extent.include(corner);
    geometry->tree.insert(triangle, {vector_cast<float>(extent.low), vector_cast<float>(extent.high)});
    whole.include(extent.low);
    whole.include(extent.high);
  }
  if (geometry->tree.empty()) check::fail(field, "must make at least one triangle with an area");
  geometry->tree.freeze();

  Shape shape(memory);
  shape.geometries = {geometry};
  shape.core = whole.rounded_outwards();
  shape.properties.bounding_radius = round_up(length(whole.half_extents_about({})));
  shape.parts = {{.half_extents = round_up(whole.half_extents_about({})),
                  .bounding_radius = shape.properties.bounding_radius,
                  .mesh = geometry.get(),
                  .kind = PartKind::Mesh}};
  return shape;
}

void check_grid(const HeightField& field) {
  for (const auto& [name, count] : {std::pair("columns", field.columns), std::pair("rows", field.rows)}) {
    if (count < 2) check::fail(name, "must be at least 2, got " + std::to_string(count));
  }
  const std::uint64_t samples = std::uint64_t{field.columns} * field.rows;
  check_mesh_size("columns", samples, "vertices");
  const std::uint64_t triangles = std::uint64_t{2} * (field.columns - 1) * (field.rows - 1);
  check_mesh_size("columns", triangles, "triangles");
  if (field.heights.size() != samples) {
    check::fail("heights", "has " + std::to_string(field.heights.size()) + " elements for " +
                               std::to_string(field.columns) + " x " + std::to_string(field.rows) + " samples");
  }
  check::finite("spacing_x", check::positive("spacing_x", field.spacing_x) * static_cast<float>(field.columns));
  check::finite("spacing_z", check::positive("spacing_z", field.spacing_z) * static_cast<float>(field.rows));
  for (std::size_t i = 0; i < samples; ++i) {
    if (std::abs(field.heights[i]) > check::largest) check::finite(item_of("heights", i), field.heights[i]);
  }
  check_materials(field.materials, field.triangle_materials, triangles);
}

}  // namespace

Shape make_shape(const Mesh& mesh, Memory* memory) {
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
  check_materials(mesh.materials, mesh.triangle_materials, mesh.triangles.size());
  const std::shared_ptr<MeshGeometry> geometry = begin_geometry(mesh, mesh.vertices.size(), memory);
  geometry->vertices.assign(mesh.vertices.begin(), mesh.vertices.end());
  geometry->triangles.assign(mesh.triangles.begin(), mesh.triangles.end());
  return index_triangles(geometry, "triangles", memory);
}

Shape make_shape(const HeightField& field, Memory* memory) {
  check_grid(field);
  const std::shared_ptr<MeshGeometry> geometry = begin_geometry(field, field.heights.size(), memory);
  MeshGeometry& mesh = *geometry;
  mesh.triangles.reserve(2 * field.heights.size());
  const auto place = [](std::uint32_t i, std::uint32_t count, float spacing) {
    return static_cast<float>((i - (count - 1) / 2.0) * spacing);
  };
  // A triangle in a hole keeps its index, but collapses to a point.
  const auto add_triangle = [&](std::array<std::uint32_t, 3> corners) {
    const bool in_hole = std::ranges::any_of(corners, [&](std::uint32_t i) { return std::isnan(field.heights[i]); });
    mesh.triangles.push_back(in_hole ? std::array<std::uint32_t, 3>{} : corners);
  };
  for (std::uint32_t row = 0; row < field.rows; ++row) {
    for (std::uint32_t column = 0; column < field.columns; ++column) {
      const std::uint32_t i = row * field.columns + column;
      const float height = std::isnan(field.heights[i]) ? 0 : field.heights[i];
      mesh.vertices.push_back(
          {place(column, field.columns, field.spacing_x), height, place(row, field.rows, field.spacing_z)});
      if (row + 1 == field.rows || column + 1 == field.columns) continue;
      add_triangle({i, i + field.columns, i + 1});
      add_triangle({i + 1, i + field.columns, i + field.columns + 1});
    }
  }
  return index_triangles(geometry, "heights", memory);
}

Hull MeshGeometry::used_vertices() const {
  std::vector<bool> used(vertices.size());
  Hull hull;
  for (std::uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
    if (!has_area(corners(triangle))) continue;
    for (const std::uint32_t vertex : triangles[triangle]) {
      if (!used[vertex]) hull.points.push_back(vertices[vertex]);
      used[vertex] = true;
    }
  }
  return hull;
}

}  // namespace scree

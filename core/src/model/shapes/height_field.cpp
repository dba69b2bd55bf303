#include "model/shapes/height_field.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/math/checks.hpp"
#include "model/shapes/mesh_geometry.hpp"

namespace scree {
namespace {

void check_heights(std::span<const float> heights, std::uint32_t columns, std::uint32_t rows) {
  if (heights.size() != std::uint64_t{columns} * rows) {
    check::fail("heights", "has " + std::to_string(heights.size()) + " elements for " + std::to_string(columns) +
                               " x " + std::to_string(rows) + " samples");
  }
  for (std::size_t i = 0; i < heights.size(); ++i) {
    if (std::abs(heights[i]) > check::largest) check::finite("heights[" + std::to_string(i) + "]", heights[i]);
  }
}

void check_grid(const HeightField& field) {
  for (const auto& [name, count] : {std::pair("columns", field.columns), std::pair("rows", field.rows)}) {
    if (count < 2) check::fail(name, "must be at least 2, got " + std::to_string(count));
  }
  check_mesh_size("columns", std::uint64_t{field.columns} * field.rows, "vertices");
  const std::uint64_t triangles = std::uint64_t{2} * (field.columns - 1) * (field.rows - 1);
  check_mesh_size("columns", triangles, "triangles");
  check_heights(field.heights, field.columns, field.rows);
  check::finite("spacing_x", check::positive("spacing_x", field.spacing_x) * static_cast<float>(field.columns));
  check::finite("spacing_z", check::positive("spacing_z", field.spacing_z) * static_cast<float>(field.rows));
  check_mesh_materials(field.materials, field.triangle_materials, triangles);
}

/// Checks that `count` samples from `first` on are among the `cells` + 1 that a field has along an axis.
void check_within_field(const char* first_name, std::uint32_t first, const char* count_name, std::uint32_t count,
                        std::uint32_t cells) {
  if (first > cells)
    check::fail(first_name, "must be at most " + std::to_string(cells) + ", got " + std::to_string(first));
  if (const std::uint32_t room = cells + 1 - first; count > room) {
    check::fail(count_name,
                "must be at most " + std::to_string(room) + " to stay within the field, got " + std::to_string(count));
  }
}

void check_within_field(const HeightGrid& grid, const HeightPatch& patch) {
  check_within_field("first_column", patch.first_column, "columns", patch.columns, grid.cells_x());
  check_within_field("first_row", patch.first_row, "rows", patch.rows, grid.cells_z());
}

const HeightGrid& grid_of(const Solid& solid) {
  if (std::holds_alternative<MeshSource>(solid.source)) {
    if (const std::optional<HeightGrid>& grid = solid.shape.parts[0].mesh->grid) return *grid;
  }
  check::fail("shape", "must be a height field", ErrorCode::Unsuitable);
}

Shape shape_of_grid(HeightGrid grid, std::span<const Material> materials, Memory* memory) {
  const auto geometry = std::allocate_shared<MeshGeometry>(std::pmr::polymorphic_allocator<>(memory), memory);
  geometry->materials.assign(materials.begin(), materials.end());
  const Bounds bounds = geometry->grid.emplace(std::move(grid)).bounds();
  return shape_of_triangles(geometry, bounds, memory);
}

Shape checked_field(const HeightField& field, Memory* memory) {
  check_grid(field);
  return shape_of_grid(HeightGrid(field, memory), field.materials, memory);
}

}  // namespace

Shape make_shape(const HeightField& field, Memory* memory) {
  Shape shape = checked_field(field, memory);
  const MeshGeometry& mesh = *shape.parts[0].mesh;
  for (std::uint32_t triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    if (has_area(mesh.corners(triangle))) return shape;
  }
  check::fail("heights", "must make at least one triangle with an area");
}

SharedSolid solid_of_saved(const HeightField& field, Memory* memory) {
  return make_solid(checked_field(field, memory), MeshSource{}, memory);
}

HeightField definition_of_field(const Solid& field) {
  const HeightGrid& grid = grid_of(field);
  const auto& materials = field.shape.parts[0].mesh->materials;
  return {.columns = grid.cells_x() + 1,
          .rows = grid.cells_z() + 1,
          .heights = grid.heights(grid.all_samples()),
          .spacing_x = grid.spacing_x(),
          .spacing_z = grid.spacing_z(),
          .materials = {materials.begin(), materials.end()},
          .triangle_materials = grid.triangle_materials()};
}

HeightPatch read_heights(const Solid& field, HeightPatch rectangle) {
  const HeightGrid& grid = grid_of(field);
  auto& [x, z, columns, rows, heights] = rectangle;
  check_within_field(grid, {x, z});
  columns = std::min(columns, grid.cells_x() + 1 - x);
  rows = std::min(rows, grid.cells_z() + 1 - z);
  if (columns != 0 && rows != 0) heights = grid.heights({x, z, x + columns - 1, z + rows - 1});
  return rectangle;
}

std::optional<EditedField> with_heights(const Solid& field, const HeightPatch& patch, Memory* memory) {
  const HeightGrid& old = grid_of(field);
  check_within_field(old, patch);
  check_heights(patch.heights, patch.columns, patch.rows);
  const std::optional<SampleRange> changed = old.changes(patch);
  if (!changed) return std::nullopt;
  HeightGrid grid(old, patch, *changed, memory);
  Bounds box = joined(old.bounds_around(*changed), grid.bounds_around(*changed));
  if (box.low.y > box.high.y) box.low.y = box.high.y = 0;
  Shape shape = shape_of_grid(std::move(grid), field.shape.parts[0].mesh->materials, memory);
  return EditedField{make_solid(std::move(shape), MeshSource{}, memory), box};
}

}  // namespace scree

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "collision/broadphase/bounds_tree.hpp"
#include "model/shapes/height_grid.hpp"
#include "model/shapes/shape.hpp"

namespace scree {

/// The most triangles, and the most vertices.
constexpr std::size_t max_mesh_size = 100'000'000;

/// The triangles of a mesh or a height field, which keep the user's numbers. No adjacency is stored, since real files
/// often do not share their vertices. Read them through the functions here and in collision/geometry/mesh_tree.hpp.
struct MeshGeometry {
  explicit MeshGeometry(Memory* memory)
      : vertices(memory), triangles(memory), materials(memory), triangle_materials(memory), tree(memory) {}

  // As in `Mesh`, with one more vertex at the end because lanes load four floats from each.
  std::pmr::vector<Vec3> vertices;
  std::pmr::vector<std::array<std::uint32_t, 3>> triangles;
  std::pmr::vector<Material> materials;
  std::pmr::vector<std::uint8_t> triangle_materials;
  BoundsTree tree;  ///< of the triangles that have an area
  /// A height field has this, and of the above only `materials`.
  std::optional<HeightGrid> grid;

  [[nodiscard]] std::uint32_t triangle_count() const {
    return grid ? 2 * grid->cells_x() * grid->cells_z() : static_cast<std::uint32_t>(triangles.size());
  }

  [[nodiscard]] std::array<Position, 3> corners(std::uint32_t triangle) const {
    if (grid) {
      const auto [a, b, c] = grid->corners(triangle);
      return {vector_cast<double>(a), vector_cast<double>(b), vector_cast<double>(c)};
    }
    const auto corner = [&](std::size_t i) { return vector_cast<double>(vertices[triangles[triangle][i]]); };
    return {corner(0), corner(1), corner(2)};
  }

  [[nodiscard]] std::uint8_t material_index(std::uint32_t triangle) const {
    if (grid) return grid->material_index(triangle);
    return triangle_materials.empty() ? 0 : triangle_materials[triangle];
  }
  /// The corners of the triangles in the tree.
  [[nodiscard]] Hull used_vertices() const;
  /// A copy of the surface. The triangles in a height field's holes have no area.
  [[nodiscard]] Mesh as_mesh() const;
};

inline bool has_area(const std::array<Position, 3>& corners) {
  return cross(corners[1] - corners[0], corners[2] - corners[0]) != Position{};
}

// What meshes and height fields are both made with.
void check_mesh_size(const char* field, std::uint64_t count, const char* things);
void check_mesh_materials(std::span<const Material> materials, std::span<const std::uint8_t> indices,
                          std::size_t triangles);
Shape shape_of_triangles(const std::shared_ptr<const MeshGeometry>& geometry, const Bounds& bounds, Memory* memory);

}  // namespace scree

#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "collision/broadphase/bounds_tree.hpp"
#include "scree/shapes.hpp"

namespace scree {

/// The most triangles, and the most vertices.
constexpr std::size_t max_mesh_size = 100'000'000;

/// Triangles keep the user's indices. No adjacency is stored, since real files often do not share their vertices.
struct MeshGeometry {
  explicit MeshGeometry(Memory* memory)
      : vertices(memory), triangles(memory), materials(memory), triangle_materials(memory), tree(memory) {}

  // As in `Mesh`, with one more vertex at the end because lanes load four floats from each.
  std::pmr::vector<Vec3> vertices;
  std::pmr::vector<std::array<std::uint32_t, 3>> triangles;
  std::pmr::vector<Material> materials;
  std::pmr::vector<std::uint8_t> triangle_materials;
  BoundsTree tree;  ///< of the triangles that have an area

  [[nodiscard]] std::array<Position, 3> corners(std::uint32_t triangle) const {
    const auto corner = [&](std::size_t i) { return vector_cast<double>(vertices[triangles[triangle][i]]); };
    return {corner(0), corner(1), corner(2)};
  }

  [[nodiscard]] std::uint8_t material_index(std::uint32_t triangle) const {
    return triangle_materials.empty() ? 0 : triangle_materials[triangle];
  }
  /// The corners of the triangles in the tree.
  [[nodiscard]] Hull used_vertices() const;
};

}  // namespace scree

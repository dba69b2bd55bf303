#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/math/algebra.hpp"
#include "collision/broadphase/bounds_tree.hpp"
#include "model/shapes/height_grid.hpp"
#include "model/shapes/mesh_features.hpp"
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
  /// Only the copy that dynamic bodies and compounds have, from `make_moving_mesh`, has these.
  std::shared_ptr<const MeshFeatures> features;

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

/// The normal is a unit vector, as the triangle is wound.
inline double distance_to_triangle(const std::array<Position, 3>& corners, const Position& normal,
                                   const Position& point) {
  bool is_within = true;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < 3; ++i) {
    const Position side = corners[(i + 1) % 3] - corners[i];
    const Position offset = point - corners[i];
    is_within = is_within && dot(cross(side, normal), offset) <= 0;
    least = std::min(least, length_squared(offset - side * std::clamp(dot(offset, side) / dot(side, side), 0.0, 1.0)));
  }
  return is_within ? std::abs(dot(normal, point - corners[0])) : std::sqrt(least);
}

/// A box and a sphere around a part that may be in a compound, in its own frame. A mesh may be far from its origin.
struct PartBounds {
  Vec3 centre;
  Vec3 half_extents;  ///< of its core
  float radius;

  explicit PartBounds(const Part& part) : half_extents(part.half_extents), radius(part.bounding_radius) {
    if (part.kind != PartKind::Mesh || part.mesh->features == nullptr) return;
    const MeshFeatures& features = *part.mesh->features;
    centre = features.centre;
    half_extents = features.half_extents;
    radius = features.radius;
  }
};

inline Bounds bounds_in_shape(const Part& part) {
  const PartBounds own(part);
  const Vec3 centre = part.position + rotate(part.orientation, own.centre);
  const Vec3 half =
      rotate_extents(basis_of(part.orientation), own.half_extents) + Vec3{part.radius, part.radius, part.radius};
  return {centre - half, centre + half};
}

/// The number of a triangle of a compound's mesh: 16 bits for the part, 8 for the material, and 8 that break ties.
inline std::uint32_t piece_in_compound(std::uint32_t part, const MeshGeometry& mesh, std::uint32_t triangle) {
  return part | std::uint32_t{mesh.material_index(triangle)} << 16U | triangle << 24U;
}
inline std::uint32_t part_of_piece(std::uint32_t piece) { return piece & 0xFFFFU; }
inline std::uint8_t material_of_piece(std::uint32_t piece) { return static_cast<std::uint8_t>(piece >> 16U); }

/// One byte for a material of each of two meshes, the first of which has `count`. If that is too much for a byte, the
/// second has its first material.
inline std::uint8_t pack_materials(std::size_t count, std::size_t of_first, std::size_t of_second) {
  const std::size_t both = of_first + of_second * std::max<std::size_t>(count, 1);
  return static_cast<std::uint8_t>(both < 256 ? both : of_first);
}
inline std::pair<std::uint8_t, std::uint8_t> unpack_materials(std::size_t count, std::uint8_t both) {
  const std::size_t base = std::max<std::size_t>(count, 1);
  return {static_cast<std::uint8_t>(both % base), static_cast<std::uint8_t>(both / base)};
}

// What meshes and height fields are both made with.
void check_mesh_size(const char* field, std::uint64_t count, const char* things);
void check_mesh_materials(std::span<const Material> materials, std::span<const std::uint8_t> indices,
                          std::size_t triangles);
Shape shape_of_triangles(const std::shared_ptr<const MeshGeometry>& geometry, const Bounds& bounds, Memory* memory);

}  // namespace scree

#include "scene/surfaces.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace scree::tools {
namespace {

/// False too for a corner in a hole, whose height is NaN.
bool has_area(const Triangle& triangle) {
  const auto corner = [&](std::size_t i) { return vector_cast<double>(triangle[i]); };
  const Position normal = cross(corner(1) - corner(0), corner(2) - corner(0));
  return dot(normal, normal) > 0;
}

Vec3 sample_of(const HeightField& field, std::uint32_t column, std::uint32_t row) {
  return {static_cast<float>((column - (field.columns - 1) / 2.0) * field.spacing_x),
          field.heights[std::size_t{row} * field.columns + column],
          static_cast<float>((row - (field.rows - 1) / 2.0) * field.spacing_z)};
}

}  // namespace

void for_each_triangle(const SceneShape& surface, const std::function<void(const Triangle&)>& visit) {
  const auto offer = [&](const Triangle& triangle) {
    if (has_area(triangle)) visit(triangle);
  };
  if (const auto* mesh = std::get_if<Mesh>(&surface)) {
    for (const auto& [a, b, c] : mesh->triangles)
      offer({mesh->vertices.at(a), mesh->vertices.at(b), mesh->vertices.at(c)});
    return;
  }
  const auto& field = std::get<HeightField>(surface);
  for (std::uint32_t row = 1; row < field.rows; ++row) {
    for (std::uint32_t column = 1; column < field.columns; ++column) {
      const Vec3 along_x = sample_of(field, column, row - 1);
      const Vec3 along_z = sample_of(field, column - 1, row);
      offer({sample_of(field, column - 1, row - 1), along_z, along_x});
      offer({along_x, along_z, sample_of(field, column, row)});
    }
  }
}

Mesh mesh_of(const SceneShape& surface) {
  if (const auto* given = std::get_if<Mesh>(&surface)) return *given;
  const auto& field = std::get<HeightField>(surface);
  Mesh mesh{.materials = field.materials, .triangle_materials = field.triangle_materials};
  for (std::uint32_t row = 0; row < field.rows; ++row) {
    for (std::uint32_t column = 0; column < field.columns; ++column) {
      mesh.vertices.push_back(sample_of(field, column, row));
      if (row == 0 || column == 0) continue;
      const std::uint32_t last = row * field.columns + column;
      mesh.triangles.push_back({last - field.columns - 1, last - 1, last - field.columns});
      mesh.triangles.push_back({last - field.columns, last - 1, last});
    }
  }
  for (auto& [a, b, c] : mesh.triangles) {
    if (!has_area({mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]})) a = b = c = 0;
  }
  for (Vec3& vertex : mesh.vertices) vertex.y = std::isnan(vertex.y) ? 0 : vertex.y;
  return mesh;
}

Hull hull_of(const SceneShape& surface) {
  std::vector<Vec3> points;
  for_each_triangle(surface,
                    [&](const Triangle& triangle) { points.insert(points.end(), triangle.begin(), triangle.end()); });
  std::sort(points.begin(), points.end(),
            [](const Vec3& a, const Vec3& b) { return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z); });
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return {std::move(points)};
}

}  // namespace scree::tools

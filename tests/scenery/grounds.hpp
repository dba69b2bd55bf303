// Surfaces and solids that several of these tests use.
#pragma once

#include <functional>
#include <string>

#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {

/// Square cells, centred on the origin.
inline HeightField height_field(std::uint32_t columns, std::uint32_t rows, float cell,
                                const std::function<float(float, float)>& height = {}) {
  HeightField field{.columns = columns + 1, .rows = rows + 1, .spacing_x = cell, .spacing_z = cell};
  for (std::uint32_t row = 0; row <= rows; ++row) {
    for (std::uint32_t column = 0; column <= columns; ++column) {
      const auto at = [&](std::uint32_t i, std::uint32_t count) {
        return (static_cast<float>(i) - static_cast<float>(count) / 2) * cell;
      };
      field.heights.push_back(height ? height(at(column, columns), at(row, rows)) : 0);
    }
  }
  return field;
}

/// The same surface as an STL file would give it: no shared vertices, and no care for winding or diagonals.
inline Mesh soup_of(const HeightField& field) {
  tools::Random random(5);
  Mesh mesh;
  const auto add_triangle = [&](std::array<Vec3, 3> corners) {
    if (random.below(2) == 0) std::swap(corners[0], corners[1]);
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(), corners.begin(), corners.end());
    mesh.triangles.push_back({first, first + 1, first + 2});
  };
  for (std::uint32_t row = 0; row + 1 < field.rows; ++row) {
    for (std::uint32_t column = 0; column + 1 < field.columns; ++column) {
      const auto corner = [&](std::uint32_t x, std::uint32_t z) {
        return Vec3{(static_cast<float>(column + x) - static_cast<float>(field.columns - 1) / 2) * field.spacing_x,
                    field.heights[(row + z) * field.columns + column + x],
                    (static_cast<float>(row + z) - static_cast<float>(field.rows - 1) / 2) * field.spacing_z};
      };
      const auto flip = static_cast<std::uint32_t>(random.below(2));
      add_triangle({corner(0, 0), corner(1, 0), corner(flip, 1)});
      add_triangle({corner(0, 1), corner(1, 1), corner(1 - flip, 0)});
    }
  }
  return mesh;
}

/// The six sides of a box, as twelve triangles.
inline Mesh box_mesh(const Vec3& half) {
  Mesh mesh;
  for (int i = 0; i < 8; ++i)
    mesh.vertices.push_back(
        {(i & 4) != 0 ? half.x : -half.x, (i & 2) != 0 ? half.y : -half.y, (i & 1) != 0 ? half.z : -half.z});
  for (const auto& [a, b, c, d] : {std::array<std::uint32_t, 4>{0, 1, 3, 2},
                                   {0, 2, 6, 4},
                                   {0, 4, 5, 1},
                                   {1, 5, 7, 3},
                                   {2, 3, 7, 6},
                                   {4, 6, 7, 5}}) {
    mesh.triangles.insert(mesh.triangles.end(), {{a, b, c}, {a, c, d}});
  }
  return mesh;
}

inline CustomConvex custom_cylinder(float radius, float half_height) {
  return {[=](const Vec3& d) {
    const float level = std::sqrt(d.x * d.x + d.z * d.z);
    return Vec3{level > 0 ? radius * d.x / level : 0, std::copysign(half_height, d.y),
                level > 0 ? radius * d.z / level : 0};
  }};
}

/// Those of `add_specimens`, and the curved kinds, each the way that it lies still.
inline std::vector<Specimen> add_every_specimen(World& world) {
  const std::array<Specimen, specimen_count> plain = add_specimens(world);
  const Quat on_side = normalized(Quat{1, 0, 0, 1});
  std::vector<Specimen> all(plain.begin(), plain.end());
  all.insert(all.end(), {{"cylinder", world.add_shape(Cylinder{0.5F, 0.3F}), 0.3},
                         {"roller", world.add_shape(Cylinder{0.3F, 0.5F}), 0.3, on_side},
                         {"cone", world.add_shape(Cone{0.5F, 0.4F}), 0.4},
                         {"ellipsoid", world.add_shape(Ellipsoid{{0.6F, 0.25F, 0.4F}}), 0.25},
                         {"custom", world.add_shape(custom_cylinder(0.5F, 0.3F)), 0.3},
                         {"custom roller", world.add_shape(custom_cylinder(0.3F, 0.5F)), 0.3, on_side}});
  return all;
}

/// The message of the `Error` that a call throws.
inline std::string refusal(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

/// The half side of the cube about the origin that has this point on it.
inline double outermost(const Position& p) { return std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}); }

}  // namespace scree

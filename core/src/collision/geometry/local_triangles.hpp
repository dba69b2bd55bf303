#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "model/shapes/mesh_geometry.hpp"

namespace scree::geometry {

/// A triangle of a mesh, or a piece of one, measured from a point nearby.
struct LocalTriangle {
  std::array<Vec3, 3> corners;
  std::uint32_t material = 0;  ///< its index among the mesh's
};

/// Measures triangles from `centre`. Floats would not hold a small body's slop across a vast triangle, so one that goes
/// further than `limit` is cut down to pieces that cover what is within `reach`.
void localise_triangles(const MeshGeometry& mesh, std::span<const std::uint32_t> triangles, const Position& centre,
                        double reach, double limit, Buffer<LocalTriangle>& local);

}  // namespace scree::geometry

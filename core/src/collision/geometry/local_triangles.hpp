#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "collision/geometry/manifold_points.hpp"
#include "model/shapes/mesh_geometry.hpp"

namespace scree::geometry {

/// A triangle of a mesh, or a piece of one, measured from a point nearby.
struct LocalTriangle {
  std::array<Vec3, 3> corners;
  std::uint32_t material = 0;  ///< its index among the mesh's; higher bits may tell several shapes apart
};

/// Floats would not hold a small body's slop across a vast triangle. So one that goes further than `limit` from the
/// body is cut down to pieces that cover what is within `reach`.
struct Locality {
  double reach = 0;
  double limit = 0;
};

/// For a part that looks `lookout` beyond its margin.
inline Locality locality_of(const Part& part, const Approach& approach, float lookout) {
  // Within this many slops, rounding stays below the difference that counts as a tie.
  constexpr double most_slops = 65536;
  const double reach = part.bounding_radius + approach.margin + lookout + cast_steps * length(approach.displacement);
  return {reach, std::max(most_slops * approach.slop, 4 * reach)};
}

/// The corners are measured from the body already.
void add_local_triangle(const Triangle& corners, const Locality& locality, std::uint32_t material,
                        Buffer<LocalTriangle>& local);

/// An equilateral triangle around the disc of a plane that is within reach of the origin.
Triangle around_foot(const Vector& normal, const Vector& point, double reach);

/// Adds the faces of a box, a hull or a plane that are within reach of the origin, and look towards it at some time
/// during its displacement.
void add_near_faces(const Convex& solid, const Vector& displacement, const Locality& locality, std::uint32_t material,
                    Buffer<LocalTriangle>& local);

/// Measures triangles from `centre`, as `Locality` says.
void localise_triangles(const MeshGeometry& mesh, std::span<const std::uint32_t> triangles, const Position& centre,
                        double reach, double limit, Buffer<LocalTriangle>& local);

}  // namespace scree::geometry

// Convex polyhedra in double precision: the form a hull has while it is being made.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "scree/math.hpp"

namespace scree {

/// Indices of a face's corners: the lowest first, then anticlockwise as seen from outside.
using Loop = std::vector<std::size_t>;

struct Polyhedron {
  std::vector<Position> vertices;
  std::vector<Loop> faces;
};

/// The outward unit normal. For corners that are not quite in a plane it is the mean, weighted by area.
Position normal_of(const Loop& face, std::span<const Position> vertices);

/// Puts the corners of a convex face in the order of a `Loop`.
void wind_anticlockwise(Loop& loop, std::span<const Position> points, const Position& normal);

/// The hull of distinct points in sorted order, with its faces sorted too. It gives nothing for many points, or if one
/// is so near a face or an edge that `tolerance` might decide whether it is a corner.
std::optional<Polyhedron> wrapped_hull(std::span<const Position> points, double tolerance);

/// The faces of the points' hull in sorted order, or nothing if Qhull gives up. Neighbours within `tolerance` of one
/// plane become one face.
std::optional<std::vector<Loop>> hull_faces(std::span<const Position> points, double tolerance);

/// The convex hull of distinct points in sorted order, which lie around the origin and may each be off by `noise`.
/// Its vertices are among the points and keep their order. Where it would have more than `max_vertices`, the points
/// that stand out least are left out. Throws Error("points: cause") if they span no volume.
Polyhedron convex_hull(std::span<const Position> points, double noise, std::size_t max_vertices);

}  // namespace scree

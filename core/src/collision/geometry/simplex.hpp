// Points of the Minkowski difference B - A, and the nearest point to the origin among up to four of them.
#pragma once

#include <cstddef>

#include "base/math/unwritten.hpp"
#include "collision/geometry/convex.hpp"

namespace scree::geometry {

struct Vertex {
  Vector difference;
  Vector on_b;
};

/// The point of B - A that is lowest along a direction.
inline Vertex lowest_vertex(const Convex& a, const Convex& b, const Vector& direction) {
  const Vector on_b = b.support(-direction);
  return {on_b - a.support(direction), on_b};
}

struct Simplex {
  Unwritten<Vertex, 4> vertices;
  std::size_t size = 0;

  void add(const Vertex& vertex) { vertices[size++] = vertex; }
  /// Finds the point nearest to the origin, and drops the vertices that it does not need. All four stay only if they
  /// hold the origin. `is_growing` says that the others were reduced before the last vertex came.
  Vertex reduce(bool is_growing = false);
};

}  // namespace scree::geometry

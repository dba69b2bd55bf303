// Finds the solids in a heap of triangles, trusting neither its vertex indices nor its winding.
#pragma once

#include <cstdint>
#include <vector>

#include "model/shapes/mesh_geometry.hpp"

namespace scree {

/// The sides of a welded mesh's triangles, grouped by the edge that they lie on.
class MeshEdges {
 public:
  struct Side {
    std::uint32_t low;  ///< the vertices at its ends
    std::uint32_t high;
    std::uint32_t triangle;
    std::uint32_t corner;  ///< at which it starts
  };

  explicit MeshEdges(std::span<const std::array<std::uint32_t, 3>> triangles);

  /// Calls visit(the span of its sides) for each edge.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t first = 0, end = 0; first < sides_.size(); first = end) {
      while (end < sides_.size() && sides_[end].low == sides_[first].low && sides_[end].high == sides_[first].high)
        ++end;
      visit(std::span(sides_).subspan(first, end - first));
    }
  }

 private:
  std::vector<Side> sides_;
};

struct MeshShells {
  /// For each triangle: 1 if it runs anticlockwise seen from outside the solid, -1 if clockwise, and 0 if it is part of
  /// an open shell or is collapsed.
  std::vector<int> senses;
  std::size_t closed = 0;  ///< how many shells are, cavities included
  /// For each triangle, whether it is a wall within a solid, with that on both its sides. It may be empty if none is.
  std::vector<bool> buried;

  [[nodiscard]] bool is_buried(std::uint32_t triangle) const { return !buried.empty() && buried[triangle]; }
};

/// A shell is a set of connected triangles. A closed one that lies wholly within an odd number of others is a cavity.
MeshShells find_shells(const MeshGeometry& mesh, const MeshEdges& edges, double radius);

inline bool is_collapsed(const std::array<std::uint32_t, 3>& triangle) { return triangle[0] == triangle[1]; }

}  // namespace scree

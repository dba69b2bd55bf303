// What a mesh needs, beyond its triangles, to be a moving body or a compound's child.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "parallel/buffer.hpp"
#include "scree/math.hpp"

namespace scree {

struct MeshGeometry;

struct TriangleFeatures {
  Vec3 inward;  ///< from the face to a point well inside the solid; zero on an open shell
  /// Another mesh's edge that is shorter than this cannot sink in noticeably here unless one of its ends does.
  float span = 0;
  /// A bit for each corner, and for the edge that starts there, if it stands out and so can be the first to touch
  /// something. Only one of the triangles that share it has the bit.
  std::uint8_t corners = 0;
  std::uint8_t edges = 0;

  [[nodiscard]] bool has_corner(std::size_t i) const { return (corners >> i & 1U) != 0; }
  [[nodiscard]] bool has_edge(std::size_t i) const { return (edges >> i & 1U) != 0; }
};

struct MeshFeatures {
  explicit MeshFeatures(Memory* memory) : triangles(memory), inward(memory) {}

  std::pmr::vector<TriangleFeatures> triangles;
  std::pmr::vector<Vec3> inward;  ///< by vertex, as for a face
  Vec3 centre;                    ///< of mass
  Vec3 half_extents;              ///< about the centre
  float radius = 0;               ///< about the centre
  bool is_convex = false;         ///< one closed shell with no hollow, and no more corners than a hull can keep
  bool is_closed = false;         ///< it has no open shell
  /// For a fine mesh: the same surface to within the slop, in fewer triangles, with features and the same centre.
  std::shared_ptr<const MeshGeometry> coarse;
  /// Another that is ten times less true, for looking far ahead.
  std::shared_ptr<const MeshGeometry> rough;
};

}  // namespace scree

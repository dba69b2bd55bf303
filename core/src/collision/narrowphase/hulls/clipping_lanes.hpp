// What `clip_faces` does, for eight pairs of triangles or quadrilaterals at once. Most faces of most hulls are those.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "collision/narrowphase/hulls/clipping.hpp"

namespace scree::SCREE_ISA::hulls {

class FaceBatch {
 public:
  static constexpr std::size_t most_corners = 4;

  /// Gives a lane its faces, and the separation along its normal. Returns false if either has too many corners.
  bool add(std::size_t lane, const HullView& a, const HullView& b, const FacePair& faces, float separation);

  /// Gives those lanes of the manifolds their points, the deepest first, for the normals that they have. Returns a bit
  /// for each whose points are not as deep as its separation.
  std::uint32_t clip(const PartPairs& pairs, ManifoldLanes& manifolds) const;

 private:
  /// In its hull's frame. A triangle repeats its first corner.
  struct Polygon {
    std::array<std::array<float, 4>, most_corners> corners;  ///< each with a float to spare, for `gather`
    std::array<float, 4> plane;

    void set(const HullView& hull, std::size_t face);
  };

  struct Entry {
    Polygon a;
    Polygon b;
    std::array<float, 4> facts;  ///< the separation; 1 if the reference face is A's, or -1; the incident's corners
  };

  PerLane<Entry> entries_;
  std::uint32_t lanes_ = 0;
  std::size_t corner_count_ = 3;  ///< the most that any face has
};

}  // namespace scree::SCREE_ISA::hulls

// Points that might go into a manifold, and the choice of four of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "collision/geometry/widest_points.hpp"
#include "collision/narrowphase/hulls/one_pair.hpp"
#include "model/shapes/hull_geometry.hpp"

namespace scree::SCREE_ISA::hulls {

/// x and y are measured across the normal.
struct Candidate {
  float x;
  float y;
  float separation;
};

class Candidates {
 public:
  /// Adds the lanes whose bits are set.
  void add(std::uint32_t lanes, const Lanes& x, const Lanes& y, const Lanes& separation) {
    for_each_lane(lanes, [&](std::size_t lane) { items_[count_++] = {x[lane], y[lane], separation[lane]}; });
  }

  std::span<const Candidate> reduce(const Pair& pair) {
    return geometry::widest_points(std::span(items_).first(count_), pair.slop);
  }

 private:
  /// Two faces overlap in at most two points for each edge of one, and the corners of the other.
  std::array<Candidate, 3 * max_hull_vertices> items_;
  std::size_t count_ = 0;
};

}  // namespace scree::SCREE_ISA::hulls

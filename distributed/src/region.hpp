#pragma once

#include <algorithm>
#include <limits>

#include "scree/math.hpp"

namespace scree::distributed {

/// Aligned with the axes. The default one is empty.
struct Region {
  static constexpr double far = std::numeric_limits<double>::infinity();

  Position low{far, far, far};
  Position high{-far, -far, -far};

  static Region everywhere() { return {{-far, -far, -far}, {far, far, far}}; }
  static Region around(const Position& centre, double radius) { return Region{centre, centre}.widened(radius); }

  [[nodiscard]] Region widened(double by) const { return {low - Position{by, by, by}, high + Position{by, by, by}}; }
  [[nodiscard]] bool overlaps(const Region& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y &&
           low.z <= other.high.z && other.low.z <= high.z;
  }
  [[nodiscard]] bool holds(const Position& point) const { return overlaps({point, point}); }
  [[nodiscard]] bool holds(const Region& other) const { return holds(other.low) && holds(other.high); }

  void include(const Region& other) {
    low = {std::min(low.x, other.low.x), std::min(low.y, other.low.y), std::min(low.z, other.low.z)};
    high = {std::max(high.x, other.high.x), std::max(high.y, other.high.y), std::max(high.z, other.high.z)};
  }
};

}  // namespace scree::distributed

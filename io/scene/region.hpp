#pragma once

#include <algorithm>

#include "scree/math.hpp"

namespace scree::tools {

/// A box along the world's axes.
struct Region {
  Position min;
  Position max;

  [[nodiscard]] Position size() const { return max - min; }
  [[nodiscard]] Position centre() const { return (min + max) * 0.5; }
  /// Touching counts.
  [[nodiscard]] bool overlaps(const Region& other) const {
    return min.x <= other.max.x && other.min.x <= max.x && min.y <= other.max.y && other.min.y <= max.y &&
           min.z <= other.max.z && other.min.z <= max.z;
  }
};

inline Position lowest(const Position& a, const Position& b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

inline Position highest(const Position& a, const Position& b) { return -lowest(-a, -b); }

inline Region joined(const Region& a, const Region& b) { return {lowest(a.min, b.min), highest(a.max, b.max)}; }

}  // namespace scree::tools

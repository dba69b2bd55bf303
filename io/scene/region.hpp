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
};

inline Position lowest(const Position& a, const Position& b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

inline Position highest(const Position& a, const Position& b) { return -lowest(-a, -b); }

}  // namespace scree::tools

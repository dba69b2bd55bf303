#pragma once

#include <algorithm>
#include <limits>

#include "base/math/bounds.hpp"
#include "model/shapes/mass.hpp"

namespace scree {

/// An axis-aligned box in double precision, which starts empty and grows.
struct Extent {
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  Position low{infinity, infinity, infinity};
  Position high{-infinity, -infinity, -infinity};

  void include(const Position& p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
  }

  [[nodiscard]] Position centre() const { return (low + high) / 2.0; }

  /// Half the sides of the smallest box centred on `p` that holds this one.
  [[nodiscard]] Position half_extents_about(const Position& p) const {
    return {std::max(high.x - p.x, p.x - low.x), std::max(high.y - p.y, p.y - low.y),
            std::max(high.z - p.z, p.z - low.z)};
  }

  [[nodiscard]] Bounds rounded_outwards() const { return {-round_up(-low), round_up(high)}; }
};

}  // namespace scree

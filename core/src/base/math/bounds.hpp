#pragma once

#include "scree/math.hpp"

namespace scree {

/// An axis-aligned box. In world space its floats are rounded outwards, so it holds its body at any distance.
struct Bounds {
  Vec3 low;
  Vec3 high;
};

/// Boxes that just touch count as overlapping.
constexpr bool overlap(const Bounds& a, const Bounds& b) {
  return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y &&
         a.low.z <= b.high.z && b.low.z <= a.high.z;
}

}  // namespace scree

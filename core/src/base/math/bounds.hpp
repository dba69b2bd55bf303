#pragma once

#include <algorithm>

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

/// The smallest box that holds both.
constexpr Bounds joined(const Bounds& a, const Bounds& b) {
  return {{std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y), std::min(a.low.z, b.low.z)},
          {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y), std::max(a.high.z, b.high.z)}};
}

constexpr Bounds widened(const Bounds& box, float room) {
  return {box.low - Vec3{room, room, room}, box.high + Vec3{room, room, room}};
}

}  // namespace scree

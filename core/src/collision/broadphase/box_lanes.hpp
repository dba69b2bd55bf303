// Boxes in lanes. Every array of boxes that these functions read must be followed by 32 readable bytes.
#pragma once

#include <cstddef>
#include <limits>

#include "collision/broadphase/bounds_tree.hpp"
#include "simd/gather.hpp"
#include "simd/triples.hpp"

namespace scree::SCREE_ISA {

struct BoxLanes {
  PerAxis<Lanes> low;
  PerAxis<Lanes> high;
};

/// Lane i is box_at(i), which returns a reference.
template <class BoxAt>
BoxLanes gather_boxes(const BoxAt& box_at) {
  const Quad low = gather([&](std::size_t lane) { return &box_at(lane).low; });
  const Quad high = gather([&](std::size_t lane) { return &box_at(lane).high; });
  return {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

/// `overlap`, with no branch.
inline bool boxes_overlap(const Bounds& a, const Bounds& b) {
  return triples_in_order(&a.low.x, &b.high.x, &b.low.x, &a.high.x);
}

inline Mask boxes_overlap(const BoxLanes& a, const BoxLanes& b) {
  const auto on = [&](std::size_t axis) { return (a.low[axis] <= b.high[axis]) & (b.low[axis] <= a.high[axis]); };
  return on(0) & on(1) & on(2);
}

static_assert(BoxBlock::width == lane_count);

inline std::uint32_t overlapping_slots(const BoxBlock& block, const Bounds& box) {
  const auto on = [&](std::size_t axis) {
    return (Lanes::load(block.low[axis].data()) <= along(box.high, axis)) &
           (Lanes::load(block.high[axis].data()) >= along(box.low, axis));
  };
  return bits(on(0) & on(1) & on(2));
}

inline bool box_contains(const Bounds& outer, const Bounds& inner) {
  return triples_in_order(&outer.low.x, &inner.low.x, &inner.high.x, &outer.high.x);
}

/// The box around box_at(0) … box_at(count - 1). NaNs are ignored.
template <class BoxAt>
Bounds box_around(std::size_t count, const BoxAt& box_at) {
  Lanes least{std::numeric_limits<float>::infinity()};
  Lanes greatest = -least;
  for (std::size_t i = 0; i < count; ++i) {
    const Lanes floats = Lanes::load(&box_at(i).low.x);
    least = min(floats, least);
    greatest = max(floats, greatest);
  }
  return {{least[0], least[1], least[2]}, {greatest[3], greatest[4], greatest[5]}};
}

}  // namespace scree::SCREE_ISA

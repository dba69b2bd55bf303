#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "base/math/bounds.hpp"

namespace scree {

/// The margin of a fat box around its body's box, as a fraction of the sum of that box's three extents. A pile then has
/// a third more fat pairs than true ones.
constexpr float fat_margin = 0.015F;

/// Watches a few boxes from step to step, to tell whether fat boxes would last long enough to repay their extra pairs.
class MotionGauge {
 public:
  void observe(std::span<const Bounds> boxes, bool same_bodies);
  [[nodiscard]] bool calm() const { return calm_; }

 private:
  std::array<Bounds, 64> watched_;
  std::size_t body_count_ = 0;
  bool had_same_bodies_ = false;
  bool calm_ = false;
};

}  // namespace scree

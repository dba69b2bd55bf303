#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "collision/broadphase/axes.hpp"
#include "collision/broadphase/subset.hpp"

namespace scree {

/// A pillar's place in its grid.
using Cell = PerAxis<std::uint32_t>;
constexpr int cell_bits = 20;

/// How a region is cut into pillars: grid cells that are long on the sweep axis. Their length is limited, so that a
/// tall scene still makes many tasks and one byte can give a position along a pillar. A layout affects only speed. The
/// default one is the fallback: a single pillar that takes every box.
struct GridLayout {
  PerAxis<float> origin{};
  PerAxis<float> scale{};  ///< pillars per metre
  PerAxis<float> limit{};  ///< the greatest coordinate, just short of `cells`
  Cell cells{1, 1, 1};
  std::size_t sweep_axis = 0;
  float smallest = 0;  ///< smaller boxes would be lost in the rounding to bytes, and go to a later grid
  bool takes_all = true;

  /// In pillars from the origin. It never decreases as `position` grows, so boxes that overlap still do.
  template <class T>
  [[nodiscard]] T coordinate(const T& position, std::size_t axis) const {
    return (position - T(origin[axis])) * T(scale[axis]);
  }

  [[nodiscard]] std::uint64_t pillar_count() const { return std::uint64_t{cells[0]} * cells[1] * cells[2]; }
};

/// Fits at most 2^pillar_bits pillars to the typical box among `bodies`, and to the region that holds most of them,
/// from a sample. `stretch`, 1 or more, makes them larger than suits a dense pile.
GridLayout choose_layout(std::span<const Bounds> boxes, Subset bodies, float stretch, int pillar_bits);

}  // namespace scree

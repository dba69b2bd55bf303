// Visits the boxes of a tree nearest first, for searches whose range shrinks as they find hits.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "base/math/algebra.hpp"
#include "collision/broadphase/bounds_tree.hpp"
#include "simd/lanes.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {

/// A box cast along a line. With no size it is a ray, and with no direction it is a plain overlap test.
class Beam {
 public:
  Beam() = default;
  /// Distances are in units of the direction's length.
  Beam(const Position& centre, const Position& half_extents, const Position& direction = {}) {
    for (const std::size_t axis : axes) {
      const double along = component(direction, axis);
      const double at = component(centre, axis);
      const double half = component(half_extents, axis) * 1.000001 + std::abs(at) * 2.4e-7 + 1e-20;
      high_[axis] = static_cast<float>(at + half);
      low_[axis] = static_cast<float>(at - half);
      rate_[axis] = static_cast<float>(1 / std::copysign(std::max(std::abs(along), 1e-30), along));
    }
  }

  /// A lower bound on the distance at which it first touches each box; NaN if it never does.
  [[nodiscard]] Lanes distances(const BoxBlock& boxes) const {
    Lanes enter = 0.0F;
    Lanes leave = std::numeric_limits<float>::infinity();
    for (const std::size_t axis : axes) {
      const Lanes at_low = (Lanes::load(boxes.low[axis].data()) - high_[axis]) * rate_[axis];
      const Lanes at_high = (Lanes::load(boxes.high[axis].data()) - low_[axis]) * rate_[axis];
      enter = max(enter, min(at_low, at_high));
      leave = min(leave, max(at_low, at_high));
    }
    enter *= 0.999999F;
    return select(enter <= leave, enter, std::numeric_limits<float>::quiet_NaN());
  }

 private:
  PerAxis<float> low_;
  PerAxis<float> high_;
  PerAxis<float> rate_;
};

/// The probe for nearest-point searches: it gives a lower bound on the distance from a sphere to each box.
class Bubble {
 public:
  explicit Bubble(const Position& centre, double radius = 0)
      : centre_(vector_cast<float>(centre)), rounding_(length(centre_) * 2.4e-7F + static_cast<float>(radius)) {}

  [[nodiscard]] Lanes distances(const BoxBlock& boxes) const {
    Lanes squared = 0.0F;
    for (const std::size_t axis : axes) {
      const float at = component(centre_, axis);
      const Lanes gap =
          max(0.0F, max(Lanes::load(boxes.low[axis].data()) - at, at - Lanes::load(boxes.high[axis].data())));
      squared += gap * gap;
    }
    return sqrt(squared) * 0.999999F - rounding_;
  }

 private:
  Vec3 centre_;
  float rounding_;
};

/// A float that is no less than a limit on distance.
inline float float_bound(double limit) {
  return static_cast<float>(std::min(limit * 1.000001, double{std::numeric_limits<float>::max()}));
}

/// A tree that does not store its nodes has overloads of these two, and makes each node in `room`.
inline const BoundsTree::Node& node_of(const BoundsTree& tree, std::uint32_t index, BoundsTree::Node& /*room*/) {
  return tree.node(index);
}
inline void prefetch_node(const BoundsTree& tree, std::uint32_t index) {
  prefetch(&tree.node(index), sizeof(BoundsTree::Node));
}

struct NoPreparation {
  void operator()(std::uint32_t /*id*/) const {}
};

/// Calls visit(id) for each box that `probe` reaches within `limit`, roughly nearest first. The visitor may lower the
/// limit, and ends the walk by making it negative. Loose boxes are visited untested. prepare(id) is called a little
/// before a likely visit, so that it can start loading what the visitor will read.
template <class Tree, class Probe, class Visit, class Prepare = NoPreparation>
void walk_in_order(const Tree& tree, const Probe& probe, const double& limit, const Visit& visit,
                   const Prepare& prepare = {}) {
  for (const BoundsTree::Item& item : tree.loose()) {
    if (limit >= 0) visit(item.id);
  }
  if (tree.root() == BoundsTree::none || limit < 0) return;

  struct Pending {
    float distance;
    std::uint32_t child;
  };
  std::array<Pending, std::size_t{BoxBlock::width} * BoundsTree::most_levels> stack;
  std::size_t size = 0;
  float bound = float_bound(limit);
  BoundsTree::Node room;
  for (std::uint32_t next = tree.root();; next = stack[--size].child) {
    const BoundsTree::Node& node = node_of(tree, next, room);
    const Lanes wide = probe.distances(node.boxes);
    const PerLane<float> distances = wide.values();
    const std::uint32_t reached = bits(wide <= bound);
    // A branchless sort: a box's place on the stack is the number of boxes that are farther away.
    const auto stack_up = [&](std::size_t slot) {
      const float distance = distances[slot];
      const std::uint32_t below = bits(wide > distance) | (bits(wide >= distance) & first_lanes(slot));
      stack[size + static_cast<std::size_t>(std::popcount(below & reached))] = {distance, node.children[slot]};
    };
    const std::size_t top = size + static_cast<std::size_t>(std::popcount(reached));
    if (node.is_leaf) {
      for_each_lane(reached, [&](std::size_t slot) {
        prepare(node.children[slot]);
        stack_up(slot);
      });
      for (std::size_t i = top; i > size && stack[i - 1].distance <= bound; --i) {
        visit(stack[i - 1].child);
        if (limit < 0) return;
        bound = float_bound(limit);
      }
    } else {
      for_each_lane(reached, [&](std::size_t slot) {
        prefetch_node(tree, node.children[slot]);
        stack_up(slot);
      });
      size = top;
    }
    while (size > 0 && stack[size - 1].distance > bound) --size;
    if (size == 0) return;
  }
}

}  // namespace scree::SCREE_ISA

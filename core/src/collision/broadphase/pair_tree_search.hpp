#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "collision/broadphase/box_lanes.hpp"
#include "collision/broadphase/pair_tree.hpp"

namespace scree::SCREE_ISA {

/// The slots whose moving boxes overlap the box around the entry's sphere at some time in the step. Each of the six
/// gaps between two boxes changes evenly, so it is closed either after or before some time.
inline std::uint32_t slots_met_in_time(const PairTree::Node& node, const PairTree::Entry& entry) {
  Lanes enter = 0.0F;
  Lanes leave = 1.0F;
  const auto close = [&](const Lanes& first, const Lanes& last) {
    const Lanes crossing = first / (first - last);
    enter = max(select(first > 0.0F, select(last > 0.0F, 2.0F, crossing), 0.0F), enter);
    leave = min(select(last > 0.0F, crossing, 1.0F), leave);
  };
  for (const std::size_t axis : axes) {
    const float start = along(entry.start, axis);
    const float end = along(entry.end, axis);
    close(Lanes::load(node.at_start.low[axis].data()) - start - entry.radius,
          Lanes::load(node.at_end.low[axis].data()) - end - entry.radius);
    close(start - Lanes::load(node.at_start.high[axis].data()) - entry.radius,
          end - Lanes::load(node.at_end.high[axis].data()) - entry.radius);
  }
  return bits(enter <= leave);
}

/// Calls visit(id) for each of the tree's entries, from number `first` on, that `entry` may meet: their boxes overlap,
/// those around their spheres do so at some time, and their filters allow it. Returns how many nodes it has tested.
template <class Visit>
SCREE_KERNEL std::size_t search_pair_tree(const PairTree& tree, const PairTree::Entry& entry, std::size_t first,
                                          const Visit& visit) {
  struct Place {
    std::size_t level;
    std::size_t index;
  };
  if (tree.levels() == 0) return 0;
  std::array<Place, PairTree::width * BoundsTree::most_levels> stack;
  stack[0] = {tree.levels() - 1, 0};
  std::size_t tested = 0;
  for (std::size_t size = 1; size > 0; ++tested) {
    const Place place = stack[--size];
    const PairTree::Node& node = tree.node(place.level, place.index);
    const std::size_t first_child = first >> (3 * place.level);
    const std::size_t skipped =
        std::min(first_child - std::min(first_child, place.index * PairTree::width), lane_count);
    const std::uint32_t near = overlapping_slots(node.boxes, entry.box) & ~first_lanes(skipped);
    for_each_lane(near != 0 ? near & slots_met_in_time(node, entry) : 0, [&](std::size_t slot) {
      const std::size_t child = place.index * PairTree::width + slot;
      if (!node.filters[slot].may_meet(entry.filter)) return;
      if (place.level == 0) {
        visit(tree.entries()[child].id);
      } else {
        stack[size++] = {place.level - 1, child};
      }
    });
  }
  return tested;
}

}  // namespace scree::SCREE_ISA

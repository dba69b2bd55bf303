#pragma once

#include <cstdint>
#include <span>

#include "collision/broadphase/bounds_tree.hpp"
#include "collision/broadphase/pair.hpp"

namespace scree::SCREE_ISA {

using LooseBoxes = std::span<const BoundsTree::Item>;

/// Appends, ascending, each (index, id) where boxes[index], for an index in [begin, end), overlaps the tree's box `id`.
/// `loose` takes the place of the tree's own loose boxes. 32 readable bytes must follow the last box. Any number of
/// threads may call this at once.
void append_tree_pairs(const BoundsTree& tree, LooseBoxes loose, std::span<const Bounds> boxes, std::uint32_t begin,
                       std::uint32_t end, Buffer<BodyPair>& out);

}  // namespace scree::SCREE_ISA

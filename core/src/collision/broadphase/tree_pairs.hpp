#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "collision/broadphase/bounds_tree.hpp"
#include "collision/broadphase/pair.hpp"
#include "collision/broadphase/tree_walk.hpp"

namespace scree::SCREE_ISA {

using LooseBoxes = std::span<const BoundsTree::Item>;

/// For a body that covers little of its box, a beam that holds all that it can reach within a distance of 1.
using BeamOf = FunctionRef<std::optional<Beam>(std::uint32_t index)>;

/// Appends, ascending, each (index, id) where boxes[index], for an index in [begin, end), overlaps the tree's box `id`.
/// `loose` takes the place of the tree's own loose boxes. 32 readable bytes must follow the last box. Any number of
/// threads may call this at once. Where boxes are many, those that a body's beam misses are left out.
void append_tree_pairs(const BoundsTree& tree, LooseBoxes loose, std::span<const Bounds> boxes, BeamOf beam_of,
                       std::uint32_t begin, std::uint32_t end, Buffer<BodyPair>& out);

}  // namespace scree::SCREE_ISA

#pragma once

#include <span>

#include "collision/narrowphase/candidate.hpp"

namespace scree::SCREE_ISA {

/// Adds a pending contact for each pair of balls or of parts in two lists of pairs, both sorted by owner. It starts
/// with the last step's forces, and one between parts is put in the bucket for their kinds. Given the tree of
/// static bodies, a moving mesh does not meet the edges that their seams hide.
void list_pending_contacts(const NarrowInputs& in, std::span<const BodyPair> first, std::span<const BodyPair> second,
                           NarrowScratch& scratch, const BoundsTree* statics = nullptr);

}  // namespace scree::SCREE_ISA

#pragma once

#include "collision/narrowphase/candidate.hpp"

namespace scree::SCREE_ISA {

/// Settles every draft between parts, a bucket at a time: its kind, and in `scratch.kept` its manifold or null.
void find_manifolds(const NarrowInputs& in, NarrowScratch& scratch);

}  // namespace scree::SCREE_ISA

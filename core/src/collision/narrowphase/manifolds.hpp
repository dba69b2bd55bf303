#pragma once

#include "collision/narrowphase/candidate.hpp"

namespace scree::SCREE_ISA {

/// Gives each pending contact between parts its kind, and in `scratch.kept` its manifold or null, a bucket at a time.
void find_manifolds(const NarrowInputs& in, NarrowScratch& scratch);

}  // namespace scree::SCREE_ISA

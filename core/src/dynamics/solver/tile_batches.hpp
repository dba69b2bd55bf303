#pragma once

#include <cstdint>

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/solver_state.hpp"

namespace scree::SCREE_ISA {

/// Colours the contacts among a tile's members, and packs them into the runs of its two groups. The closed group's
/// batches live in `scratch`.
void batch_contacts(const SolverContext& context, std::uint32_t tile, PlanScratch& scratch, Arena& arena, Group& closed,
                    Group& open);

}  // namespace scree::SCREE_ISA

#pragma once

#include <cstdint>

#include "dynamics/solver/solver_state.hpp"

namespace scree::SCREE_ISA {

/// Colours `scratch.cell_links`, packs them into the batches of this cell, and finds its neighbours. If `may_leave`, a
/// few links that would leave a batch nearly empty are left for a later cell.
void fill_cell(Border& border, std::uint32_t node, bool may_leave, PlanScratch& scratch, Arena& arena);

/// Whether `fill_cell` has taken the link.
inline bool is_in_cell(const Link& link) { return link.a == none; }

}  // namespace scree::SCREE_ISA

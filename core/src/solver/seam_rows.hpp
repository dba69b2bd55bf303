#pragma once

#include "contacts/seam.hpp"
#include "solver/border.hpp"

namespace scree::SCREE_ISA {

/// The middle of a trip: borrows the stand-ins, passes over their rows, and gives back what changed.
void work_on_seam(Seam::Trip trip, int substep, const Border& rows, const RowContext& context, Team& team);

}  // namespace scree::SCREE_ISA

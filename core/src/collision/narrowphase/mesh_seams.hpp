// Seams under a mesh that moves.
#pragma once

#include "collision/narrowphase/seam_loads.hpp"

namespace scree::SCREE_ISA::seams {

/// Drops the contacts of one mesh part with edges that a flush neighbour hides.
void drop_hidden_edges(const Rider& rider, Contacts contacts);

}  // namespace scree::SCREE_ISA::seams

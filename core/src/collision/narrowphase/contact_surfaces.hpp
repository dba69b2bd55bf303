// The last word on a tile's new contacts: whether the host's hook keeps them, and what their surfaces are like.
#pragma once

#include "collision/narrowphase/candidate.hpp"

namespace scree {

/// Passes the pending contacts that touch and have a hooked body to the hook. Those that it drops are left apart with
/// no manifold, so the next step finds them afresh. Its answers for the others stay in `NarrowScratch::hooked`.
void apply_contact_hook(const NarrowInputs& in, NarrowScratch& scratch);

/// Fills in the surfaces of a list that has just been made from the pending contacts.
void write_surfaces(const NarrowInputs& in, const NarrowScratch& scratch, const ContactList& list);

}  // namespace scree

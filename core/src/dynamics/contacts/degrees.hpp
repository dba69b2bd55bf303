#pragma once

#include <span>

#include "dynamics/contacts/contact_store.hpp"

namespace scree::SCREE_ISA {

/// Adds the contacts of the tile from `begin` to `end` to their bodies' degrees, and sets the list's own counts.
/// Other tiles' tasks may be adding theirs.
void count_degrees(const Bodies& bodies, BodyIndex begin, BodyIndex end, ContactList& list, std::span<Degree> degrees);

}  // namespace scree::SCREE_ISA

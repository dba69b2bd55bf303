#pragma once

#include "collision/narrowphase/seam_loads.hpp"

namespace scree::SCREE_ISA::seams {

/// Calls visit(run) for each run of contacts that have the same key.
template <class Key, class Visit>
void for_each_run(Contacts contacts, const Key& key, const Visit& visit) {
  while (!contacts.empty()) {
    std::size_t count = 1;
    while (count < contacts.size() && key(contacts[count]) == key(contacts[0])) ++count;
    visit(contacts.first(count));
    contacts = contacts.subspan(count);
  }
}

/// Takes the contacts of one part of a rider, in the order of their pairs, and finds again those at a seam.
void smooth_part(const Rider& rider, Contacts contacts);

}  // namespace scree::SCREE_ISA::seams

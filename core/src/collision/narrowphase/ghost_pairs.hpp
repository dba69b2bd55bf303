// Pairs with ghosts, which are the copies of other ranks' bodies.
#pragma once

#include "collision/broadphase/pair.hpp"
#include "dynamics/contacts/rank_boundary.hpp"

namespace scree {

/// Drops the pairs that are another rank's to solve: a ghost with a ghost, or with a fixed body. Returns whether a
/// remaining pair has a ghost.
inline bool cull_ghost_pairs(const Bodies& bodies, const RankBoundary& boundary, Buffer<BodyPair>& pairs) {
  bool any = false;
  pairs.erase_if([&](const BodyPair& pair) {
    const bool a = boundary.has_role(pair.a, RankBoundary::Role::Ghost);
    const bool b = boundary.has_role(pair.b, RankBoundary::Role::Ghost);
    if (!a && !b) return false;
    const bool is_ours = a != b && !bodies.traits[a ? pair.b : pair.a].has(Traits::Fixed);
    any = any || is_ours;
    return !is_ours;
  });
  return any;
}

inline void flag_boundary_contacts(std::uint32_t tile, std::span<Contact> contacts, RankBoundary& boundary) {
  boundary.tiles[tile] = 1;
  for (Contact& contact : contacts) {
    if (boundary.has_role(contact.a, RankBoundary::Role::Ghost) ||
        boundary.has_role(contact.b, RankBoundary::Role::Ghost))
      contact.flags |= Contact::OnBoundary;
  }
}

}  // namespace scree

// What the narrow phase does about other processes' bodies.
#pragma once

#include "broadphase/pair.hpp"
#include "contacts/seam.hpp"

namespace scree {

/// Drops the pairs that are another process's to solve: a ghost with a ghost, or with a fixed body. Returns whether a
/// ghost is in any that is left.
inline bool cull_ghost_pairs(const Bodies& bodies, const Seam& seam, Buffer<BodyPair>& pairs) {
  bool any = false;
  pairs.erase_if([&](const BodyPair& pair) {
    const bool a = seam.has_role(pair.a, Seam::Role::Ghost);
    const bool b = seam.has_role(pair.b, Seam::Role::Ghost);
    if (!a && !b) return false;
    const bool is_ours = a != b && !bodies.traits[a ? pair.b : pair.a].has(Traits::Fixed);
    any = any || is_ours;
    return !is_ours;
  });
  return any;
}

inline void flag_seam_contacts(std::uint32_t tile, std::span<Contact> contacts, Seam& seam) {
  seam.tiles[tile] = 1;
  for (Contact& contact : contacts) {
    if (seam.has_role(contact.a, Seam::Role::Ghost) || seam.has_role(contact.b, Seam::Role::Ghost))
      contact.flags |= Contact::OnSeam;
  }
}

}  // namespace scree

// Which of two parts is A, and how a manifold names them. Both may depend on the order of the bodies' slots.
#pragma once

#include <cstdint>

#include "dynamics/contacts/contact.hpp"
#include "model/shapes/part.hpp"

namespace scree {

/// Whether `a` comes first. Among boxes and hulls the larger does, so that points are measured from the smaller.
inline bool leads(const Part& a, const Part& b, bool a_has_lower_slot) {
  const auto roundness = [](const Part& part) { return part.kind == PartKind::Box ? PartKind::Hull : part.kind; };
  if (roundness(a) != roundness(b)) return roundness(a) < roundness(b);
  return a.bounding_radius != b.bounding_radius ? a.bounding_radius > b.bounding_radius : a_has_lower_slot;
}

/// For `Manifold::parts`, unless a body is a mesh.
inline std::uint32_t pack_parts(std::uint32_t of_lower_slot, std::uint32_t of_higher_slot) {
  return of_lower_slot << 16U | of_higher_slot;
}

/// For when A and B are exchanged, since a contact's forces are those on B.
inline void reverse_forces(Contact& contact) {
  contact.friction = -contact.friction;
  contact.torque = -contact.torque;
}

}  // namespace scree

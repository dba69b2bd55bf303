// Which of two parts is A, and how a manifold names them. Both may depend on the order of the bodies' slots.
#pragma once

#include <bit>
#include <cstdint>

#include "dynamics/contacts/contact.hpp"
#include "model/shapes/part.hpp"

namespace scree {

/// Flatter parts rank lower. Among boxes and hulls the larger does, so that points are measured from the smaller.
inline std::uint64_t rank_of(const Part& part) {
  static_assert(static_cast<int>(PartKind::Box) == static_cast<int>(PartKind::Hull) + 1);
  const auto roundness = static_cast<std::uint64_t>(part.kind) - (part.kind == PartKind::Box ? 1 : 0);
  return roundness << 32U | ~std::bit_cast<std::uint32_t>(part.bounding_radius);  // Its bits rise with it.
}

/// Whether `a` comes first.
inline bool leads(std::uint64_t rank_a, std::uint64_t rank_b, bool a_has_lower_slot) {
  return rank_a < rank_b + (a_has_lower_slot ? 1 : 0);
}
inline bool leads(const Part& a, const Part& b, bool a_has_lower_slot) {
  return leads(rank_of(a), rank_of(b), a_has_lower_slot);
}

/// For `Manifold::parts`, unless a body is a lone mesh.
inline std::uint32_t pack_parts(std::uint32_t of_lower_slot, std::uint32_t of_higher_slot) {
  return of_lower_slot << 16U | of_higher_slot;
}
inline std::uint32_t first_part(std::uint32_t parts) { return parts >> 16U; }
inline std::uint32_t second_part(std::uint32_t parts) { return parts & 0xFFFFU; }

/// For when A and B are exchanged, since a contact's forces are those on B.
inline void reverse_forces(Contact& contact) {
  contact.friction = -contact.friction;
  contact.torque = -contact.torque;
}

}  // namespace scree

// A body's *supports* are its contacts with static and kinematic bodies. The solver takes them one by one, so it is
// slow to converge where they nearly undo or repeat each other: where they wedge the body, as in a narrow groove, and
// where they are all close together on a large body. Such a body needs a softer `FixedSoftness`, and a wedged one
// also needs dynamics/solver/wedges.hpp.
#pragma once

#include <cstdint>
#include <span>

#include "dynamics/contacts/contact_store.hpp"

namespace scree {

/// Faces bear a body side by side if the cosine between their normals is above this.
constexpr float side_by_side = 0.9F;

/// Whether the solver takes a contact, and one of its bodies is static or kinematic.
inline bool is_support(const Contact& contact) {
  return contact.touches() && contact.has(Contact::Fixed) && !contact.has(Contact::LeftToCast);
}

/// Sets the flags of the `Degree` of the dynamic owner of a list's contact, by those that it owns from
/// there on.
void judge_supports(const Bodies& bodies, const ContactList& list, std::uint32_t first, std::span<Degree> degrees);

/// A support that its kinematic body owns. The dynamic body cannot find it among its own contacts.
struct ForeignSupport {
  BodyIndex body = 0;
  std::uint32_t list = 0;
  std::uint32_t place = 0;

  friend auto operator<=>(const ForeignSupport&, const ForeignSupport&) = default;
};

/// Does the same for the bodies that have such supports, once all lists are adopted. `found` is working memory.
void judge_foreign_supports(const Bodies& bodies, ContactStore& contacts, Buffer<ForeignSupport>& found);

}  // namespace scree

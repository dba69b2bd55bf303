// The flags that a new contact takes from its two bodies.
#pragma once

#include "dynamics/contacts/contact.hpp"

namespace scree {

/// Those that a body gives to all its contacts, whichever side it is on.
inline unsigned flags_from(const Traits& traits) {
  constexpr unsigned shift = 5;
  static_assert(Traits::Bouncy >> shift == Contact::Bouncy && Traits::Rolling >> shift == Contact::Rolling &&
                Traits::Overridden >> shift == Contact::Overridden && Traits::Elastic >> shift == Contact::Elastic);
  return (traits.flags & (Traits::Bouncy | Traits::Rolling | Traits::Overridden | Traits::Elastic)) >> shift |
         (traits.any_linear_lock() ? unsigned{Contact::Locked} : 0U);
}

inline unsigned fixed_flags(const Traits& a, const Traits& b) {
  return (a.has(Traits::Fixed) ? unsigned{Contact::FixedA} : 0U) |
         (b.has(Traits::Fixed) ? unsigned{Contact::FixedB} : 0U);
}

/// For two dynamic bodies, given their bounding radii. A much larger one has room to carry several side by side.
inline unsigned carrying_flags(float radius_a, float radius_b) {
  constexpr float ratio = 1.5F;
  return (radius_a > ratio * radius_b ? unsigned{Contact::CarriesA} : 0U) |
         (radius_b > ratio * radius_a ? unsigned{Contact::CarriesB} : 0U);
}

/// The fixed and carrying flags, for when A and B change places.
inline unsigned with_sides_exchanged(unsigned flags) {
  static_assert(Contact::FixedB == Contact::FixedA << 1U && Contact::CarriesB == Contact::CarriesA << 1U);
  constexpr unsigned of_a = Contact::FixedA | Contact::CarriesA;
  return (flags & of_a) << 1U | (flags >> 1U & of_a);
}

}  // namespace scree

#include "dynamics/contacts/pressing_pairs.hpp"

#include <algorithm>
#include <tuple>

namespace scree {

std::vector<PressingPair> pressing_pairs(const Bodies& bodies, const ContactStore& contacts) {
  std::vector<PressingPair> pairs;
  for (BodyIndex index = 0; index < bodies.size(); ++index) {
    const ContactRange& range = bodies.contacts[index];
    const Slot owner = bodies.poses[index].slot;
    for (const Contact& contact : contacts.contacts_in(range)) {
      if (!contact.touches() || bodies.slots[contact.partner].index == none) continue;
      const float force =
          contact.total_normal_force(contact.is_wide() ? &contacts.manifold_of(contact, range) : nullptr);
      if (force > 0) pairs.push_back({std::min(owner, contact.partner), std::max(owner, contact.partner), force});
    }
  }
  // A mesh or a compound may have several contacts with one body.
  std::ranges::sort(pairs, {}, [](const PressingPair& pair) { return std::tuple(pair.a, pair.b, pair.force); });
  std::size_t count = 0;
  for (const PressingPair pair : pairs) {
    if (count > 0 && pairs[count - 1].a == pair.a && pairs[count - 1].b == pair.b) {
      pairs[count - 1].force += pair.force;
    } else {
      pairs[count++] = pair;
    }
  }
  pairs.resize(count);
  return pairs;
}

}  // namespace scree

#include "collision/narrowphase/earlier_contacts.hpp"
#include "dynamics/contacts/contact_image.hpp"

#include <algorithm>
#include <utility>

namespace scree {

void EarlierContacts::list(const NarrowInputs& in, BodyIndex owner, BodyIndex partner) {
  all_.clear();
  const Place place = place_of(in, owner, partner);
  if (place.contact == nullptr) return;
  const ContactRange& range = in.bodies.contacts[place.owner];
  const Contact* const end = in.contacts.contacts_in(range).data() + range.count;
  for (const Contact* contact = place.contact; contact != end && contact->partner == place.contact->partner;
       ++contact) {
    if (contact->manifold == none) continue;
    const Manifold& manifold = in.contacts.manifold_of(*contact, range);
    prefetch(contact + 16);
    prefetch(&manifold + 8, sizeof(WideManifold));
    all_.push_back({contact, &manifold, place.owner != owner});
  }
  const auto rank = [](const EarlierContact& earlier) { return std::pair(earlier.manifold->parts, earlier.contact); };
  if (!std::ranges::is_sorted(all_, {}, rank)) std::ranges::sort(all_, {}, rank);
}

void EarlierContacts::keep_those_of(const Image& image, bool is_only_image, const Bodies& bodies, BodyIndex owner,
                                    BodyIndex partner) {
  const auto is_of_another = [&](const EarlierContact& earlier) {
    return KeptImage(bodies, owner, partner, *earlier.manifold).image.shift != image.shift;
  };
  if (!is_only_image || !std::ranges::all_of(all_, is_of_another)) all_.erase_if(is_of_another);
}

const Contact* EarlierContacts::look_up(std::span<const Contact> contacts, BodyIndex owner, Slot partner) {
  const auto place =
      static_cast<std::size_t>(std::ranges::lower_bound(indexes_, owner, {}, &Index::owner) - indexes_.begin());
  if (place == indexes_.size() || indexes_[place].owner != owner) {
    const std::size_t begin = entries_.size();
    for (std::uint32_t i = 0; i < contacts.size(); ++i) {
      if (i == 0 || contacts[i].partner != contacts[i - 1].partner) entries_.push_back({contacts[i].partner, i});
    }
    std::ranges::sort(&entries_[begin], entries_.end(), {},
                      [](const Entry& entry) { return std::pair(entry.partner, entry.first); });
    indexes_.push_back({owner, begin, entries_.size()});
    std::rotate(&indexes_[place], indexes_.end() - 1, indexes_.end());
  }
  const Entry* const end = entries_.begin() + indexes_[place].end;
  const Entry* const begin = entries_.begin() + indexes_[place].begin;
  const Entry* const entry = std::ranges::lower_bound(begin, end, partner, {}, &Entry::partner);
  return entry != end && entry->partner == partner ? &contacts[entry->first] : nullptr;
}

}  // namespace scree

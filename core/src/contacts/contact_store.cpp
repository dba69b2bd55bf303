#include "contacts/contact_store.hpp"

#include <algorithm>
#include <atomic>

namespace scree {

constexpr std::size_t bodies_per_copy = 1024;

ContactStore::ContactStore(SlabPool& pool, Memory* memory)
    : memory_(memory),
      arena_(pool),
      next_arena_(pool),
      lists_(memory),
      next_lists_(memory),
      next_ranges_(memory),
      degrees_(memory),
      sleeping_contacts_(memory),
      sleeping_manifolds_(memory) {}

void ContactStore::start_next_lists(const Tiling& tiles, Team& team) {
  tiles_ = tiles;
  next_arena_.reset();
  lists_.reserve(tiles.count());
  next_lists_.resize(tiles.count());
  next_ranges_.resize(tiles.size);
  degrees_.resize(tiles.size);
  team.for_ranges("clear degrees", tiles.size, bodies_per_copy, [&](std::size_t begin, std::size_t end, std::size_t) {
    std::fill(&degrees_[begin], degrees_.data() + end, Degree{});
  });
}

ContactList ContactStore::allocate_next_list(std::uint32_t tile, std::size_t contacts, std::size_t manifolds) {
  return next_lists_[tile] = {next_arena_.allocate<Contact>(contacts), next_arena_.allocate<Manifold>(manifolds)};
}

void ContactStore::index_next_list(std::uint32_t tile) {
  ContactList list = next_lists_[tile];
  const Row end = tiles_.end(tile);
  ContactRange* const ranges = next_ranges_.data();
  Degree* const degrees = degrees_.data();
  // A hub's contacts are counted as they pass a limit, and the first such stands for all that came before it.
  const auto count_excess = [&](std::uint32_t degree, std::uint32_t limit) {
    if (degree > limit) list.hub_bound += degree == limit + 1 ? Degree::most_inside + Degree::most_outside + 1 : 1;
  };

  std::fill(ranges + tiles_.begin(tile), ranges + end, ContactRange{.list = tile});
  for (auto i = static_cast<std::uint32_t>(list.contacts.size()); i-- > 0;) {
    const Contact& contact = list.contacts[i];
    const Row owner = std::min(contact.a, contact.b);
    const Row partner = contact.a ^ contact.b ^ owner;
    ranges[owner].first = i;
    ++ranges[owner].count;
    if (!contact.touches()) continue;
    ++list.touching;
    if (contact.has(Contact::CarriesA | Contact::CarriesB)) {
      std::atomic_ref(degrees[contact.has(Contact::CarriesA) ? contact.a : contact.b].carried)
          .fetch_add(1, std::memory_order_relaxed);
    }
    if (!contact.has(Contact::Fixed)) {
      count_excess(++degrees[owner].inside, Degree::most_inside);
    } else if (contact.has(Contact::FixedA) == (partner == contact.a) || partner < end) {
      continue;
    }
    if (partner < end) {
      count_excess(++degrees[partner].inside, Degree::most_inside);
    } else {
      ++list.crossing;
      count_excess(std::atomic_ref(degrees[partner].outside).fetch_add(1, std::memory_order_relaxed) + 1,
                   Degree::most_outside);
    }
  }
  next_lists_[tile] = list;
}

void ContactStore::adopt_next_lists(Bodies& bodies, Team& team) {
  lists_.swap(next_lists_);
  arena_.swap(next_arena_);
  next_arena_.reset();
  team.for_ranges("adopt contacts", tiles_.size, bodies_per_copy, [&](std::size_t begin, std::size_t end, std::size_t) {
    std::copy(&next_ranges_[begin], next_ranges_.data() + end, &bodies.contacts[begin]);
  });
}

ContactRange ContactStore::copy_to(Buffer<Contact>& contacts, Buffer<Manifold>& manifolds,
                                   const ContactRange& range) const {
  const auto first = static_cast<std::uint32_t>(contacts.size());
  for (Contact contact : contacts_in(range)) {
    if (contact.manifold != none) {
      manifolds.push_back(manifold_of(contact, range));
      contact.manifold = static_cast<std::uint32_t>(manifolds.size() - 1);
    }
    contacts.push_back(contact);
  }
  return {asleep, first, range.count};
}

void ContactStore::put_away(ContactRange& range) {
  if (range.list != asleep) range = copy_to(sleeping_contacts_, sleeping_manifolds_, range);
}

void ContactStore::collect_garbage(Bodies& bodies) {
  if (sleeping_contacts_.size() <= 2 * live_when_collected_ + bodies.size()) return;
  std::size_t live_contacts = 0;
  std::size_t live_manifolds = 0;
  for (const ContactRange& range : bodies.contacts) {
    if (range.list != asleep) continue;
    live_contacts += range.count;
    for (const Contact& contact : contacts_in(range)) live_manifolds += contact.manifold != none ? 1 : 0;
  }
  if (2 * live_contacts < sleeping_contacts_.size()) {
    Buffer<Contact> contacts(memory_);
    Buffer<Manifold> manifolds(memory_);
    contacts.reserve(live_contacts);
    manifolds.reserve(live_manifolds);
    for (ContactRange& range : bodies.contacts) {
      if (range.list == asleep) range = copy_to(contacts, manifolds, range);
    }
    sleeping_contacts_.swap(contacts);
    sleeping_manifolds_.swap(manifolds);
  }
  live_when_collected_ = live_contacts;
}

}  // namespace scree

#include "contacts/contact_store.hpp"

#include <algorithm>

namespace scree {

ContactStore::ContactStore(SlabPool& pool, Memory* memory)
    : memory_(memory),
      arena_(pool),
      next_arena_(pool),
      lists_(memory),
      next_lists_(memory),
      sleeping_contacts_(memory),
      sleeping_manifolds_(memory) {}

void ContactStore::start_next_lists(std::size_t tile_count) {
  next_arena_.reset();
  lists_.reserve(tile_count);
  next_lists_.resize(tile_count);
}

ContactList ContactStore::allocate_next_list(std::uint32_t tile, std::size_t contacts, std::size_t manifolds) {
  return next_lists_[tile] = {next_arena_.allocate<Contact>(contacts), next_arena_.allocate<Manifold>(manifolds)};
}

void ContactStore::adopt_next_lists(Bodies& bodies, Team& team) {
  lists_.swap(next_lists_);
  arena_.swap(next_arena_);
  next_arena_.reset();

  const Tiling tiles = bodies.tiles();
  team.for_each("index contacts", tiles.count(), [&](std::size_t block, std::size_t) {
    const auto tile = static_cast<std::uint32_t>(block);
    ContactRange* ranges = bodies.contacts.data();
    std::fill(ranges + tiles.begin(tile), ranges + tiles.end(tile), ContactRange{.list = tile});
    const std::span<const Contact> contacts = lists_[tile].contacts;
    for (auto i = static_cast<std::uint32_t>(contacts.size()); i-- > 0;) {
      ContactRange& range = ranges[std::min(contacts[i].a, contacts[i].b)];
      range.first = i;
      ++range.count;
    }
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

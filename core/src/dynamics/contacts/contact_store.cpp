#include "dynamics/contacts/contact_store.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "parallel/collect.hpp"

namespace scree {

namespace {

bool any_contact(const Contact& /*contact*/) { return true; }

}  // namespace

ContactStore::ContactStore(SlabPool& pool, Memory* memory)
    : memory_(memory),
      arena_(pool),
      next_arena_(pool),
      ranges_arena_(pool),
      lists_(memory),
      next_lists_(memory),
      saved_ranges_(memory),
      degrees_(memory),
      sleeping_(memory),
      carried_(memory) {}

void ContactStore::start_next_lists(Tiling tiles, bool reordered, Team& team) {
  tiles_ = tiles;
  // After a step that failed half way, some of the present lists are in the next arena.
  if (!arenas_mixed_) next_arena_.reset();
  in_place_ = !reordered;
  arenas_mixed_ = arenas_mixed_ || in_place_;
  lists_.reserve(tiles.count());
  next_lists_.resize(tiles.count());
  ranges_arena_.reset();
  if (!in_place_) next_ranges_ = ranges_arena_.allocate_large<ContactRange>(tiles.size);
  degrees_.resize(tiles.size);
  team.for_bodies("clear degrees", tiles.size, [&](BodyIndex begin, BodyIndex end) {
    std::fill(&degrees_[begin], degrees_.data() + end, Degree{});
  });
}

ContactList ContactStore::allocate_next_list(std::size_t contacts, std::size_t manifolds, bool surfaces,
                                             bool accumulated) {
  ContactList list;
  std::tie(list.contacts, list.manifolds, list.surfaces, list.accumulated) =
      next_arena_.allocate_together<Contact, Manifold, ContactSurface, AccumulatedImpulse>(
          {contacts, manifolds, surfaces ? contacts : 0, accumulated ? contacts : 0});
  return list;
}

void ContactStore::finish_next_list(std::uint32_t tile, const ContactList& list, Bodies& bodies) {
  const BodyIndex end = tiles_.end(tile);
  const BodyIndex begin = tiles_.begin(tile);
  ContactRange* const ranges =
      in_place_ ? bodies.contacts.edit(begin, end - begin).data() - begin : next_ranges_.data();
  std::array<std::uint32_t, Tiling::longest> ends;
  std::fill_n(ends.begin(), end - begin, 0);
  for (std::uint32_t place = 0; const Contact& contact : list.contacts) ends[contact.owner() - begin] = ++place;
  for (std::uint32_t index = begin, first = 0; index < end; ++index) {
    const std::uint32_t next = std::max(ends[index - begin], first);
    ranges[index] = {tile, first, next - first};
    first = next;
  }
  next_lists_[tile] = list;
  if (!in_place_) return;
  const ContactList old = std::exchange(lists_[tile], list);
  arena_.give_back(old.contacts, old.manifolds, old.surfaces, old.accumulated);
}

void ContactStore::adopt_next_lists(Bodies& bodies, Team& team) {
  lists_.swap(next_lists_);
  arena_.swap(next_arena_);
  next_arena_.reset();
  arenas_mixed_ = false;
  carried_.clear();
  if (in_place_) return;
  team.for_bodies("adopt contacts", tiles_.size, [&](BodyIndex begin, BodyIndex end) {
    std::copy(&next_ranges_[begin], next_ranges_.data() + end, bodies.contacts.edit(begin, end - begin).data());
  });
  ranges_arena_.reset();
}

void ContactStore::Shelf::set(std::size_t place, const Contact& contact, std::size_t manifold_place,
                              const Manifold* manifold) {
  Contact& copy = contacts.edit(place) = contact;
  if (manifold == nullptr) return;
  copy.manifold = static_cast<std::uint32_t>(manifold_place);
  contact.copy_manifold(manifold, manifolds.edit(manifold_place, contact.manifold_places()).data());
}

void ContactStore::Shelf::add(const Contact& contact, const Manifold* manifold) {
  const std::size_t manifold_place = manifolds.size();
  if (manifold != nullptr) manifolds.extend(contact.manifold_places());
  contacts.extend(1);
  set(contacts.size() - 1, contact, manifold_place, manifold);
}

void ContactStore::Shelf::clear() {
  contacts.clear();
  manifolds.clear();
}

template <class Test, class Add>
void ContactStore::list_contacts(const ContactRange& range, const Test& test, const Add& add) const {
  for (const Contact& contact : contacts_in(range)) {
    if (test(contact)) add(contact, contact.manifold != none ? &manifold_of(contact, range) : nullptr);
  }
}

template <class Test>
ContactRange ContactStore::copy_to(Shelf& to, const ContactRange& range, const Test& test) const {
  const std::uint32_t first = to.size();
  list_contacts(range, test, [&](const Contact& contact, const Manifold* manifold) { to.add(contact, manifold); });
  return {asleep, first, to.size() - first};
}

template <class List, class Done>
void ContactStore::append(Shelf& to, std::size_t count, const List& list, const Done& done, Team& team) {
  struct Place {
    std::uint32_t contact = 0;
    std::uint32_t manifold = 0;

    void pass(const Contact& one, const Manifold* its_manifold) {
      ++contact;
      manifold += its_manifold != nullptr ? one.manifold_places() : 0;
    }
  };
  const Blocks blocks(count, 256);
  Blocks::Each<Place> starts;
  blocks.run(&team, "count contacts to shelve", [&](std::size_t begin, std::size_t end, std::size_t block) {
    Place size;
    for (std::size_t i = begin; i < end; ++i)
      list(i, [&](const Contact& contact, const Manifold* manifold) { size.pass(contact, manifold); });
    starts[block] = size;
  });
  Place total{to.size(), static_cast<std::uint32_t>(to.manifolds.size())};
  for (Place& start : std::span(starts).first(blocks.count()))
    start = std::exchange(total, {total.contact + start.contact, total.manifold + start.manifold});
  to.manifolds.reserve(total.manifold);
  to.contacts.resize(total.contact);
  to.manifolds.resize(total.manifold);
  blocks.run(&team, "shelve contacts", [&](std::size_t begin, std::size_t end, std::size_t block) {
    Place place = starts[block];
    for (std::size_t i = begin; i < end; ++i) {
      const std::uint32_t first = place.contact;
      list(i, [&](const Contact& contact, const Manifold* manifold) {
        to.set(place.contact, contact, place.manifold, manifold);
        place.pass(contact, manifold);
      });
      done(i, first, place.contact - first);
    }
  });
}

void ContactStore::take_over(const ContactStore& inner, FunctionRef<ContactRange&(BodyIndex)> range_of,
                             const Bodies& bodies, Team& team) {
  const auto had_no_share = [&](const Contact& contact) {
    return !bodies.is_awake(bodies.slots[contact.partner].index);
  };
  const auto list = [&](BodyIndex index, const auto& add) {
    if (bodies.traits[index].has(Traits::Fixed)) list_contacts(range_of(index), had_no_share, add);
    inner.list_contacts(bodies.contacts[index], any_contact, add);
  };
  const auto done = [&](BodyIndex index, std::uint32_t first, std::uint32_t count) {
    range_of(index) = {carried, first, count};
  };
  append(carried_, bodies.awake_count, list, done, team);
}

template <class OwnerAt>
void ContactStore::shelve(Shelf& to, std::size_t count, const OwnerAt& owner_at, Bodies& bodies, Team& team) const {
  const auto list = [&](std::size_t i, const auto& add) {
    if (owner_at(i) == none) return;
    const ContactRange range = bodies.contacts[owner_at(i)];
    const auto is_kept = [&](const Contact& contact) { return contact.touches() || range.list == asleep; };
    list_contacts(range, is_kept, add);
  };
  const auto done = [&](std::size_t i, std::uint32_t first, std::uint32_t kept) {
    if (owner_at(i) != none) bodies.contacts.edit(owner_at(i)) = {asleep, first, kept};
  };
  append(to, count, list, done, team);
}

void ContactStore::put_away(std::span<const BodyIndex> owners, Bodies& bodies, Team& team) {
  const auto owner_at = [&](std::size_t i) { return bodies.contacts[owners[i]].list != asleep ? owners[i] : none; };
  shelve(sleeping_, owners.size(), owner_at, bodies, team);
}

void ContactStore::put_away(ContactRange& range, FunctionRef<bool(const Contact&)> keeps) {
  range = copy_to(sleeping_, range, keeps);
}

void ContactStore::reserve_sleeping(std::size_t more_contacts) {
  sleeping_.contacts.reserve(sleeping_.contacts.size() + more_contacts);
  sleeping_.manifolds.reserve(sleeping_.manifolds.size() + 2 * more_contacts);
}

void ContactStore::collect_garbage(Bodies& bodies, Team& team) {
  if (sleeping_.contacts.size() <= 2 * live_when_collected_ + bodies.size()) return;
  const auto owner_at = [&](std::size_t i) {
    return bodies.contacts[i].list == asleep ? static_cast<BodyIndex>(i) : none;
  };
  std::atomic<std::size_t> live_contacts{0};
  Blocks(bodies.size()).run(&team, "count live contacts", [&](std::size_t begin, std::size_t end, std::size_t) {
    std::size_t sum = 0;
    for (std::size_t i = begin; i < end; ++i) sum += owner_at(i) != none ? bodies.contacts[i].count : 0;
    live_contacts += sum;
  });
  if (2 * live_contacts < sleeping_.contacts.size()) {
    Shelf live(memory_);
    shelve(live, bodies.size(), owner_at, bodies, team);
    sleeping_ = std::move(live);
  }
  live_when_collected_ = live_contacts;
}

void ContactStore::reserve_for_save(const ContactStore& from, const Bodies& owners) {
  std::size_t contacts = from.carried_.contacts.size();
  std::size_t manifolds = from.carried_.manifolds.size();
  for (const ContactList& list : from.lists_) {
    contacts += list.contacts.size();
    manifolds += list.manifolds.size();
  }
  carried_.contacts.reserve(contacts);
  carried_.manifolds.reserve(manifolds);
  saved_ranges_.reserve(owners.awake_count);
}

void ContactStore::save_awake(const ContactStore& from, const Bodies& owners) {
  carried_.clear();
  saved_ranges_.resize(owners.awake_count);
  for (BodyIndex index = 0; index < owners.awake_count; ++index) {
    ContactRange& range = saved_ranges_[index] = owners.contacts[index];
    if (range.list == asleep) continue;
    range = from.copy_to(carried_, range, any_contact);
    range.list = carried;
  }
}

void ContactStore::reserve_for_restore(const ContactStore& saved, Tiling tiles) {
  carried_.contacts.reserve(saved.carried_.contacts.size());
  carried_.manifolds.reserve(saved.carried_.manifolds.size());
  lists_.reserve(tiles.count());
}

void ContactStore::restore_awake(const ContactStore& saved, Bodies& owners) {
  clear_lists(owners);
  carried_.contacts.edit_all().append(saved.carried_.contacts);
  carried_.manifolds.edit_all().append(saved.carried_.manifolds);
  std::ranges::copy(saved.saved_ranges_, owners.contacts.edit(0, owners.awake_count).begin());
}

void ContactStore::add(ContactRange& range, const Contact& contact, const WideManifold& manifold) {
  if (range.count == 0) range = {asleep, sleeping_.size(), 0};
  sleeping_.add(contact, contact.kind != ContactKind::Balls ? &manifold : nullptr);
  ++range.count;
}

void ContactStore::clear_lists(const Bodies& bodies) {
  release_lists();
  lists_.assign(bodies.tiles().count(), {});
}

void ContactStore::release_lists() {
  lists_.clear();
  arena_.reset();
  next_arena_.reset();
  arenas_mixed_ = false;
  carried_.clear();
}

}  // namespace scree

// Finds the last step's contacts between two bodies, in a time that hardly grows with how many either has.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "collision/narrowphase/inputs.hpp"
#include "parallel/worker_scratch.hpp"
#include "simd/prefetch.hpp"

namespace scree {

struct EarlierContact {
  const Contact* contact = nullptr;
  const Manifold* manifold = nullptr;  ///< null between balls
  bool changed_hands = false;          ///< whether the other body owned it
};

/// Each thread has its own, and clears it for each list of pairs.
class EarlierContacts {
 public:
  explicit EarlierContacts(Memory* memory) : indexes_(memory), entries_(memory), all_(memory) {}

  void clear() {
    indexes_.clear();
    entries_.clear();
  }

  /// The first contact of a pair, or an empty one.
  EarlierContact first(const NarrowInputs& in, BodyIndex owner, BodyIndex partner) {
    const Place place = place_of(in, owner, partner);
    if (place.contact == nullptr) return {};
    prefetch(place.contact + 16);
    EarlierContact earlier{.contact = place.contact, .changed_hands = place.owner != owner};
    if (place.contact->manifold != none) {
      earlier.manifold = &in.contacts.manifold_of(*place.contact, in.bodies.contacts[place.owner]);
      prefetch(earlier.manifold + 8, sizeof(WideManifold));
    }
    return earlier;
  }

  /// Lists those of a pair that have manifolds, for `between`.
  void list(const NarrowInputs& in, BodyIndex owner, BodyIndex partner);
  /// Of those, keeps the ones that were with this image of the partner. A pair that has only one image now keeps them
  /// all if none was, so that a body which has been wrapped is still warm-started on a floor much wider than the box.
  void keep_those_of(const Image& image, bool is_only_image, const Bodies& bodies, BodyIndex owner, BodyIndex partner);
  /// The listed contacts whose `Manifold::parts` is this.
  [[nodiscard]] std::span<const EarlierContact> between(std::uint32_t parts) const {
    const auto parts_of = [](const EarlierContact& earlier) { return earlier.manifold->parts; };
    const EarlierContact* const first = std::ranges::lower_bound(all_, parts, {}, parts_of);
    const EarlierContact* end = first;
    while (end != all_.end() && parts_of(*end) == parts) ++end;
    return {first, end};
  }

  void reserve_like(const EarlierContacts& other) {
    using E = EarlierContacts;
    reserve_fields_like(*this, other, &E::indexes_, &E::entries_, &E::all_);
  }

 private:
  struct Place {
    const Contact* contact;
    BodyIndex owner;
  };

  /// Where the contacts with one partner start, among all those of their owner. They are always consecutive.
  struct Entry {
    Slot partner;
    std::uint32_t first;
  };

  /// The entries of one owner, which are sorted by partner.
  struct Index {
    BodyIndex owner;
    std::size_t begin;
    std::size_t end;
  };

  Place place_of(const NarrowInputs& in, BodyIndex owner, BodyIndex partner) {
    if (in.is_new_pair(owner, partner)) return {nullptr, owner};
    const Contact* const contact = search(in, owner, partner);
    if (contact != nullptr || !in.reordered) return {contact, owner};
    return {search(in, partner, owner), partner};  // NOLINT(readability-suspicious-call-argument)
  }

  const Contact* search(const NarrowInputs& in, BodyIndex owner, BodyIndex partner) {
    constexpr std::size_t most_to_scan = 96;
    const std::span<const Contact> contacts = in.contacts.contacts_in(in.bodies.contacts[owner]);
    const Slot slot = in.bodies.poses[partner].slot;
    if (contacts.size() > most_to_scan) [[unlikely]]
      return look_up(contacts, owner, slot);
    for (const Contact& contact : contacts) {
      if (contact.partner == slot) return &contact;
    }
    return nullptr;
  }

  const Contact* look_up(std::span<const Contact> contacts, BodyIndex owner, Slot partner);

  Buffer<Index> indexes_;  ///< sorted by owner
  Buffer<Entry> entries_;
  Buffer<EarlierContact> all_;  ///< sorted by parts
};

}  // namespace scree

#pragma once

#include <cstdint>
#include <span>

#include "bodies/bodies.hpp"
#include "contacts/contact.hpp"
#include "parallel/arena.hpp"
#include "parallel/buffer.hpp"
#include "parallel/team.hpp"

namespace scree {

/// Contacts in the order of their owners, and the manifolds that they index.
struct ContactList {
  std::span<Contact> contacts;
  std::span<Manifold> manifolds;
};

/// Every contact: a list for each tile of awake bodies, written afresh by each step, and one for sleeping bodies.
/// A body finds its own through its `ContactRange`, which goes wherever the body does, so rows can change freely.
class ContactStore {
 public:
  ContactStore(SlabPool& pool, Memory* memory);

  [[nodiscard]] std::span<const ContactList> lists() const { return lists_; }
  [[nodiscard]] std::span<const Contact> contacts_in(const ContactRange& range) const {
    if (range.count == 0) return {};
    return {(range.list == asleep ? sleeping_contacts_.data() : lists_[range.list].contacts.data()) + range.first,
            range.count};
  }
  [[nodiscard]] const Manifold& manifold_of(const Contact& contact, const ContactRange& range) const {
    return range.list == asleep ? sleeping_manifolds_[contact.manifold]
                                : lists_[range.list].manifolds[contact.manifold];
  }

  /// The next lists are built beside the present ones, which stay whole until `adopt_next_lists`.
  void start_next_lists(std::size_t tile_count);
  ContactList allocate_next_list(std::uint32_t tile, std::size_t contacts, std::size_t manifolds);
  void adopt_next_lists(Bodies& bodies, Team& team);

  /// Copies the contacts of a body that is falling asleep to where later steps will not overwrite them.
  void put_away(ContactRange& range);
  /// Drops the contacts of bodies that have woken since, once they are worth a pass over the bodies.
  void collect_garbage(Bodies& bodies);

 private:
  static constexpr std::uint32_t asleep = none;

  ContactRange copy_to(Buffer<Contact>& contacts, Buffer<Manifold>& manifolds, const ContactRange& range) const;

  Memory* memory_;
  Arena arena_;
  Arena next_arena_;
  Buffer<ContactList> lists_;
  Buffer<ContactList> next_lists_;
  Buffer<Contact> sleeping_contacts_;
  Buffer<Manifold> sleeping_manifolds_;
  std::size_t live_when_collected_ = 0;
};

}  // namespace scree

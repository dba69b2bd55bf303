#pragma once

#include <cstdint>
#include <span>
#include <tuple>

#include "dynamics/contacts/contact.hpp"
#include "model/bodies/bodies.hpp"
#include "parallel/arena.hpp"
#include "parallel/buffer.hpp"
#include "parallel/team.hpp"

namespace scree {

/// Contacts in the order of their owners, and the manifolds that they index.
struct ContactList {
  std::span<Contact> contacts;
  std::span<Manifold> manifolds;
  std::span<ContactSurface> surfaces;         ///< by contact, if any is `Overridden`
  std::span<AccumulatedImpulse> accumulated;  ///< by contact, if contacts are reported
  std::uint32_t touching = 0;
  std::uint32_t crossing = 0;         ///< of those, how many reach a dynamic body in another tile
  std::uint32_t left_to_cast = 0;     ///< these do not count as touching
  std::uint32_t proxy_bound = 0;      ///< its sum over the lists bounds the contacts of high-degree bodies
  bool has_foreign_supports = false;  ///< whether a kinematic body owns a contact that the solver takes

  [[nodiscard]] std::size_t bytes() const { return contacts.size_bytes() + manifolds.size_bytes(); }
  /// Null between balls.
  [[nodiscard]] const Manifold* manifold_of(const Contact& contact) const {
    return contact.kind != ContactKind::Balls ? &manifolds[contact.manifold] : nullptr;
  }
};

/// How many contacts an awake body has with other dynamic bodies.
struct Degree {
  std::uint16_t inside = 0;  ///< of those in its own tile's list, counted as far as it can hold
  // These are from dynamics/contacts/supports.hpp.
  bool has_slow_mode : 1 = false;
  bool has_feet : 1 = false;  ///< several faces or lines bear it, side by side
  bool is_wedged : 1 = false;
  bool flies_into_wedge : 1 = false;  ///< the solver is to take its `Distant` contacts too
  std::uint32_t outside = 0;          ///< of those in other tiles' lists, where a contact with a fixed body counts too

  std::uint32_t carried = 0;  ///< of those in any list, with much smaller bodies

  /// A high-degree body has too many to give each a colour.
  static constexpr std::uint32_t most_inside = 28;
  static constexpr std::uint32_t most_outside = 20;
  [[nodiscard]] bool has_high_degree() const { return inside > most_inside || outside > most_outside; }
};

/// Every contact: a list for each tile of awake bodies, written afresh by each step, and one for sleeping bodies.
/// A body finds its own through its `ContactRange`, which goes wherever the body does, so indices can change freely.
class ContactStore {
 public:
  ContactStore(SlabPool& pool, Memory* memory);

  [[nodiscard]] std::span<const ContactList> lists() const { return lists_; }
  /// By body index, for the step that made the lists.
  [[nodiscard]] std::span<const Degree> degrees() const { return degrees_; }
  [[nodiscard]] std::span<const Contact> contacts_in(const ContactRange& range) const {
    if (range.count == 0) return {};
    const Contact* const first =
        range.list < carried ? lists_[range.list].contacts.data() : shelf(range).contacts.data();
    return {first + range.first, range.count};
  }
  [[nodiscard]] std::span<Contact> edit(const ContactRange& range) {
    if (range.count == 0) return {};
    if (range.list < carried) return lists_[range.list].contacts.subspan(range.first, range.count);
    return (range.list == asleep ? sleeping_ : carried_).contacts.edit(range.first, range.count);
  }
  [[nodiscard]] const Manifold& manifold_of(const Contact& contact, const ContactRange& range) const {
    return range.list < carried ? lists_[range.list].manifolds[contact.manifold]
                                : shelf(range).manifolds[contact.manifold];
  }
  /// Blank if the contact has none.
  [[nodiscard]] WideManifold copy_of_manifold(const Contact& contact, const ContactRange& range) const {
    WideManifold copy;
    if (contact.manifold != none) contact.copy_manifold(&manifold_of(contact, range), &copy);
    return copy;
  }

  /// The next lists are built beside the present ones. Unless the bodies were `reordered`, only a tile's own task reads
  /// its present list, which is freed as soon as the next is finished. Otherwise all last until `adopt_next_lists`.
  void start_next_lists(Tiling tiles, bool reordered, Team& team);
  ContactList allocate_next_list(std::size_t contacts, std::size_t manifolds, bool surfaces, bool accumulated);
  /// They start at zero, and the tiles' tasks count into them.
  [[nodiscard]] std::span<Degree> next_degrees() { return degrees_; }
  /// Notes each body's range while the list is still in cache.
  void finish_next_list(std::uint32_t tile, const ContactList& list, Bodies& bodies);
  void adopt_next_lists(Bodies& bodies, Team& team);

  /// For the awake bodies, which have taken this step in parts. Gives each a range, which lasts until the next lists
  /// are adopted, with its contacts in `inner`. A kinematic one also keeps those that it had before the parts, in
  /// range_of(index), with partners that had no share in them.
  void take_over(const ContactStore& inner, FunctionRef<ContactRange&(BodyIndex)> range_of, const Bodies& bodies,
                 Team& team);

  /// Copies the contacts of bodies that are falling asleep to where later steps will not overwrite them. It forgets
  /// those that are apart: such a partner is in another island, and may change its shape without waking this one.
  void put_away(std::span<const BodyIndex> owners, Bodies& bodies, Team& team);
  /// The same between steps, for the contacts that pass a test. It cannot fail once there is room for the whole range.
  void put_away(ContactRange& range, FunctionRef<bool(const Contact&)> keeps);
  void reserve_sleeping(std::size_t more_contacts);
  /// Drops the contacts of bodies that have woken since, once they are worth a pass over the bodies.
  void collect_garbage(Bodies& bodies, Team& team);

  // A snapshot shares the sleepers' shelf, by `state()`. These four copy the awake bodies' other contacts, which are
  // carried until the next step has read them. Only the two that reserve can fail.
  void reserve_for_save(const ContactStore& from, const Bodies& owners);
  void save_awake(const ContactStore& from, const Bodies& owners);
  void reserve_for_restore(const ContactStore& saved, Tiling tiles);
  void restore_awake(const ContactStore& saved, Bodies& owners);

  // Loaded contacts are kept as the sleepers' are.
  /// Adds a contact, with its manifold unless it is between balls, to the range that was added to last or an empty one.
  void add(ContactRange& range, const Contact& contact, const WideManifold& manifold);
  /// Leaves an empty list for each tile.
  void clear_lists(const Bodies& bodies);
  /// Leaves no list, and gives their memory back to the pool.
  void release_lists();

  static constexpr auto state() { return std::tuple(&ContactStore::sleeping_, &ContactStore::live_when_collected_); }

 private:
  static constexpr std::uint32_t asleep = none;
  static constexpr std::uint32_t carried = none - 1;

  /// Contacts that are in no tile's list.
  struct Shelf {
    explicit Shelf(Memory* memory) : contacts(memory), manifolds(memory) {}

    Tracked<Contact> contacts;
    Tracked<Manifold> manifolds;

    void set(std::size_t place, const Contact& contact, std::size_t manifold_place, const Manifold* manifold);
    void add(const Contact& contact, const Manifold* manifold);
    void clear();
    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(contacts.size()); }
    static constexpr auto state() { return std::tuple(&Shelf::contacts, &Shelf::manifolds); }
  };

  [[nodiscard]] const Shelf& shelf(const ContactRange& range) const {
    return range.list == asleep ? sleeping_ : carried_;
  }
  /// Copies the contacts that pass a test, and returns where they are, as if it were the sleepers' shelf.
  template <class Test>
  ContactRange copy_to(Shelf& to, const ContactRange& range, const Test& test) const;
  /// For each i below `count`, copies what list(i, add) passes to add(contact, its manifold or null) to the end of a
  /// shelf, and calls done(i, the first, how many). If it throws, nothing has changed.
  template <class List, class Done>
  static void append(Shelf& to, std::size_t count, const List& list, const Done& done, Team& team);
  template <class Test, class Add>
  void list_contacts(const ContactRange& range, const Test& test, const Add& add) const;
  /// Moves the touching contacts of owner_at(i), for each i below `count`, to the end of what will be the sleepers'
  /// shelf. It passes over `none`.
  template <class OwnerAt>
  void shelve(Shelf& to, std::size_t count, const OwnerAt& owner_at, Bodies& bodies, Team& team) const;

  Memory* memory_;
  Arena arena_;
  Arena next_arena_;
  Arena ranges_arena_;
  Buffer<ContactList> lists_;
  Buffer<ContactList> next_lists_;
  Tiling tiles_;
  bool in_place_ = false;
  bool arenas_mixed_ = false;
  std::span<ContactRange> next_ranges_;  ///< unless the lists are replaced in place
  Buffer<ContactRange> saved_ranges_;    ///< in a snapshot, those of the awake bodies
  Buffer<Degree> degrees_;
  Shelf sleeping_;
  Shelf carried_;
  std::size_t live_when_collected_ = 0;
};

}  // namespace scree

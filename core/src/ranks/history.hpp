#pragma once

#include <span>
#include <vector>

#include "dynamics/contacts/contact_store.hpp"
#include "model/shapes/shape_table.hpp"
#include "ranks/global_id_map.hpp"
#include "state/checkpoint/frames.hpp"

namespace scree::distributed {

/// Last step's contacts, on their way to the ranks that will solve them next.
///
/// Each is given to one of its bodies, its *holder*, and goes wherever that body or a ghost of it does. The rank that
/// solves a pair has both bodies, so it is sure to get the record.
class History {
 public:
  History(Bodies& bodies, const ShapeTable& shapes, ContactStore& contacts, const std::uint32_t& step_number,
          const GlobalIdMap& ids)
      : bodies_(bodies), shapes_(shapes), contacts_(contacts), step_number_(step_number), ids_(ids) {}

  [[nodiscard]] bool empty() const { return records_.empty(); }

  /// Moves here the contacts that may change ranks: those of ghosts, and of the bodies that are leaving (by slot).
  void take(const std::vector<bool>& leaving);
  /// Adds a copy of every contact.
  void copy_all();
  /// Gives the world each contact whose two bodies it holds, and drops the rest.
  void install(Team& team);

  /// Writes the contacts whose holders are these bodies.
  void write(checkpoint::Encoder& out, std::span<const Slot> holders);
  void read(checkpoint::Decoder& in);
  void forget_held_by(std::span<const Slot> holders);

 private:
  /// It is kept as if the holder had both the lower index and the lower slot.
  struct Record {
    Contact contact;  ///< its manifold is in `manifolds_`
    GlobalId holder = 0;
    GlobalId other = 0;
    std::array<std::uint32_t, 2> shapes{};  ///< of the two bodies, when the contact was found
  };

  [[nodiscard]] bool is_live(BodyIndex owner, const Contact& contact) const;
  [[nodiscard]] std::uint32_t shape_of(Slot slot) const;
  [[nodiscard]] WideManifold manifold_of(const Record& record) const;
  [[nodiscard]] std::span<Record> held_by(Slot holder);
  void sort_by_holder();
  void add(BodyIndex owner, const Contact& contact, Slot holder);
  void keep(Record record, const WideManifold& manifold);
  void install(Slot holder, std::span<const Record> records);

  Bodies& bodies_;
  const ShapeTable& shapes_;
  ContactStore& contacts_;
  const std::uint32_t& step_number_;
  const GlobalIdMap& ids_;
  std::vector<Record> records_;
  std::vector<WideManifold> manifolds_;
  bool is_sorted_ = true;  ///< by holder
};

}  // namespace scree::distributed

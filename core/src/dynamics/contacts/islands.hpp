// Finds the islands of a step: the sets of dynamic bodies that its contacts and joints join.
#pragma once

#include <cstdint>
#include <span>

#include "collision/broadphase/pair.hpp"
#include "dynamics/contacts/contact_store.hpp"
#include "model/joints/joint_list.hpp"
#include "parallel/union_find.hpp"

namespace scree {

/// A *piece* is as much of an island as hangs together within one tile. Most islands are one piece, and their tile's
/// task can deal with them alone. Both an island and a piece are named by their lowest body index.
class Islands {
 public:
  explicit Islands(Memory* memory)
      : sets(memory), pieces_(memory), leads_out_(memory), crossings_(memory), crossings_by_tile_(memory) {}

  void find(std::span<const ContactList> lists, const JointList& joints, const Tiling& tiles, Team& team);

  [[nodiscard]] BodyIndex island_of(BodyIndex index) { return sets.find(index); }
  /// The place of a body's piece in its tile.
  [[nodiscard]] std::uint32_t piece_of(BodyIndex index) const { return pieces_[index]; }
  /// Whether this is a piece of an island that has others. It is false for a body that names no piece.
  [[nodiscard]] bool is_shared_piece(BodyIndex index, BodyIndex first_of_tile) {
    return (leads_out_[index] != 0) | ((first_of_tile + pieces_[index] == index) & !sets.is_root(index));
  }
  [[nodiscard]] bool any_shared_piece() const { return any_crossing_; }

  UnionFind sets;

 private:
  void find_pieces(std::span<const Contact> contacts, std::span<const JointLink> links, BodyIndex first, BodyIndex end,
                   std::span<BodyPair>& crossings);

  Buffer<std::uint16_t> pieces_;
  Buffer<std::uint8_t> leads_out_;  ///< by piece: whether it has a contact or a joint with a later tile
  Buffer<BodyPair> crossings_;
  Buffer<std::span<BodyPair>> crossings_by_tile_;
  bool any_crossing_ = false;
};

}  // namespace scree

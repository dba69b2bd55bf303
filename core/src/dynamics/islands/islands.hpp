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
  Islands(SlabPool& pool, Memory* memory) : sets(memory), pieces_(memory), leads_out_(memory), arena_(pool) {}

  void find(std::span<const ContactList> lists, const JointList& joints, const Tiling& tiles, Team& team);

  [[nodiscard]] BodyIndex island_of(BodyIndex index) { return sets.find(index); }
  /// By body index: the place of its piece's first body in the tile.
  [[nodiscard]] std::span<const std::uint16_t> pieces() const { return pieces_; }
  /// 1 if the body is the first of its `piece`, and its island has others; or else 0.
  [[nodiscard]] unsigned reaches_other_tiles(BodyIndex index, BodyIndex piece) {
    return leads_out_[index] | ((index == piece ? 1U : 0U) & (sets.is_root(index) ? 0U : 1U));
  }
  [[nodiscard]] bool any_reaches_other_tiles() const { return any_crossing_; }

  UnionFind sets;

 private:
  void find_pieces(std::span<const Contact> contacts, std::span<const JointLink> links, BodyIndex first, BodyIndex end,
                   std::span<BodyPair>& crossings);

  Buffer<std::uint16_t> pieces_;
  Buffer<std::uint8_t> leads_out_;  ///< by piece: whether it has a contact or a joint with a later tile
  bool any_crossing_ = false;
  Arena arena_;  ///< used only during `find`
};

}  // namespace scree

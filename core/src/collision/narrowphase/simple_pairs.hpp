// Lists the pending contacts between bodies of one convex part, which are nearly all the pairs of most scenes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "collision/narrowphase/candidate.hpp"

namespace scree::SCREE_ISA {

/// It compares a partner with all of an owner's earlier ones at once, in lanes, so that no branch depends on whether or
/// where it is found. It serves while bodies keep their indices and shapes, and leaves other pairs to its caller.
class SimplePairs {
 public:
  SimplePairs(const NarrowInputs& in, NarrowScratch& scratch) : in_(in), scratch_(scratch) {}

  [[nodiscard]] bool can_serve() const { return !in_.reordered && !in_.afresh && !in_.bodies.reshaped; }

  /// Lists pairs from the front, up to those of `last_owner`, until it comes to one that is not simple. Returns how
  /// many it has taken.
  std::size_t add(std::span<const BodyPair> pairs, BodyIndex last_owner);

 private:
  void copy_partners(std::uint32_t list);

  const NarrowInputs& in_;
  NarrowScratch& scratch_;
  std::uint32_t copied_ = none;  ///< the list whose partners are in `NarrowScratch::partners`
  ContactList list_;
};

}  // namespace scree::SCREE_ISA

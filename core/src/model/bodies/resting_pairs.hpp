// The pairs of awake bodies with static or sleeping ones.
#pragma once

#include <cstdint>
#include <span>

#include "collision/broadphase/pair.hpp"
#include "collision/broadphase/pair_tree.hpp"
#include "model/bodies/bodies.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

/// A tree of resting bodies, and what speeds up a step's searches where its boxes alone would be slow.
struct RestingSearch {
  /// Solid where normal · x < offset. With no normal and a positive offset, that is everywhere.
  struct HalfSpace {
    Position normal;
    double offset;
    Slot slot;
  };

  explicit RestingSearch(Memory* memory) : pair_tree(memory), half_spaces(memory) {}

  const BoundsTree* tree = nullptr;
  /// Whether `pair_tree` is searched instead, because filters keep most overlapping bodies apart.
  bool is_filtered = false;
  PairTree pair_tree;
  /// The tree's unbounded bodies, if there are many.
  Buffer<HalfSpace> half_spaces;
};

}  // namespace scree

#ifdef SCREE_ISA
namespace scree::SCREE_ISA {

/// Makes `search` ready for `find_resting_pairs`, and returns it. `tree` must be tidy.
const RestingSearch& prepare_resting_search(const Bodies& bodies, const ShapeTable& shapes,
                                            std::span<const Bounds> boxes, const BoundsTree& tree,
                                            RestingSearch& search, Team& team);

/// Lists the pairs of a tile's bodies with resting ones whose boxes they overlap, by index and then by slot. It may
/// leave out those that cannot collide. Tiles may run at the same time.
void find_resting_pairs(const Bodies& bodies, const StepParameters& step, std::span<const Bounds> boxes,
                        const RestingSearch& search, std::uint32_t tile, Buffer<BodyPair>& pairs);

}  // namespace scree::SCREE_ISA
#endif

// In periodic space, the pairs that meet across a face of the box. They join those of the broad phase after its culls.
#pragma once

#include <cstdint>
#include <span>

#include "collision/broadphase/pair.hpp"
#include "collision/broadphase/pair_tree.hpp"
#include "collision/narrowphase/inputs.hpp"
#include "model/bodies/images.hpp"

namespace scree {

/// The images of awake bodies that reach among the bodies themselves.
struct AwakeImages {
  struct Entry {
    Image image;
    BodyIndex body = 0;
  };

  explicit AwakeImages(Memory* memory) : entries(memory), tree(memory) {}

  Buffer<Entry> entries;
  PairTree tree;     ///< of places in `entries`
  CentredBox inner;  ///< no image reaches a body that stays within this
};

}  // namespace scree

#ifdef SCREE_ISA
namespace scree::SCREE_ISA {

void list_awake_images(const Bodies& bodies, const StepParameters& step, std::span<const Bounds> boxes,
                       AwakeImages& images, Team& team);

/// These two add to a tile's pairs, and keep them in order with no repeats. `found` is scratch.
void add_awake_image_pairs(const NarrowInputs& in, std::span<const Bounds> boxes, std::uint32_t tile,
                           Buffer<BodyPair>& found, Buffer<BodyPair>& pairs);
void add_resting_image_pairs(const NarrowInputs& in, std::span<const Bounds> boxes, const BoundsTree& tree,
                             std::uint32_t tile, Buffer<BodyPair>& found, Buffer<BodyPair>& pairs);

}  // namespace scree::SCREE_ISA
#endif

// Finds which parts of two bodies may touch, where at least one is a compound.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "collision/broadphase/pair.hpp"
#include "collision/narrowphase/inputs.hpp"
#include "simd/lanes.hpp"

namespace scree::SCREE_ISA {

/// Works along one list of pairs. Small compounds are tested part against part, eight pairs of bodies at a time.
/// Larger ones go through their trees.
class PartPairFinder {
 public:
  static constexpr std::uint32_t most_parts = 8;  ///< in a small compound

  /// Lists the parts that may touch in the first of the pairs that are left, each as `pack_parts(of a, of b)`.
  /// `image` is that of b, and matters only if a body is wide.
  void find(const NarrowInputs& in, std::span<const BodyPair> left, const Image& image, Buffer<std::uint32_t>& found);

 private:
  void test_ahead(const NarrowInputs& in, std::span<const BodyPair> left);

  PerLane<const BodyPair*> tested_{};
  /// For each part of the larger body: a byte for each part of the other, with a bit for each lane.
  std::array<std::uint64_t, most_parts> results_{};
  std::size_t next_ = 0;
  std::size_t count_ = 0;
};

}  // namespace scree::SCREE_ISA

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

/// Drops the pairs of a small body and a large compound in which the body is near none of the parts, as in a drum.
void cull_by_parts(const NarrowInputs& in, Buffer<BodyPair>& pairs);

/// Works along one list of pairs. Where only a few parts of each body are in question, it tests part against part,
/// eight pairs of bodies at a time. Other pairs go through both shapes' trees.
class PartPairFinder {
 public:
  static constexpr std::uint32_t most_parts = 8;  ///< of each body, for the test in lanes

  /// Some parts of one shape. It counts any beyond `most_parts`, but does not list them.
  struct FewParts {
    std::array<std::uint32_t, most_parts> parts;
    std::uint32_t count = 0;

    void add(std::uint32_t part) { parts[count++ % most_parts] = part; }
    [[nodiscard]] bool is_complete() const { return count <= most_parts; }
  };

  /// Lists the parts that may touch in the first of the pairs that are left, each as `pack_parts(of a, of b)`.
  /// `image` is that of b, and matters only if a body is wide.
  void find(const NarrowInputs& in, std::span<const BodyPair> left, const Image& image, Buffer<std::uint32_t>& found);

 private:
  void test_ahead(const NarrowInputs& in, std::span<const BodyPair> left);

  PerLane<const BodyPair*> tested_{};
  PerLane<FewParts> of_larger_;  ///< the parts that were tested
  /// For each of those: a byte for each part of the other, with a bit for each lane.
  std::array<std::uint64_t, most_parts> results_{};
  std::size_t next_ = 0;
  std::size_t count_ = 0;
};

}  // namespace scree::SCREE_ISA

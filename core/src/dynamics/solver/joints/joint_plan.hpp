#pragma once

#include <cstddef>
#include <cstdint>

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/solver_state.hpp"

namespace scree::SCREE_ISA {

/// Loads a tile's jointed bodies, colours the joints within it, and gives the two groups their bodies and batches. The
/// tile's bodies must have been loaded, and `scratch.members` must say which are open.
void plan_joints(const SolverContext& context, std::uint32_t tile, PlanScratch& scratch, Arena& arena, Group& closed,
                 Group& open);

/// As `BatchFiller`, for joints.
class JointFiller {
 public:
  JointFiller() = default;
  JointFiller(const BatchRun& run, std::uint32_t first_batch, std::size_t colour);

  /// Takes a place in `JointList::links`.
  void add(std::uint32_t link);
  void finish();

 private:
  std::byte* batch_;
  std::uint32_t batch_size_;
  std::uint16_t lane_;
  bool alone_;
};

}  // namespace scree::SCREE_ISA

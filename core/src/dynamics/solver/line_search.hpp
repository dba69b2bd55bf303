// An impact that passes through several contacts, as when a crate lands on a board, builds up their impulses over some
// substeps. Warm starting would take as long to let them go again, and would meanwhile throw the bodies apart as a
// spring does. So while an island is being struck, all its warm-start impulses are scaled together, down to the share
// that brings its contacts to rest on average. Scaled together, they stay in balance on the light bodies in between.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/solver_state.hpp"

namespace scree::SCREE_ISA {

/// For the islands of a closed group.
class LineSearch {
 public:
  /// `first` is the tile's first body.
  LineSearch(const Group& group, std::span<PlanScratch::Member> members, BodyIndex first)
      : group_(group), members_(members), first_(first) {}

  /// Call after `accelerate`.
  void scale_warm_start(const SolverContext& context);

  /// The batches tell of each contact: one of its bodies, the sum of its normal impulses, and that of each one times
  /// the speed at which its point opens.
  void add_contact(BodyIndex body, unsigned flags, float load, float work);
  [[nodiscard]] float scale_of(BodyIndex body) const { return island_of(body).scale; }

 private:
  struct Island {
    float load;    ///< N·s: this and the next are the sums of its contacts'
    float work;    ///< J
    float effect;  ///< J: the sum of its bodies' squared impulses over their masses
    float weight;  ///< the same for the impulses of gravity and forces
    float scale;
    std::uint32_t bodies;
    std::uint32_t contacts;
    bool is_struck;
    bool is_exempt;
  };

  [[nodiscard]] const Island& island_of(BodyIndex body) const { return islands_[members_[body - first_].parent]; }
  [[nodiscard]] Island& island_of(BodyIndex body) { return islands_[members_[body - first_].parent]; }
  bool sum_bodies(const SolverContext& context);
  bool choose_scales(const SolverContext& context);

  const Group& group_;
  std::span<PlanScratch::Member> members_;
  BodyIndex first_;
  std::array<Island, Tiling::longest> islands_;  ///< by root
};

}  // namespace scree::SCREE_ISA

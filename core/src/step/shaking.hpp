// Finds the bodies near a kinematic one that moves too quickly for the step. It may throw them at each other.
#pragma once

#include <span>

#include "dynamics/refinement/verdicts.hpp"

namespace scree {

/// Whether a kinematic body, where another is, moves by more than a quarter of that one's size. Grains that it throws
/// would then pass deep into each other before their contacts were found.
bool sweeps_past(const Bodies& bodies, BodyIndex driven, BodyIndex other, float dt);

/// Lasts while one step or part is listed.
class ShakenList {
 public:
  /// `runs` is working memory.
  ShakenList(const Bodies& bodies, const StepParameters& step, std::span<const Bounds> boxes, Buffer<Bounds>& runs,
             Buffer<Verdicts::Shaken>& shaken);

  using Test = FunctionRef<bool(BodyIndex)>;

  /// Starts an island with the bodies that are near `driven` and may join. It is dropped if none of them is thrown.
  void add_near(BodyIndex driven, Test may_join, Test is_thrown);
  /// Adds a body to that island, if it is awake and dynamic.
  void add(BodyIndex index);
  /// Adds the grains near each kinematic body that passes a test, spins quickly, and touches one that it sweeps past.
  void add_stirred_grains(const ContactStore& contacts, Test test);

 private:
  void find_runs();

  const Bodies& bodies_;
  const StepParameters& step_;
  std::span<const Bounds> boxes_;
  Buffer<Bounds>& runs_;  ///< around each few bodies, which spares each kinematic body a look at them all
  Buffer<Verdicts::Shaken>& shaken_;
  BodyIndex first_ = none;  ///< of the island in hand
};

}  // namespace scree

// Finds the bodies near a kinematic one that moves too quickly for the step. It may throw them at each other.
#pragma once

#include <span>

#include "dynamics/refinement/verdicts.hpp"

namespace scree {

/// Lasts while one step or part is listed.
class ShakenList {
 public:
  /// `runs` is working memory.
  ShakenList(const Bodies& bodies, const StepParameters& step, std::span<const Bounds> boxes, Buffer<Bounds>& runs,
             Buffer<Verdicts::Shaken>& shaken);

  /// Starts an island with the bodies that are near `driven` and pass a test. If its motion is not `too_quick` in
  /// itself, it counts only if it sweeps past one of them.
  void add_near(BodyIndex driven, bool too_quick, FunctionRef<bool(BodyIndex)> test);
  /// Adds a body to that island, if it is awake and dynamic.
  void add(BodyIndex index);
  /// Adds the grains near each kinematic body that spins quickly and passes a test.
  void add_stirred_grains(FunctionRef<bool(BodyIndex)> test);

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

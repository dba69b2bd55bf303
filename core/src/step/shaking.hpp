// Finds the bodies near a kinematic one that moves too quickly for the step. It may throw them at each other.
#pragma once

#include <span>

#include "collision/broadphase/bounds_tree.hpp"
#include "dynamics/refinement/verdicts.hpp"
#include "model/bodies/resting_bodies.hpp"
#include "step/swept_space.hpp"

namespace scree {

/// Whether a kinematic body, where another is, moves by more than a quarter of that one's size. Grains that it throws
/// would then pass deep into each other before their contacts were found.
bool sweeps_past(const Bodies& bodies, BodyIndex driven, BodyIndex other, float dt);

/// Wakes the bodies within reach of each kinematic one that swings round so quickly that it might miss them.
void wake_swept_bodies(const Bodies& bodies, const ShapeTable& shapes, float dt, RestingBodies& resting);

/// The working memory of a `ShakenList`.
struct ShakingScratch {
  explicit ShakingScratch(Memory* memory) : runs(memory), tree(memory), near(memory) {}

  Buffer<Bounds> runs;  ///< around each few bodies, which spares each kinematic body a look at them all
  BoundsTree tree;      ///< takes over from the runs once they have cost as much as it does
  Buffer<BodyIndex> near;
};

/// Lasts while one step or part is listed.
class ShakenList {
 public:
  ShakenList(const Bodies& bodies, const StepParameters& step, std::span<const Bounds> boxes, ShakingScratch& scratch,
             Buffer<Verdicts::Shaken>& shaken);

  using Test = FunctionRef<bool(BodyIndex)>;

  /// Starts an island with the bodies that are near `driven` and may join. It is dropped if none of them is thrown.
  void add_near(BodyIndex driven, Test may_join, Test is_thrown);
  /// Adds a body to that island, if it is awake and dynamic.
  void add(BodyIndex index);
  /// Adds the bodies near each kinematic body that passes a test and spins too quickly for them.
  void add_stirred(const ShapeTable& shapes, const ContactStore& contacts, Test test);

 private:
  /// All those within its reach, since contacts would meet them at the wrong angle, or miss them.
  void add_swept_bodies(const SweptSpace& space, BodyIndex driven);
  /// Only grains, and only if it touches one that it sweeps past.
  void add_stirred_grains(BodyIndex driven, const ContactStore& contacts);
  /// The awake bodies whose boxes overlap this one, in ascending order.
  std::span<const BodyIndex> bodies_near(const Bounds& box);
  void find_runs();
  void search_runs(const Bounds& box);
  void search_tree(const Bounds& box);

  const Bodies& bodies_;
  const StepParameters& step_;
  std::span<const Bounds> boxes_;
  ShakingScratch& scratch_;
  Buffer<Verdicts::Shaken>& shaken_;
  BodyIndex first_ = none;  ///< of the island in hand
  std::size_t tests_ = 0;   ///< of boxes, in searches of the runs
};

}  // namespace scree

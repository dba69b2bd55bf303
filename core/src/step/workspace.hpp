// The step's working memory. It is kept between steps, so that a steady step allocates nothing.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "collision/broadphase/sweep_and_prune.hpp"
#include "collision/continuous/bullet_trails.hpp"
#include "collision/continuous/fast_bodies.hpp"
#include "collision/narrowphase/candidate.hpp"
#include "collision/narrowphase/image_pairs.hpp"
#include "dynamics/integration/flight.hpp"
#include "dynamics/refinement/buckling.hpp"
#include "dynamics/refinement/verdicts.hpp"
#include "dynamics/sleep/resting_islands.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "model/bodies/box_totals.hpp"
#include "model/bodies/fast_motions.hpp"
#include "model/bodies/resting_pairs.hpp"
#include "step/refined_bodies.hpp"
#include "step/shaking.hpp"

namespace scree {

/// What one pass through the phases must keep while its refined islands take their shorter steps.
struct Workspace {
  Workspace(SlabPool& pool, std::size_t workers, Memory* memory)
      : boxes(memory),
        sweep(pool, memory),
        images(memory),
        statics(memory),
        sleepers(memory),
        solver(pool, workers, memory),
        flights(memory),
        fast_motions(memory),
        buckling(pool, memory),
        activities(memory),
        islands(pool, memory),
        verdicts(islands, pool, memory),
        refined(memory) {}

  Buffer<Bounds> boxes;
  SweepAndPrune sweep;
  AwakeImages images;
  RestingSearch statics;
  RestingSearch sleepers;
  SolverState solver;
  Buffer<Flight> flights;
  FastMotions fast_motions;
  BucklingTest buckling;
  Buffer<std::uint8_t> activities;
  Islands islands;  ///< the verdicts need them only in the solver phase, so other phases may find their own here
  Verdicts verdicts;
  RefinedBodies refined;
  bool any_rested = false;  ///< whether `move_bodies` left some body ready to sleep
};

/// The workspace and the contacts of one depth of refinement.
struct Level {
  Level(SlabPool& pool, std::size_t workers, Memory* memory) : work(pool, workers, memory), contacts(pool, memory) {}

  Workspace work;
  ContactStore contacts;
};

struct StepScratch {
  StepScratch(SlabPool& pool, std::size_t workers, Memory* memory)
      : disturbed(memory),
        shaking(memory),
        narrow(memory),
        narrow_slices(memory),
        work(pool, workers, memory),
        casts(workers, memory),
        part_casts(workers, memory),
        trails(workers, memory),
        sleep(work.islands, memory) {
    narrow.reserve(workers);
    while (narrow.size() < workers) narrow.emplace_back(memory);
  }

  Buffer<Slot> disturbed;
  ShakingScratch shaking;
  std::pmr::vector<NarrowScratch> narrow;                  ///< by worker
  std::pmr::vector<NarrowScratch> narrow_slices;           ///< for a world of one tile
  Workspace work;                                          ///< of the whole step
  std::array<std::optional<Level>, deepest_level> levels;  ///< by depth; each is made when it is first needed
  CastState casts;
  CastState part_casts;  ///< for the parts of a step, at every depth
  BulletTrails trails;
  IslandScratch sleep;
  BoxTotals box_totals;
};

}  // namespace scree

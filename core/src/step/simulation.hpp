#pragma once

#include "collision/narrowphase/overlap.hpp"
#include "dynamics/refinement/census.hpp"
#include "model/bodies/query_trees.hpp"
#include "step/profiler.hpp"
#include "step/workspace.hpp"
#include "step/world_state.hpp"

namespace scree {

/// Everything that a world holds: its state, and the threads, caches and working memory that affect only speed.
/// Only the step and `World` see all of it. Other code goes through api/world/access.hpp.
struct Simulation : WorldState {
  explicit Simulation(const WorldSettings& chosen);

  Team team;
  StepScratch scratch;
  QueryTrees query_trees;
  Census census;
  Profiler profiler;
};

/// These two call the kernels below for the chosen instruction set.
void take_step(Simulation& simulation, float dt, int substeps, RankBoundary* boundary);
Overlap find_deepest_overlap(Simulation& simulation);

namespace baseline {
void run_step(Simulation& simulation, const StepParameters& step);
Overlap probe_overlaps(Simulation& simulation, const StepParameters& step);
}  // namespace baseline
namespace avx2 {
void run_step(Simulation& simulation, const StepParameters& step);
Overlap probe_overlaps(Simulation& simulation, const StepParameters& step);
}  // namespace avx2

}  // namespace scree

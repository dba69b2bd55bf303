#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "collision/continuous/fast_bodies.hpp"
#include "collision/narrowphase/candidate.hpp"
#include "collision/narrowphase/overlap.hpp"
#include "dynamics/refinement/census.hpp"
#include "dynamics/sleep/islands.hpp"
#include "model/bodies/query_trees.hpp"
#include "step/profiler.hpp"
#include "step/workspace.hpp"
#include "step/world_state.hpp"

namespace scree {

/// Everything that a world holds: its state, and the threads, working memory and caches that change only the speed.
struct Simulation : WorldState {
  explicit Simulation(const WorldSettings& chosen);

  Team team;
  SortSpace sort_space;
  Buffer<std::uint16_t> cluster_sizes;
  Buffer<Slot> disturbed;
  std::pmr::vector<NarrowScratch> narrow_scratch;
  Workspace work;
  std::array<std::optional<Level>, deepest_level> levels;  ///< by depth; each is made when it is first needed
  CastState fast_bodies;
  CastState part_casts;  ///< for the parts of a step
  QueryTrees index;
  IslandScratch island_scratch;
  Census census;
  Profiler profiler;
  RankBoundary* boundary = nullptr;
};

/// Takes one step, with the kernels of the chosen instruction set.
void take_step(Simulation& simulation, float dt, int substeps);
/// Collides the bodies where they stand now, and changes nothing. It finds no overlap between two that are not awake.
Overlap find_deepest_overlap(Simulation& simulation);

namespace baseline {
void run_phases(Simulation& simulation, const StepParameters& step);
Overlap probe_overlaps(Simulation& simulation, const StepParameters& step);
}  // namespace baseline
namespace avx2 {
void run_phases(Simulation& simulation, const StepParameters& step);
Overlap probe_overlaps(Simulation& simulation, const StepParameters& step);
}  // namespace avx2

}  // namespace scree

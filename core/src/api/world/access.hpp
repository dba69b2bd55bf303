// The parts of a world that code outside `World` can reach. Each caller takes the narrowest that serves it.
#pragma once

#include "base/math/checks.hpp"
#include "model/bodies/body_checks.hpp"
#include "model/bodies/world_view.hpp"
#include "parallel/team.hpp"
#include "scree/error.hpp"

namespace scree {

class Census;
class RankBoundary;
struct Keyframe;
struct Overlap;
struct Progress;
struct WorldState;

WorldView view_of(const World& world);
/// What snapshots and checkpoints hold, without the threads, caches and working memory.
WorldState& world_state(World& world);
const WorldState& world_state(const World& world);
Team& team_of(const World& world);
const Census& census_of(const World& world);

/// Call this after the whole state has been overwritten.
void reset_query_trees(World& world);
/// Frees the memory that the solver keeps for its batches, which are larger while contacts are reported.
void free_batches(World& world);
/// Collides the bodies where they are now, and changes nothing. It skips pairs in which neither body is awake.
Overlap find_deepest_overlap(World& world);
/// `set_trajectory`, for one that may be under way.
void resume_trajectory(World& world, BodyId body, Progress progress, std::span<const Keyframe> given);
/// Throws `Error` for what `World::step` would refuse.
void check_step(float dt, int substeps);
/// `World::step`, together with the other MPI ranks if there is a boundary.
void take_step(World& world, float dt, int substeps, RankBoundary* boundary);

}  // namespace scree

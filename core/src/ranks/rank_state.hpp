#pragma once

#include "api/world/access.hpp"
#include "ranks/history.hpp"

namespace scree::distributed {

/// A rank's world, with the global ids of its bodies and the contacts that are changing ranks.
struct RankState {
  explicit RankState(World& its_world) : world(its_world) {}

  World& world;
  Simulation& simulation = simulation_of(world);
  Bodies& bodies = simulation.bodies;
  GlobalIdMap ids{simulation};
  History history{simulation, ids};
};

}  // namespace scree::distributed

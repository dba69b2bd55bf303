#pragma once

#include "history.hpp"
#include "world/access.hpp"

namespace scree::distributed {

/// One rank's part of the simulation.
struct Share {
  explicit Share(World& its_world) : world(its_world) {}

  World& world;
  Simulation& simulation = simulation_of(world);
  Bodies& bodies = simulation.bodies;
  Roster roster{simulation};
  History history{simulation, roster};
};

}  // namespace scree::distributed

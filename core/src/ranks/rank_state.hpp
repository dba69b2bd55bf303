#pragma once

#include "api/world/access.hpp"
#include "ranks/history.hpp"
#include "step/world_state.hpp"

namespace scree::distributed {

/// A rank's world, with the global ids of its bodies and the contacts that are changing ranks.
struct RankState {
  explicit RankState(World& its_world) : world(its_world) {}

  World& world;
  WorldState& local = world_state(world);
  Bodies& bodies = local.bodies;
  Team& team = team_of(world);
  GlobalIdMap ids{bodies};
  History history{bodies, local.shapes, local.contacts, local.step_number, ids};
};

}  // namespace scree::distributed

// How the free functions of the public API reach a world's insides.
#pragma once

#include "api/world/world_data.hpp"

namespace scree {

struct WorldAccess {
  static Simulation& simulation_of(const World& world) { return *world.data_; }
};

inline Simulation& simulation_of(World& world) { return WorldAccess::simulation_of(world); }
inline const Simulation& simulation_of(const World& world) { return WorldAccess::simulation_of(world); }

}  // namespace scree

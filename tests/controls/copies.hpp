#pragma once

#include <sstream>

#include "support/worlds.hpp"

namespace scree {

/// The world as it comes back from a snapshot, and from a checkpoint.
inline std::array<World, 2> copies_of(const World& world) {
  std::stringstream file;
  write_checkpoint(file, world);
  std::array copies{sleepy_world(), read_checkpoint(file, {.threads = 1}).world};
  Snapshot(world).restore(copies[0]);
  return copies;
}

}  // namespace scree

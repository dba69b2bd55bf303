#pragma once

#include "step/world_state.hpp"

namespace scree {

/// A state at rest, which only the two functions below can use: its `Tracked` arrays hold pages and no values.
struct SavedState : WorldState {
  explicit SavedState(const WorldSettings& chosen) : WorldState(chosen), capacities(chosen.memory) {}

  /// Of each array, in the order of `state()`. A world's later calls rely on its spare room not to allocate.
  Buffer<std::size_t> capacities;
};

// These two make `to` what `from` is, but for its threads, instruction set and memory. If memory runs out, nothing has
// changed. Only one thread at a time may save a world.
void save_state(SavedState& to, const WorldState& from);
void restore_state(WorldState& to, const SavedState& from);

}  // namespace scree

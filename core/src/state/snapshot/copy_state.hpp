#pragma once

#include "step/world_state.hpp"

namespace scree {

/// Makes `to` what `from` is, but for its threads, instruction set and memory. If memory runs out, nothing has changed.
void copy_state(WorldState& to, const WorldState& from);

}  // namespace scree

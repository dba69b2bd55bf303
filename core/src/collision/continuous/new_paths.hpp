// What is done with the paths that impacts have changed.
#pragma once

#include <cstdint>

#include "collision/continuous/fast_bodies.hpp"

namespace scree {

/// Adds a waypoint for each active body whose path changed in this round.
void note_waypoints(const Bodies& bodies, std::uint32_t round, CastState& state);

/// Wakes the bodies that were struck, and moves them to the ends of their paths. Returns whether any is `held_back`.
bool commit_paths(const CastInputs& in, CastState& state);

}  // namespace scree

// A refined body's path is traced back in a straight line from where its parts left it. If it bounced on the way, that
// line leads through the wall, and a bullet that struck it there would leave it on the wrong side.
#pragma once

#include <span>

#include "collision/continuous/fast_bodies.hpp"

namespace scree {

/// Starts a bullet's path where its trail does, and any other where it last left a fixed body. The fast bodies are in
/// the order of `fast_motions`, and `state.moving` has just the kinematic ones.
void trim_traced_paths(const CastInputs& in, std::span<const FastMotion> fast_motions, CastState& state, Team& team);

}  // namespace scree

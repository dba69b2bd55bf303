// Impacts on fixed bodies are resolved all at once, whatever their times. But a body that ricochets early may get in
// the way of one whose impact comes later.
#pragma once

#include "collision/continuous/fast_bodies.hpp"

namespace scree {

/// Moves from `state.active` to `state.postponed` each bullet that another kind of body could reach by a ricochet
/// before its impact, and each such body that a bullet could reach. They are cast again once that ricochet is known.
void wait_for_ricochets(const Bodies& bodies, CastState& state);

}  // namespace scree

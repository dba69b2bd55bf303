// Moves a periodic box on at the end of a step, holds it at its pressure, and keeps the bodies in it.
#pragma once

#include <optional>

#include "model/bodies/box_totals.hpp"
#include "model/settings/step_parameters.hpp"
#include "parallel/team.hpp"
#include "scree/periodic.hpp"

namespace scree {

struct WorldState;

/// What one step leaves for the next, besides the box itself.
struct BoxState {
  std::optional<PeriodicStress> stress;
  Position coasting;  ///< 1/s: the part of a held axis's strain rate that carries over from step to step
  float last_dt = 0;  ///< s: with its velocity, this tells how many times a body has gone round the box
};

/// Throws `Error` if a step this long would make the box too small for its bodies. It wakes those that sleep in a box
/// that is driven.
void prepare_box(WorldState& state, float dt);

/// For a step whose bodies have moved, and whose space is at the step's end. `totals` lacks only the bodies' motion.
void follow_box(WorldState& state, BoxTotals totals, const StepParameters& step, Team& team);

/// Between steps. The box must have been checked, and suit the bodies.
void change_box(WorldState& state, const std::optional<PeriodicBox>& box, Team& team);

}  // namespace scree

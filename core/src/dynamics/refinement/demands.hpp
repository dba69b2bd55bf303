// How short a step each body needs, measured from the solver's result before anything has moved.
#pragma once

#include "dynamics/contacts/contact_store.hpp"
#include "dynamics/refinement/verdicts.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "model/joints/joint_store.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

/// A body's `Demand` as shares of what one step allows a small island. Above 1, the step is too long for it.
struct Excess {
  float sag = 0;
  float turn = 0;
  bool rocks = false;

  Excess(const Demand& demand, const StepParameters& step);
  [[nodiscard]] bool any() const { return sag > 1 || turn > 1 || rocks; }
};

/// For a value that other threads may be raising too.
void raise_to(float& shared, float value);

/// Raises a body's demand to one that has been found for it. Returns whether it is now in excess.
bool raise_demand(Demand found, BodyIndex index, const StepParameters& step, Bodies& bodies);

/// Lets the demands of earlier steps die away, so that an island comes back to a longer step slowly.
void fade_demands(const ShapeTable& shapes, const StepParameters& step, Bodies& bodies, bool reordered, Team& team);

/// Raises the solved bodies' demands to what this step has shown. Returns whether any is now in excess.
bool measure_demands(const ShapeTable& shapes, const ContactStore& contacts, const JointStore& joints,
                     const SolverState& solver, const Verdicts& verdicts, const StepParameters& step, Bodies& bodies,
                     Team& team);

}  // namespace scree

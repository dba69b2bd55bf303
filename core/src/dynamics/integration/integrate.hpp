#pragma once

#include <cstddef>

#include "dynamics/integration/flight.hpp"
#include "model/bodies/bodies.hpp"
#include "model/bodies/fast_motions.hpp"
#include "model/bodies/solver_bodies.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"
#include "parallel/team.hpp"

namespace scree::SCREE_ISA {

struct IntegrationInputs {
  const ShapeTable& shapes;
  const SolverBodies& solver;
  const Buffer<Flight>& flights;  ///< if there is a force field
  const StepParameters& step;
};

/// What happened to at least one body.
struct Integrated {
  bool rested = false;     ///< has rested long enough to sleep
  bool held_back = false;  ///< would have become invalid, so it was flagged and not moved
};

/// Moves every active body to the end of the step: by the solver's result if it is in contact, and otherwise through
/// all the substeps at once. Clears forces and advances rest times. It cannot fail.
Integrated integrate(Bodies& bodies, const IntegrationInputs& in, FastMotions& fast_motions, Team& team);

}  // namespace scree::SCREE_ISA

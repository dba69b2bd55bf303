// The phases from the solver to the moving of the bodies, which every level of refinement shares.
#pragma once

#include "dynamics/integration/integrate.hpp"
#include "step/simulation.hpp"

namespace scree::SCREE_ISA {

/// One step of the awake bodies: the host's, or a part of one that some islands have split.
struct Pass {
  Simulation& simulation;
  Workspace& work;
  ContactStore& contacts;
  const StepParameters& step;
  std::size_t depth = 0;  ///< how many times the host's step has been split
};

/// Works out where the bodies go, once their contacts are found. Islands for which the step is too long take it in
/// parts. No body moves yet. Returns false if some body has a `SolverFault`.
bool solve_islands(const Pass& pass);

/// Moves the bodies. It cannot fail.
Integrated move_bodies(const Pass& pass);

}  // namespace scree::SCREE_ISA

#pragma once

#include "collision/broadphase/sweep_and_prune.hpp"
#include "dynamics/integration/flight.hpp"
#include "dynamics/refinement/buckling.hpp"
#include "dynamics/refinement/verdicts.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "model/bodies/fast_motions.hpp"
#include "step/refined_bodies.hpp"

namespace scree {

/// The working memory of one step, which must last while its refined islands take their shorter ones.
struct Workspace {
  Workspace(SlabPool& pool, SortSpace& sort_space, std::size_t workers, Memory* memory)
      : boxes(memory),
        sweep(memory),
        solver(pool, sort_space, workers, memory),
        flights(memory),
        fast_motions(memory),
        buckling(memory),
        verdicts(memory),
        refined(memory) {}

  Buffer<Bounds> boxes;
  SweepAndPrune sweep;
  SolverState solver;
  Buffer<Flight> flights;
  FastMotions fast_motions;
  BucklingTest buckling;
  Verdicts verdicts;
  RefinedBodies refined;
};

/// The same for the steps of one depth of refinement, which have contacts of their own.
struct Level {
  Level(SlabPool& pool, SortSpace& sort_space, std::size_t workers, Memory* memory)
      : work(pool, sort_space, workers, memory), contacts(pool, memory) {}

  Workspace work;
  ContactStore contacts;
};

}  // namespace scree

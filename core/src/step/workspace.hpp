#pragma once

#include "bodies/departures.hpp"
#include "broadphase/sweep.hpp"
#include "integration/flight.hpp"
#include "refinement/buckling.hpp"
#include "refinement/verdicts.hpp"
#include "solver/solver_state.hpp"
#include "step/refined_bodies.hpp"

namespace scree {

/// The working memory of one step, which must last while its refined islands take their shorter ones.
struct Workspace {
  Workspace(SlabPool& pool, SortSpace& sort_space, std::size_t workers, Memory* memory)
      : boxes(memory),
        sweep(memory),
        solver(pool, sort_space, workers, memory),
        flights(memory),
        departures(memory),
        buckling(memory),
        verdicts(memory),
        refined(memory) {}

  Buffer<Bounds> boxes;
  Sweep sweep;
  SolverState solver;
  Buffer<Flight> flights;
  Departures departures;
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

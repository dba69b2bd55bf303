#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bodies/spatial_order.hpp"
#include "broadphase/sweep.hpp"
#include "contacts/contact_store.hpp"
#include "continuous/fast_bodies.hpp"
#include "forces/lasting_forces.hpp"
#include "integration/flight.hpp"
#include "joints/joint_store.hpp"
#include "narrowphase/candidate.hpp"
#include "query/body_index.hpp"
#include "reports/reporter.hpp"
#include "scree/world.hpp"
#include "sleep/islands.hpp"
#include "solver/solver_state.hpp"
#include "step/profiler.hpp"

namespace scree {

/// Everything that a world holds. Only the step and `World` see all of it.
struct Simulation {
  /// The settings must have been checked, with their automatic choices made.
  explicit Simulation(const WorldSettings& chosen);

  WorldSettings settings;
  Tolerances tolerances;
  Team team;
  SlabPool pool;

  // What the future depends on.
  ShapeTable shapes;
  Bodies bodies;
  RestingBodies resting;
  ContactStore contacts;
  JointStore joints;
  LastingForces forces;
  ForceField field;
  Reporter reporter;
  SpatialOrder order;
  std::uint32_t step_number = 0;
  float steady_substep = 0;

  // Working memory and caches, which change the speed but not the result.
  SortSpace sort_space;
  Buffer<std::uint16_t> cluster_sizes;
  Buffer<Bounds> boxes;
  Buffer<Slot> disturbed;
  Sweep sweep;
  std::vector<NarrowScratch> narrow_scratch;
  SolverState solver;
  Buffer<Flight> flights;
  Departures departures;
  FastBodies fast_bodies;
  BodyIndex index;
  IslandScratch island_scratch;
  Profiler profiler;
};

/// `World` calls this before it removes some bodies. It may throw, and must change nothing that shows.
void prepare_removal(Simulation& simulation, std::span<const BodyId> bodies);
/// And then this for each, while the body is still there. It must not throw.
void before_removal(Simulation& simulation, Slot slot);
/// `World` calls this after it has changed a body's state or properties. It must not throw.
void after_edit(Simulation& simulation, Slot slot);

/// Takes one step, with the kernels of the chosen instruction set.
void take_step(Simulation& simulation, float dt, int substeps);

namespace baseline {
void run_phases(Simulation& simulation, const StepParameters& step);
}
namespace avx2 {
void run_phases(Simulation& simulation, const StepParameters& step);
}

}  // namespace scree

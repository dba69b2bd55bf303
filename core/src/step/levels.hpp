// The solver and integrate phases, with the refinement of islands for which the step is too long.
#pragma once

#include "dynamics/refinement/census.hpp"
#include "parallel/function_ref.hpp"
#include "step/profiler.hpp"
#include "step/workspace.hpp"

namespace scree::SCREE_ISA {

struct Pass;

/// What these two phases use at every depth of refinement.
struct Dynamics {
  const WorldSettings& settings;
  const ShapeTable& shapes;
  Bodies& bodies;
  JointStore& joints;
  Census& census;
  Profiler& profiler;
  Team& team;
  FunctionRef<Level&(std::size_t depth)> level_below;
  FunctionRef<bool(const Pass& part)> run_phases;  ///< returns as `solve_islands` does
  const Buffer<Waypoint>& waypoints_of_part;       ///< of the impacts in the part that has just run
  const RestingBodies& resting;
  BulletTrails& trails;
};

/// One run of the phases over the awake bodies: the whole step, or one part of it that refined islands take.
struct Pass {
  const Dynamics& dynamics;
  Workspace& work;
  ContactStore& contacts;
  const ContactStore& earlier_contacts;  ///< to warm-start from
  const StepParameters& step;
  std::size_t depth = 0;  ///< how many times the whole step has been split
  bool is_first_part = false;
};

/// Solves the contacts and joints, and takes the refined islands through their parts. No body moves yet. Returns false
/// if the step must start again: some body has a `SolverFault`, or a bullet has missed one.
bool solve_islands(const Pass& pass);

/// Moves the bodies, which cannot fail. Returns whether any was `held_back`.
bool move_bodies(const Pass& pass);

/// Gives a `SolverFault` to each dynamic body that was `held_back`, and returns whether there was one.
bool fault_held_back(const Bodies& bodies, SolverBodies& solver);

}  // namespace scree::SCREE_ISA

// A body with thousands of contacts would need as many colours. Instead it is split into proxies that share its mass,
// each with a few of the contacts, and the pieces are welded back together after every pass
// (mass splitting: Tonge, Benevolenski and Voroshilov, 2012).
#pragma once

#include "dynamics/solver/solver_state.hpp"
#include "parallel/team.hpp"

namespace scree {

/// Shares each split body's mass between its own solver body, which keeps the contacts with fixed bodies, and its
/// proxies.
void split_masses(SolverState& state);

/// Sets the twists of each split body's pieces to their mass-weighted mean.
void merge_split_bodies(const SolverState& state, Buffer<Twist>& twists, Team& team);

}  // namespace scree

// A body with thousands of contacts would need as many colours. Instead it is split into proxies that share its mass,
// each with a few of the contacts, and the pieces are welded back together after every pass
// (mass splitting: Tonge, Benevolenski and Voroshilov, 2012).
#pragma once

#include <cstddef>

#include "contacts/contact_store.hpp"
#include "parallel/team.hpp"
#include "solver/solver_state.hpp"

namespace scree {

/// Fills in every awake body's `Degree`. Returns a bound on the proxies needed, which is 0 if there is no hub.
std::size_t count_degrees(const Tiling& tiles, std::span<const ContactList> lists, SolverState& state, Team& team);

/// Shares each hub's mass between its own solver body, which keeps the contacts with fixed bodies, and its proxies.
void split_hubs(SolverState& state);

/// Gives the pieces of each hub their common velocity, or their common mark.
void weld_hubs(const SolverState& state, Buffer<Twist>& twists, Team& team);

}  // namespace scree

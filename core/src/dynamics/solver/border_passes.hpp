// The solver's passes over the borders: those between tiles, and the boundary with other MPI ranks. Every halo
// exchange of the solver is here.
#pragma once

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "parallel/function_ref.hpp"

namespace scree::SCREE_ISA {

/// Finds the contacts with ghosts, if there is a rank boundary. Returns how many solver bodies they need, which are
/// numbered from `first`.
std::uint32_t add_stand_ins(const SolverContext& context, const ContactStore& contacts, std::uint32_t first);

struct BorderPasses {
  SolverState& state;
  const SolverContext& context;
  Team& team;

  /// Valid only after `prepare`.
  [[nodiscard]] bool is_bouncy() const;

  void prepare() const;
  /// Calls `bounce`, and again each time that impacts have been passed across the rank boundary.
  void spread_impacts(FunctionRef<void()> bounce) const;
  void solve(int substep) const;
  void relax(int substep) const;
  void separate() const;
  /// Runs the passes that are queued, those over the tiles too.
  void finish() const { state.border.pipeline.run("solve across tiles", team); }
};

/// The same for islands that lie within one tile.
struct NoBorders {
  static void spread_impacts(FunctionRef<void()> bounce) { bounce(); }
  static void solve(int /*substep*/) {}
  static void relax(int /*substep*/) {}
  static void separate() {}
};

}  // namespace scree::SCREE_ISA

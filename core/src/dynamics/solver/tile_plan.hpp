#pragma once

#include <atomic>
#include <cstdint>

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/solver_state.hpp"

namespace scree::SCREE_ISA {

struct PlanInputs {
  const SolverContext& context;
  bool has_split_bodies;
  std::atomic<std::uint32_t>& next_proxy;  ///< the next free solver body
};

/// Splits one tile's bodies into islands, colours the contacts among them, and lays out their batches.
///
/// Islands that reach beyond the tile go in `state.plans[tile]`. The others are returned as one closed group, which
/// lives in `scratch` and can be solved to the end while it is in cache.
Group plan_tile(const PlanInputs& inputs, std::uint32_t tile, PlanScratch& scratch, SolverState& state);

}  // namespace scree::SCREE_ISA

// Runs of batches of one kind, and the passes over them. Only this knows the type of each kind of contact batch.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/solver_state.hpp"

namespace scree::SCREE_ISA {

/// How much memory `run.batches` needs; a multiple of the cache line.
std::size_t bytes_for(const BatchRun& run);
std::size_t bytes_for(const Group& group);
std::size_t batch_size(BatchKind kind);
/// For each batch of a run of contacts: how many, from it onwards, are known to share no body. The planner writes it.
std::uint8_t* independent_batches(const BatchRun& run);

/// Computes the batches from the contacts, and warm-starts them.
void prepare_batches(std::span<const BatchRun> runs, const SolverContext& context);
void solve_batches(std::span<const BatchRun> runs, const SolverContext& context);
/// For after the bodies have moved in this substep. The last also writes the forces back to the contacts.
void relax_batches(std::span<const BatchRun> runs, const SolverContext& context, int substep);
/// Moves bodies out of stray overlap, or by the split impulse, and leaves their velocities alone.
void separate_batches(std::span<const BatchRun> runs, const SolverContext& context);
/// For the contacts of bodies that have no joints. Returns whether anything bounced.
bool bounce_batches(std::span<const BatchRun> runs, const SolverContext& context);

class LineSearch;

/// The two passes of a `LineSearch`.
void tell_of_contacts(std::span<const BatchRun> runs, const SolverContext& context, LineSearch& search);
void scale_impulses(std::span<const BatchRun> runs, const LineSearch& search);

/// The stages of a jointed bounce. All contacts choose their next impulses (`Weigh`) before any applies one (`Try`),
/// since the effect is known only after the joints have been solved.
enum class ReboundStage : std::uint8_t { Aim, Weigh, Try, Finish, Undo };

/// One stage of a bounce for the other contacts. Returns whether any has found an impact, or would change its impulse.
bool rebound_batches(ReboundStage stage, std::span<const BatchRun> runs, const SolverContext& context);

/// Calls pass(runs), which returns a flag, through each_run. Returns whether any flag was set.
template <class EachRun, class Pass>
bool any_run(const EachRun& each_run, const Pass& pass) {
  std::atomic<bool> found{false};
  each_run([&](std::span<const BatchRun> runs) {
    if (pass(runs)) found.store(true, std::memory_order_relaxed);
  });
  return found;
}

constexpr int most_bounce_rounds = 16;

/// Takes the present impacts of jointed bodies, and returns whether there were any. conform() must make the velocities
/// agree with the joints.
template <class EachRun, class Conform>
bool bounce_jointed_bodies(const SolverContext& context, const EachRun& each_run, const Conform& conform) {
  const auto take = [&](ReboundStage stage) {
    return any_run(each_run, [&](std::span<const BatchRun> runs) { return rebound_batches(stage, runs, context); });
  };
  if (!take(ReboundStage::Aim)) return false;
  conform();
  if (!take(ReboundStage::Aim)) return false;
  int round = 0;
  for (; round < most_bounce_rounds && take(ReboundStage::Weigh); ++round) {
    take(ReboundStage::Try);
    conform();
  }
  // Impulses that have not settled might add energy. Without them, the solver takes the impact with no bounce.
  const bool settled = round < most_bounce_rounds;
  take(settled ? ReboundStage::Finish : ReboundStage::Undo);
  conform();
  return settled && round > 0;
}

/// Resolves impacts pair by pair, in rounds, until they have propagated through the touching bodies. take_round(round)
/// must call `bounce_batches`, and return whether anything bounced.
template <class TakeRound>
void bounce_in_rounds(const TakeRound& take_round) {
  int round = 0;
  while (round < most_bounce_rounds && take_round(round)) ++round;
}

}  // namespace scree::SCREE_ISA

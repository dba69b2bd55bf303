#include "dynamics/solver/batch_runs.hpp"

#include <type_traits>

#include "dynamics/solver/contacts/ball_batch.hpp"
#include "dynamics/solver/contacts/manifold_batch.hpp"
#include "dynamics/solver/joints/joint_runs.hpp"
#include "parallel/buffer.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {
namespace {

bool is_bouncy(const BatchRun& run) { return (run.flags & Contact::Bouncy) != 0; }
bool has_jointed_bounce(const BatchRun& run) { return (run.flags & Contact::JointedBounce) != 0; }

/// A run with its type known. Its memory holds the batches, and then whichever extras they need.
template <class BatchType>
class Batches {
 public:
  using Rebound = JointedBounce<BatchType::point_count>;

  explicit Batches(const BatchRun& run) : run_(run) {}

  [[nodiscard]] std::size_t bytes() const {
    return whole_lines(run_.count * (bytes_a_batch() + (has_jointed_bounce(run_) ? sizeof(Rebound) : 0)));
  }

  /// Calls visit(batch, its extras).
  template <class Visit>
  SCREE_KERNEL void for_each(const Visit& visit) const {
    auto* const batches = reinterpret_cast<BatchType*>(run_.batches);
    auto* const rolling = reinterpret_cast<Roll*>(batches + run_.count);
    auto* const freedom = reinterpret_cast<Freedom*>(rolling + (rolls() ? run_.count : 0));
    auto* const belts = reinterpret_cast<WideVec3*>(freedom + (locks() ? run_.count : 0));
    prefetch(batches, 2 * sizeof(BatchType));
    for (std::uint32_t i = 0; i < run_.count; ++i) {
      // A batch is not read in order, so the hardware does not see the next ones coming.
      prefetch(batches + i + 2, sizeof(BatchType));
      visit(batches[i], Extras<BatchType::fixed>{rolls() ? rolling + i : nullptr, locks() ? freedom + i : nullptr,
                                                 conveys() ? belts + i : nullptr});
    }
  }

  /// Only if the run has a jointed bounce. These come after the extras.
  [[nodiscard]] Rebound& rebound_of(const BatchType& batch) const {
    return reinterpret_cast<Rebound*>(
        run_.batches + run_.count * bytes_a_batch())[&batch - reinterpret_cast<BatchType*>(run_.batches)];
  }

 private:
  using Roll = Rolling<BatchType::fixed>;

  [[nodiscard]] std::size_t bytes_a_batch() const {
    return sizeof(BatchType) + (rolls() ? sizeof(Roll) : 0) + (locks() ? sizeof(Freedom) : 0) +
           (conveys() ? sizeof(WideVec3) : 0);
  }

  [[nodiscard]] bool rolls() const { return (run_.flags & Contact::Rolling) != 0; }
  /// A border gives all its runs the same flags, but a locked ball is never in a `BallBatch`.
  [[nodiscard]] bool locks() const {
    return !std::is_same_v<BatchType, BallBatch> && (run_.flags & Contact::Locked) != 0;
  }
  [[nodiscard]] bool conveys() const { return (run_.flags & Contact::Conveyed) != 0; }

  BatchRun run_;
};

template <class Visit>
auto with_batches(const BatchRun& run, const Visit& visit) {
  switch (run.kind) {
    case BatchKind::Balls:
      return visit(Batches<BallBatch>(run));
    case BatchKind::One:
      return visit(Batches<ManifoldBatch<1, false>>(run));
    case BatchKind::Two:
      return visit(Batches<ManifoldBatch<2, false>>(run));
    case BatchKind::Four:
      return visit(Batches<ManifoldBatch<4, false>>(run));
    case BatchKind::FixedOne:
      return visit(Batches<ManifoldBatch<1, true>>(run));
    case BatchKind::FixedTwo:
      return visit(Batches<ManifoldBatch<2, true>>(run));
    default:
      return visit(Batches<ManifoldBatch<4, true>>(run));
  }
}

/// Passes over a run of contacts, and does nothing for one of joints.
template <class Visit>
void for_each_batch(const BatchRun& run, const Visit& visit) {
  if (run.count != 0 && !is_joint(run.kind)) with_batches(run, [&](const auto& batches) { batches.for_each(visit); });
}

void note_approaches(std::span<const BatchRun> runs, const SolverContext& context) {
  if (!context.step.report_contacts) return;
  for (const BatchRun& run : runs)
    for_each_batch(run, [&](const auto& batch, const auto&) { batch.note_approach(context); });
}

}  // namespace

std::size_t bytes_for(const BatchRun& run) {
  if (is_joint(run.kind)) return whole_lines(run.count * joint_batch_size(run.kind));
  return with_batches(run, [](const auto& batches) { return batches.bytes(); });
}

std::size_t batch_size(BatchKind kind) {
  return with_batches({.kind = kind}, []<class BatchType>(const Batches<BatchType>&) { return sizeof(BatchType); });
}

void prepare_batches(std::span<const BatchRun> runs, const SolverContext& context) {
  for (const BatchRun& run : runs) {
    if (is_joint(run.kind)) prepare_joints(run, context);
    for_each_batch(run, [&](auto& batch, const auto& extras) {
      batch.prepare(context, extras);
      batch.warm_start(context, extras);
    });
  }
}

void solve_batches(std::span<const BatchRun> runs, const SolverContext& context) {
  note_approaches(runs, context);
  for (const BatchRun& run : runs) {
    if (is_joint(run.kind)) solve_joints(run, context);
    for_each_batch(run, [&](auto& batch, const auto& extras) { batch.solve(context, extras); });
  }
}

void relax_batches(std::span<const BatchRun> runs, const SolverContext& context, int substep) {
  const float elapsed = static_cast<float>(substep + 1) * context.step.substep;
  const bool last = substep + 1 == context.step.substeps;
  for (const BatchRun& run : runs) {
    if (is_joint(run.kind)) relax_joints(run, context, last);
    for_each_batch(run, [&](auto& batch, const auto& extras) {
      batch.relax(context, elapsed, extras);
      if (last) batch.store(context, extras);
    });
    if (context.step.report_contacts)
      for_each_batch(run, [&](const auto& batch, const auto& extras) { batch.accumulate(context, extras); });
  }
}

void separate_batches(std::span<const BatchRun> runs, const SolverContext& context) {
  for (const BatchRun& run : runs) {
    for_each_batch(run, [&](const auto& batch, const auto& extras) { batch.separate(context, extras); });
  }
}

bool bounce_batches(std::span<const BatchRun> runs, const SolverContext& context) {
  bool bounced = false;
  for (const BatchRun& run : runs) {
    if (is_bouncy(run))
      for_each_batch(run, [&](auto& batch, const auto& extras) {
        if (context.step.report_contacts) batch.note_approach(context);
        Mask lanes = batch.restitution > 0.0F;
        if (has_jointed_bounce(run)) lanes = lanes & !jointed_lanes(batch.links);
        bounced = bounce(batch, lanes, context, extras) || bounced;
      });
  }
  return bounced;
}

bool rebound_batches(ReboundStage stage, std::span<const BatchRun> runs, const SolverContext& context) {
  bool any_left = false;
  for (const BatchRun& run : runs) {
    if (run.count == 0 || is_joint(run.kind) || !has_jointed_bounce(run)) continue;
    with_batches(run, [&](const auto& batches) {
      batches.for_each([&](const auto& batch, const auto& extras) {
        any_left = batches.rebound_of(batch).take(stage, batch, context, extras) || any_left;
      });
    });
  }
  return any_left;
}

}  // namespace scree::SCREE_ISA

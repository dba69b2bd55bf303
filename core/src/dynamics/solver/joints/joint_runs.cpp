#include "dynamics/solver/joints/joint_runs.hpp"

#include <type_traits>

#include "dynamics/solver/joints/joint_batch.hpp"

namespace scree::SCREE_ISA {
namespace {

template <class Visit>
auto with_joint_type(BatchKind kind, const Visit& visit) {
  switch (kind) {
    case BatchKind::RoundPoints:
      return visit(std::type_identity<JointBatch<PointGeometry<Lanes>, RoundResponse>>{});
    case BatchKind::Points:
      return visit(std::type_identity<JointBatch<PointGeometry<Lanes>>>{});
    case BatchKind::Cones:
      return visit(std::type_identity<JointBatch<ConeGeometry<Lanes>>>{});
    case BatchKind::Posed:
      return visit(std::type_identity<JointBatch<PosedGeometry<Lanes>>>{});
    case BatchKind::Hinges:
      return visit(std::type_identity<JointBatch<HingeGeometry<Lanes>>>{});
    case BatchKind::Welds:
      return visit(std::type_identity<JointBatch<WeldGeometry<Lanes>>>{});
    case BatchKind::Distances:
      return visit(std::type_identity<JointBatch<DistanceGeometry<Lanes>>>{});
    default:
      return visit(std::type_identity<JointBatch<SixAxisGeometry<Lanes>>>{});
  }
}

template <bool Cold, class BatchType, class Visit>
SCREE_KERNEL void visit_joint_batches(const BatchRun& run, const Visit& visit) {
  for (BatchType& batch : std::span(reinterpret_cast<BatchType*>(run.batches), run.count)) {
    // A batch is not read in order, so the hardware does not see the next one coming.
    if constexpr (Cold) prefetch(&batch + 1, sizeof(BatchType));
    visit(batch);
  }
}

/// `Cold` is for a pass that is the first of its visit to a tile.
template <bool Cold, class Visit>
void for_each_joint_batch(const BatchRun& run, const Visit& visit) {
  with_joint_type(run.kind, [&]<class BatchType>(std::type_identity<BatchType>) {
    visit_joint_batches<Cold, BatchType>(run, visit);
  });
}

}  // namespace

std::size_t joint_batch_size(BatchKind kind) {
  return with_joint_type(kind, []<class BatchType>(std::type_identity<BatchType>) { return sizeof(BatchType); });
}

void prepare_joints(const BatchRun& run, const SolverContext& context) {
  for_each_joint_batch<true>(run, [&](auto& batch) { batch.prepare(context); });
}

void solve_joints(const BatchRun& run, const SolverContext& context) {
  for_each_joint_batch<false>(run, [&](auto& batch) { batch.solve(context); });
}

void conform_joints(std::span<const BatchRun> runs, const SolverContext& context) {
  for (const BatchRun& run : runs) {
    if (is_joint(run.kind)) for_each_joint_batch<false>(run, [&](auto& batch) { batch.conform(context); });
  }
}

void relax_joints(const BatchRun& run, const SolverContext& context, bool last) {
  for_each_joint_batch<true>(run, [&](auto& batch) { batch.relax(context, last); });
}

}  // namespace scree::SCREE_ISA

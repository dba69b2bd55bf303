#include "solver/joints/joint_runs.hpp"

#include <type_traits>

#include "solver/joints/joint_row.hpp"

namespace scree::SCREE_ISA {
namespace {

template <class Visit>
auto with_joint_type(RowKind kind, const Visit& visit) {
  switch (kind) {
    case RowKind::RoundPoints:
      return visit(std::type_identity<JointRow<PointGeometry<Lanes>, RoundResponse>>{});
    case RowKind::Points:
      return visit(std::type_identity<JointRow<PointGeometry<Lanes>>>{});
    case RowKind::Cones:
      return visit(std::type_identity<JointRow<ConeGeometry<Lanes>>>{});
    case RowKind::Hinges:
      return visit(std::type_identity<JointRow<HingeGeometry<Lanes>>>{});
    case RowKind::Welds:
      return visit(std::type_identity<JointRow<WeldGeometry<Lanes>>>{});
    case RowKind::Distances:
      return visit(std::type_identity<JointRow<DistanceGeometry<Lanes>>>{});
    default:
      return visit(std::type_identity<JointRow<SixAxisGeometry<Lanes>>>{});
  }
}

template <bool Cold, class RowType, class Visit>
SCREE_KERNEL void visit_joint_rows(const RowRun& run, const Visit& visit) {
  for (RowType& row : std::span(reinterpret_cast<RowType*>(run.rows), run.count)) {
    // A row is not read in order, so the hardware does not see the next one coming.
    if constexpr (Cold) prefetch(&row + 1, sizeof(RowType));
    visit(row);
  }
}

/// `Cold` is for a pass that is the first of its visit to a tile.
template <bool Cold, class Visit>
void for_each_joint_row(const RowRun& run, const Visit& visit) {
  with_joint_type(run.kind,
                  [&]<class RowType>(std::type_identity<RowType>) { visit_joint_rows<Cold, RowType>(run, visit); });
}

}  // namespace

std::size_t joint_row_size(RowKind kind) {
  return with_joint_type(kind, []<class RowType>(std::type_identity<RowType>) { return sizeof(RowType); });
}

void prepare_joints(const RowRun& run, const RowContext& context) {
  for_each_joint_row<true>(run, [&](auto& row) { row.prepare(context); });
}

void solve_joints(const RowRun& run, const RowContext& context) {
  for_each_joint_row<false>(run, [&](auto& row) { row.solve(context); });
}

void conform_joints(std::span<const RowRun> runs, const RowContext& context) {
  for (const RowRun& run : runs) {
    if (is_joint(run.kind)) for_each_joint_row<false>(run, [&](auto& row) { row.conform(context); });
  }
}

void relax_joints(const RowRun& run, const RowContext& context, bool last) {
  for_each_joint_row<true>(run, [&](auto& row) { row.relax(context, last); });
}

}  // namespace scree::SCREE_ISA

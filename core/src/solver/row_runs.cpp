#include "solver/row_runs.hpp"

#include <type_traits>

#include "parallel/buffer.hpp"
#include "simd/prefetch.hpp"
#include "solver/joints/joint_runs.hpp"
#include "solver/rows/ball_row.hpp"
#include "solver/rows/patch_row.hpp"

namespace scree::SCREE_ISA {
namespace {

bool is_bouncy(const RowRun& run) { return (run.flags & Contact::Bouncy) != 0; }
bool has_jointed_bounce(const RowRun& run) { return (run.flags & Contact::JointedBounce) != 0; }

/// A run with its type known. Its memory holds the rows, and then whichever extras they need.
template <class RowType>
class Rows {
 public:
  using Rebound = JointedBounce<RowType::point_count>;

  explicit Rows(const RowRun& run) : run_(run) {}

  [[nodiscard]] std::size_t bytes() const {
    return whole_lines(run_.count * (bytes_a_row() + (has_jointed_bounce(run_) ? sizeof(Rebound) : 0)));
  }

  /// Calls visit(row, its extras).
  template <class Visit>
  SCREE_KERNEL void for_each(const Visit& visit) const {
    auto* const rows = reinterpret_cast<RowType*>(run_.rows);
    auto* const rolling = reinterpret_cast<Roll*>(rows + run_.count);
    auto* const freedom = reinterpret_cast<Freedom*>(rolling + (rolls() ? run_.count : 0));
    auto* const belts = reinterpret_cast<WideVec3*>(freedom + (locks() ? run_.count : 0));
    prefetch(rows, 2 * sizeof(RowType));
    for (std::uint32_t i = 0; i < run_.count; ++i) {
      // A row is not read in order, so the hardware does not see the next ones coming.
      prefetch(rows + i + 2, sizeof(RowType));
      visit(rows[i], Extras<RowType::fixed>{rolls() ? rolling + i : nullptr, locks() ? freedom + i : nullptr,
                                            conveys() ? belts + i : nullptr});
    }
  }

  /// Only if the run has a jointed bounce. These come after the extras.
  [[nodiscard]] Rebound& rebound_of(const RowType& row) const {
    return reinterpret_cast<Rebound*>(run_.rows +
                                      run_.count * bytes_a_row())[&row - reinterpret_cast<RowType*>(run_.rows)];
  }

 private:
  using Roll = Rolling<RowType::fixed>;

  [[nodiscard]] std::size_t bytes_a_row() const {
    return sizeof(RowType) + (rolls() ? sizeof(Roll) : 0) + (locks() ? sizeof(Freedom) : 0) +
           (conveys() ? sizeof(WideVec3) : 0);
  }

  [[nodiscard]] bool rolls() const { return (run_.flags & Contact::Rolling) != 0; }
  /// A border gives all its runs the same flags, but a locked ball is never in a `BallRow`.
  [[nodiscard]] bool locks() const { return !std::is_same_v<RowType, BallRow> && (run_.flags & Contact::Locked) != 0; }
  [[nodiscard]] bool conveys() const { return (run_.flags & Contact::Conveyed) != 0; }

  RowRun run_;
};

template <class Visit>
auto with_rows(const RowRun& run, const Visit& visit) {
  switch (run.kind) {
    case RowKind::Balls:
      return visit(Rows<BallRow>(run));
    case RowKind::One:
      return visit(Rows<PatchRow<1, false>>(run));
    case RowKind::Two:
      return visit(Rows<PatchRow<2, false>>(run));
    case RowKind::Four:
      return visit(Rows<PatchRow<4, false>>(run));
    case RowKind::FixedOne:
      return visit(Rows<PatchRow<1, true>>(run));
    case RowKind::FixedTwo:
      return visit(Rows<PatchRow<2, true>>(run));
    default:
      return visit(Rows<PatchRow<4, true>>(run));
  }
}

/// Passes over a run of contacts, and does nothing for one of joints.
template <class Visit>
void for_each_row(const RowRun& run, const Visit& visit) {
  if (run.count != 0 && !is_joint(run.kind)) with_rows(run, [&](const auto& rows) { rows.for_each(visit); });
}

void note_approaches(std::span<const RowRun> runs, const RowContext& context) {
  if (!context.step.report_contacts) return;
  for (const RowRun& run : runs) for_each_row(run, [&](const auto& row, const auto&) { row.note_approach(context); });
}

}  // namespace

std::size_t bytes_for(const RowRun& run) {
  if (is_joint(run.kind)) return whole_lines(run.count * joint_row_size(run.kind));
  return with_rows(run, [](const auto& rows) { return rows.bytes(); });
}

std::size_t row_size(RowKind kind) {
  return with_rows({.kind = kind}, []<class RowType>(const Rows<RowType>&) { return sizeof(RowType); });
}

void prepare_rows(std::span<const RowRun> runs, const RowContext& context) {
  for (const RowRun& run : runs) {
    if (is_joint(run.kind)) prepare_joints(run, context);
    for_each_row(run, [&](auto& row, const auto& extras) {
      row.prepare(context, extras);
      row.warm_start(context, extras);
    });
  }
}

void solve_rows(std::span<const RowRun> runs, const RowContext& context) {
  note_approaches(runs, context);
  for (const RowRun& run : runs) {
    if (is_joint(run.kind)) solve_joints(run, context);
    for_each_row(run, [&](auto& row, const auto& extras) { row.solve(context, extras); });
  }
}

void relax_rows(std::span<const RowRun> runs, const RowContext& context, int substep) {
  const float elapsed = static_cast<float>(substep + 1) * context.step.substep;
  const bool last = substep + 1 == context.step.substeps;
  for (const RowRun& run : runs) {
    if (is_joint(run.kind)) relax_joints(run, context, last);
    for_each_row(run, [&](auto& row, const auto& extras) {
      row.relax(context, elapsed, extras);
      if (last) row.store(context, extras);
    });
    if (context.step.report_contacts)
      for_each_row(run, [&](const auto& row, const auto& extras) { row.tally(context, extras); });
  }
}

void separate_rows(std::span<const RowRun> runs, const RowContext& context) {
  for (const RowRun& run : runs) {
    for_each_row(run, [&](const auto& row, const auto& extras) { row.separate(context, extras); });
  }
}

bool bounce_rows(std::span<const RowRun> runs, const RowContext& context) {
  bool bounced = false;
  for (const RowRun& run : runs) {
    if (is_bouncy(run))
      for_each_row(run, [&](auto& row, const auto& extras) {
        if (context.step.report_contacts) row.note_approach(context);
        Mask lanes = row.restitution > 0.0F;
        if (has_jointed_bounce(run)) lanes = lanes & !jointed_lanes(row.links);
        bounced = bounce(row, lanes, context, extras) || bounced;
      });
  }
  return bounced;
}

bool rebound_rows(ReboundStage stage, std::span<const RowRun> runs, const RowContext& context) {
  bool any_left = false;
  for (const RowRun& run : runs) {
    if (run.count == 0 || is_joint(run.kind) || !has_jointed_bounce(run)) continue;
    with_rows(run, [&](const auto& rows) {
      rows.for_each([&](const auto& row, const auto& extras) {
        any_left = rows.rebound_of(row).take(stage, row, context, extras) || any_left;
      });
    });
  }
  return any_left;
}

}  // namespace scree::SCREE_ISA

#include "solver/row_runs.hpp"

#include <type_traits>

#include "solver/rows/ball_row.hpp"
#include "solver/rows/patch_row.hpp"

namespace scree::SCREE_ISA {
namespace {

/// A run with its type known.
template <class RowType>
class Rows {
 public:
  using Extra = typename RowType::Extra;

  explicit Rows(const RowRun& run) : run_(run) {}

  [[nodiscard]] std::size_t bytes() const {
    const std::size_t each = sizeof(RowType) + (rolls() ? sizeof(Extra) : 0);
    return (run_.count * each + cache_line - 1) / cache_line * cache_line;
  }

  /// Calls visit(row, its rolling friction or null).
  template <class Visit>
  SCREE_KERNEL void for_each(const Visit& visit) const {
    auto* const rows = reinterpret_cast<RowType*>(run_.rows);
    auto* const extras = reinterpret_cast<Extra*>(rows + run_.count);
    for (std::uint32_t i = 0; i < run_.count; ++i) visit(rows[i], rolls() ? extras + i : nullptr);
  }

 private:
  [[nodiscard]] bool rolls() const { return (run_.flags & Contact::Rolling) != 0; }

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

template <class Visit>
void for_each_row(const RowRun& run, const Visit& visit) {
  if (run.count != 0) with_rows(run, [&](const auto& rows) { rows.for_each(visit); });
}

bool is_bouncy(const RowRun& run) { return (run.flags & Contact::Bouncy) != 0; }

}  // namespace

std::size_t bytes_for(const RowRun& run) {
  return with_rows(run, [](const auto& rows) { return rows.bytes(); });
}

void link_rows(const RowRun& run, std::span<const Link> links) {
  const Link* next = links.data();
  for_each_row(run, [&](auto& row, auto*) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const Link& link = next[next[lane].contact != nullptr ? lane : 0];
      row.links.a[lane] = link.a;
      row.links.b[lane] = link.b;
      row.links.contacts[lane] = link.contact;
    }
    next += lane_count;
  });
}

void prepare_rows(std::span<const RowRun> runs, const RowContext& context) {
  for (const RowRun& run : runs) {
    for_each_row(run, [&](auto& row, auto* rolling) {
      row.prepare(context, rolling);
      row.warm_start(context, rolling);
    });
  }
}

void solve_rows(std::span<const RowRun> runs, const RowContext& context) {
  for (const RowRun& run : runs) for_each_row(run, [&](auto& row, auto*) { row.solve(context); });
}

void relax_rows(std::span<const RowRun> runs, const RowContext& context, int substep) {
  const float elapsed = static_cast<float>(substep + 1) * context.step.substep;
  const bool last = substep + 1 == context.step.substeps;
  for (const RowRun& run : runs) {
    for_each_row(run, [&, bouncy = is_bouncy(run)](auto& row, auto* rolling) {
      row.relax(context, elapsed, bouncy, rolling);
      if (last) row.store(context, rolling);
    });
  }
}

bool bounce_rows(std::span<const RowRun> runs, const RowContext& context) {
  bool bounced = false;
  for (const RowRun& run : runs) {
    if (is_bouncy(run)) for_each_row(run, [&](auto& row, auto*) { bounced = row.bounce(context) || bounced; });
  }
  return bounced;
}

}  // namespace scree::SCREE_ISA

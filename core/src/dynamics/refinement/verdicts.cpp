#include "dynamics/refinement/verdicts.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "dynamics/refinement/demands.hpp"
#include "dynamics/sleep/islands.hpp"

namespace scree {
namespace {

constexpr std::uint64_t unit = 16;

// A large island is costly to refine, so its limits are up to four times as high.
constexpr std::uint32_t small_island = 64;
constexpr std::uint64_t most_leniency_squared = 16;
/// A link of an exactly solved figure, such as a ragdoll, costs as much as this many loose bodies, and counts as many.
constexpr std::uint32_t figure_weight = 8;

/// An island is judged by the mean of its bodies' excesses to the fourth power. So the worst body decides for a small
/// island, while a passing impact is lost in a large one.
std::uint64_t weight_of(float excess) {
  const float squared = std::min(excess * excess, 1e4F);
  return static_cast<std::uint32_t>(squared * squared * unit);
}

/// Other threads may be adding theirs.
void add_run(IslandTotals& totals, const IslandTotals& run) {
  totals.take_in(run, [](auto& total, auto more) {
    if (more != 0) std::atomic_ref(total).fetch_add(more, std::memory_order_relaxed);
  });
}

bool is_easy_pile(const IslandTotals& totals) {
  return totals.bodies >= small_island * most_leniency_squared &&
         4 * std::max(totals.sag, totals.turn) < totals.bodies * unit * most_leniency_squared * most_leniency_squared;
}

Verdict verdict_for(const IslandTotals& totals, bool may_stiffen_twice = false) {
  if (totals.sag == 0 && totals.turn == 0 && totals.rocking == 0) return Verdict::Stay;
  const auto allowed = [&](std::uint64_t leniency_squared) {
    return totals.bodies * unit * leniency_squared * leniency_squared;
  };
  const auto for_size = std::clamp<std::uint64_t>(totals.bodies / small_island, 1, most_leniency_squared);
  // An impact also presses on the bodies behind those that it jolts, and that sag passes too.
  const bool is_struck = std::uint64_t{8} * totals.struck >= totals.bodies;
  const std::uint64_t most_sag = allowed(is_struck ? std::max(most_leniency_squared, 4 * for_size) : for_size);
  // In shorter steps an island may fall apart, and its lightly loaded pieces then need no more.
  const bool is_one_pile = totals.bodies >= 4 * small_island && totals.sagging >= totals.bodies / 4 * 3;
  if (may_stiffen_twice && is_one_pile && totals.sag_in_parts > most_sag) return Verdict::StiffenTwice;
  if (totals.sag > most_sag) return Verdict::Stiffen;
  // In a pile, or among impacts, friction takes out far more than rocking puts in.
  const bool rocks = totals.rocking != 0 && totals.bodies <= small_island && !is_struck;
  return totals.turn > allowed(for_size) || rocks ? Verdict::Split : Verdict::Stay;
}

}  // namespace

void Verdicts::add_up(const Inputs& in, const Bodies& bodies, Team& team) {
  const Tiling tiles = bodies.tiles();
  const bool is_first = verdicts_.empty();
  if (is_first) {
    islands_.reset(team, bodies.awake_count);
    join_islands(in.contacts.lists(), in.joints, islands_, team);
    for (const auto& [body, first] : shaken) islands_.unite(body, first);
    tile_flags_.assign(tiles.count(), 0);
    verdicts_.resize(bodies.awake_count);
  }
  totals_.resize(bodies.awake_count);
  team.for_bodies("clear demands", bodies.awake_count, [&](BodyIndex begin, BodyIndex end) {
    if (is_first) std::fill(&verdicts_[begin], verdicts_.data() + end, Verdict::Stay);
    for (BodyIndex index = begin; index < end; ++index) {
      if (islands_.is_root(index)) totals_[index] = {};
    }
  });
  const DemandLimits limits(in.step);
  const RankBoundary* const boundary = in.step.boundary;
  const Articulations& articulations = in.joints.articulations;
  team.for_bodies("sum demands", bodies.awake_count, [&](BodyIndex begin, BodyIndex end) {
    // Neighbouring body indices are mostly of one island.
    BodyIndex last_root = islands_.find(begin);
    IslandTotals run;
    for (BodyIndex index = begin; index < end; ++index) {
      if (const BodyIndex root = islands_.find(index); root != last_root)
        add_run(totals_[std::exchange(last_root, root)], std::exchange(run, {}));
      const bool is_figure = articulations.holds(index) && articulations.of(index).is_easy;
      const std::uint32_t weight = is_figure ? figure_weight : 1;
      // A ghost's demand counts, since it comes from contacts that its owner does not see.
      const bool is_ghost = boundary != nullptr && boundary->has_role(index, RankBoundary::Role::Ghost);
      const Demand& demand = bodies.demands[index];
      run.bodies += is_ghost ? 0U : weight;
      run.struck += is_lately_struck(demand) ? weight : 0U;
      if (demand.sag == 0 && demand.turn == 0 && demand.rocking <= 0) continue;
      const Excess excess = limits.excess_of(demand);
      run.sag += weight * weight_of(excess.sag);
      run.turn += weight * weight_of(excess.turn);
      run.rocking += excess.rocks ? 1U : 0U;
      if (!(excess.sag > 1)) continue;
      run.sag_in_parts += weight * weight_of(excess.sag / 16);
      run.sagging += is_ghost ? 0U : weight;
    }
    add_run(totals_[last_root], run);
  });
  constexpr std::uint64_t beyond_any_limit = std::uint64_t{1} << 44U;
  for (const auto& [body, first] : shaken) {
    if (body == first) totals_[islands_.find(body)].turn |= beyond_any_limit;
  }
}

bool Verdicts::assign(const Inputs& in, const Bodies& bodies, Team& team) {
  const Tiling tiles = bodies.tiles();
  std::atomic<bool> any{false};
  team.for_tiles("judge islands", tiles, [&](std::uint32_t tile, std::size_t) {
    BodyIndex last_root = none;
    Verdict verdict = Verdict::Stay;
    unsigned flags = 0;
    unsigned traits = 0;
    for (BodyIndex index = tiles.begin(tile); index < tiles.end(tile); ++index) {
      traits |= bodies.traits[index].flags;
      if (refines(index) || bodies.traits[index].has(Traits::Fixed)) continue;
      if (const BodyIndex root = islands_.find(index); root != last_root)
        verdict = verdict_for(totals_[last_root = root], in.may_stiffen_twice);
      verdicts_[index] = verdict;
      flags |= flag_of(verdict);
    }
    if (flags != 0) any.store(true, std::memory_order_relaxed);
    tile_flags_[tile] |= flags | ((traits & Traits::Kinematic) != 0 ? kinematic_flag : 0);
  });
  return any;
}

bool Verdicts::is_boundary_over_limit(const RankBoundary& boundary) {
  for (BodyIndex index = 0; index < verdicts_.size(); ++index) {
    if (!boundary.has_role(index, RankBoundary::Role::Inner) && !refines(index) &&
        verdict_for(totals_[islands_.find(index)]) != Verdict::Stay)
      return true;
  }
  return false;
}

bool Verdicts::judge(const Inputs& in, const Bodies& bodies, Team& team) {
  const bool any_excess = in.any_excess || !shaken.empty();
  is_summed_ = any_excess;
  if (any_excess) add_up(in, bodies, team);
  // An island's mean is no more than its worst piece's, and its size makes its limits no tighter. So while every piece
  // passes by itself, the ranks do not find out which pieces belong together.
  RankBoundary* const boundary = in.step.boundary;
  if (boundary == nullptr || boundary->flags_of_all_ranks(any_excess && is_boundary_over_limit(*boundary) ? 1 : 0) == 0)
    return any_excess && assign(in, bodies, team);

  if (!any_excess) add_up(in, bodies, team);
  boundary->sum_islands(islands_, totals_);
  const bool any = assign(in, bodies, team);
  boundary->copy_to_ghosts(std::as_writable_bytes(std::span(verdicts_)));
  unsigned of_ghosts = 0;
  const Tiling tiles = bodies.tiles();
  for (BodyIndex index = 0; index < verdicts_.size(); ++index) {
    if (!boundary->has_role(index, RankBoundary::Role::Ghost)) continue;
    of_ghosts |= flag_of(verdicts_[index]);
    tile_flags_[tiles.tile_of(index)] |= flag_of(verdicts_[index]);
  }
  collective_ = boundary->flags_of_all_ranks(of_ghosts);
  return any || collective_ != 0;
}

void Verdicts::forget_demands_that_were_met(const StepParameters& step, Bodies& bodies, Team& team) {
  if (!bodies.any_demand) return;
  bodies.any_demand = false;
  const bool knows_piles = is_summed_ && step.boundary == nullptr;
  // A cloud of fine or elastic grains is one island already as it falls, and its landing must not be missed.
  const float fine_radius = step.tolerances.fine_radius(step.longest_dt);
  const auto is_grain = [&](BodyIndex index) {
    return bodies.traits[index].has(Traits::Elastic) ||
           (bodies.least_inner_radius < fine_radius && bodies.poses[index].bounding_radius < fine_radius);
  };
  team.for_bodies("forget demands", bodies.awake_count, [&](BodyIndex begin, BodyIndex end) {
    bool any = false;
    for (BodyIndex index = begin; index < end; ++index) {
      Demand& demand = bodies.demands.edit(index);
      if (refines(index)) {
        if (demand.rocking == in_easy_pile) demand.rocking = 0;
      } else {
        const bool is_easy = knows_piles ? is_easy_pile(totals_[islands_.find(index)]) : is_let_off(demand, step);
        demand = {.rocking = is_easy && !is_grain(index) ? in_easy_pile : 0};
      }
      any = any || demand != Demand{};
    }
    if (any) std::atomic_ref(bodies.any_demand).store(true, std::memory_order_relaxed);
  });
}

}  // namespace scree

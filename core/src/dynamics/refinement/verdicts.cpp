#include "dynamics/refinement/verdicts.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "dynamics/refinement/demands.hpp"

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

void add_demand(const Demand& demand, const DemandLimits& limits, std::uint32_t weight, bool is_ghost,
                IslandTotals& totals) {
  // A ghost's demand counts, since it comes from contacts that its owner does not see.
  const Excess excess = limits.excess_of(demand);
  totals.bodies += is_ghost ? 0 : weight;
  totals.struck += is_lately_struck(demand) ? weight : 0;
  totals.sag += weight * weight_of(excess.sag);
  totals.turn += weight * weight_of(excess.turn);
  totals.rocking += excess.rocks ? 1 : 0;
  if (!(excess.sag > 1)) return;
  totals.sag_in_parts += weight * weight_of(excess.sag / 16);
  totals.sagging += is_ghost ? 0 : weight;
}

/// Other threads may be adding theirs.
void add_shared(IslandTotals& totals, const IslandTotals& more) {
  totals.take_in(more, [](auto& total, auto part) {
    if (part != 0) std::atomic_ref(total).fetch_add(part, std::memory_order_relaxed);
  });
}

IslandKind kind_of(const IslandTotals& totals) {
  if (totals.bodies <= small_island) return IslandKind::Small;
  const bool is_easy =
      totals.bodies >= small_island * most_leniency_squared &&
      4 * std::max(totals.sag, totals.turn) < totals.bodies * unit * most_leniency_squared * most_leniency_squared;
  return is_easy ? IslandKind::EasyPile : IslandKind::Large;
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

// An island in which no body is over a limit stays. So of those that lie within a tile, only the others are summed.
void Verdicts::sum_pieces(const Inputs& in, const Bodies& bodies, std::uint32_t tile) {
  const BodyIndex begin = bodies.tiles().begin(tile);
  const std::uint32_t size = bodies.tiles().end(tile) - begin;
  const std::span<const std::uint16_t> pieces = islands_.pieces().subspan(begin, size);
  const Demand* const demands = &bodies.demands[begin];
  const DemandLimits limits(in.step);
  const RankBoundary* const boundary = in.step.boundary;

  std::array<std::uint16_t, Tiling::longest> is_summed;
  const unsigned sums_all = boundary != nullptr || !shaken.empty() || !joined.empty() ? 1 : 0;
  for (std::uint32_t i = 0; i < size; ++i) {
    is_summed[i] = static_cast<std::uint16_t>(sums_all | islands_.reaches_other_tiles(begin + i, begin + pieces[i]));
    is_summed[pieces[i]] |= limits.excess_of(demands[i]).any() ? 1 : 0;
  }
  std::array<std::uint16_t, Tiling::longest> members;
  std::uint16_t* member = members.data();
  BodyIndex* summed = &summed_pieces_[begin];
  for (std::uint32_t i = 0; i < size; ++i) {
    *member = static_cast<std::uint16_t>(i);
    *summed = begin + i;
    member += is_summed[pieces[i]];
    summed += is_summed[i] & (pieces[i] == i ? 1U : 0U);
  }
  summed_by_tile_[tile] = {&summed_pieces_[begin], summed};
  for (const BodyIndex piece : summed_by_tile_[tile]) totals_[piece] = {};

  const Articulations& articulations = in.joints.articulations;
  // Neighbouring bodies are mostly of one piece.
  for (const std::uint16_t* next = members.data(); next != member;) {
    const std::uint16_t piece = pieces[*next];
    IslandTotals run = totals_[begin + piece];
    for (; next != member && pieces[*next] == piece; ++next) {
      const BodyIndex index = begin + *next;
      const bool is_figure = articulations.holds(index) && articulations.of(index).is_easy;
      const bool is_ghost = boundary != nullptr && boundary->has_role(index, RankBoundary::Role::Ghost);
      add_demand(demands[*next], limits, is_figure ? figure_weight : 1, is_ghost, run);
    }
    totals_[begin + piece] = run;
  }
}

void Verdicts::find_islands(const ContactStore& contacts, const JointList& joints, const Tiling& tiles, Team& team) {
  if (has_islands()) return;
  islands_.find(contacts.lists(), joints, tiles, team);
  for (const auto& [body, first] : shaken) islands_.sets.unite(body, first);
  for (const auto& [a, b] : joined) islands_.sets.unite(a, b);
  tile_flags_.assign(tiles.count(), 0);
  summed_by_tile_.resize(tiles.count());
  kinds_.resize(tiles.size);
  verdicts_.assign(tiles.size, Verdict::Stay);
}

void Verdicts::add_up(const Inputs& in, const Bodies& bodies, Team& team) {
  const Tiling tiles = bodies.tiles();
  find_islands(in.contacts, in.joints, tiles, team);
  totals_ = arena_.allocate_large<IslandTotals>(tiles.size);
  summed_pieces_ = arena_.allocate_large<BodyIndex>(tiles.size);
  team.for_tiles("sum demands", tiles, [&](std::uint32_t tile, std::size_t) { sum_pieces(in, bodies, tile); });
  if (!islands_.any_reaches_other_tiles() && shaken.empty() && joined.empty()) return;
  team.for_tiles("sum islands", tiles, [&](std::uint32_t tile, std::size_t) {
    for (const BodyIndex piece : summed_by_tile_[tile]) {
      if (const BodyIndex island = island_of(piece); island != piece) add_shared(totals_[island], totals_[piece]);
    }
  });
  constexpr std::uint64_t beyond_any_limit = std::uint64_t{1} << 44U;
  for (const auto& [body, first] : shaken) {
    if (body == first) totals_[islands_.island_of(body)].turn |= beyond_any_limit;
  }
}

bool Verdicts::assign(const Inputs& in, const Bodies& bodies, Team& team) {
  const Tiling tiles = bodies.tiles();
  std::atomic<bool> any{false};
  team.for_tiles("judge islands", tiles, [&](std::uint32_t tile, std::size_t) {
    const BodyIndex begin = tiles.begin(tile);
    const BodyIndex end = tiles.end(tile);
    std::array<Verdict, Tiling::longest> of_pieces{};
    std::fill_n(&kinds_[begin], end - begin, IslandKind::Small);
    for (const BodyIndex piece : summed_by_tile_[tile]) {
      if (bodies.traits[piece].has(Traits::Fixed)) continue;
      const IslandTotals& totals = totals_[island_of(piece)];
      of_pieces[piece - begin] = verdict_for(totals, in.may_stiffen_twice);
      kinds_[piece] = kind_of(totals);
    }
    const std::span<const std::uint16_t> pieces = islands_.pieces();
    const std::span<Verdict> verdicts = verdicts_;
    const Traits* const all_traits = bodies.traits.data();
    unsigned flags = 0;
    unsigned traits = 0;
    for (BodyIndex index = begin; index < end; ++index) {
      const Verdict verdict = std::array{verdicts[index], of_pieces[pieces[index]]}[verdicts[index] == Verdict::Stay];
      flags |= flag_of(verdict) * (verdict != verdicts[index] ? 1U : 0U);
      verdicts[index] = verdict;
      traits |= all_traits[index].flags;
    }
    if (flags != 0) any.store(true, std::memory_order_relaxed);
    tile_flags_[tile] |= flags | ((traits & Traits::Kinematic) != 0 ? kinematic_flag : 0);
  });
  return any;
}

void Verdicts::list(Verdict verdict, const Tiling& tiles, Buffer<BodyIndex>& found) const {
  const auto next_from = [&](const Verdict* first, const Verdict* end) {
    return static_cast<const Verdict*>(std::memchr(first, static_cast<int>(verdict), end - first));
  };
  for (std::uint32_t tile = 0; tile < tiles.count(); ++tile) {
    if ((tile_flags_[tile] & flag_of(verdict)) == 0) continue;
    const Verdict* const end = verdicts_.data() + tiles.end(tile);
    for (const Verdict* at = next_from(&verdicts_[tiles.begin(tile)], end); at != nullptr; at = next_from(at + 1, end))
      found.push_back(static_cast<BodyIndex>(at - verdicts_.data()));
  }
}

bool Verdicts::is_boundary_over_limit(const RankBoundary& boundary) {
  for (BodyIndex index = 0; index < verdicts_.size(); ++index) {
    if (!boundary.has_role(index, RankBoundary::Role::Inner) && !refines(index) &&
        verdict_for(totals_[island_of(index)]) != Verdict::Stay)
      return true;
  }
  return false;
}

bool Verdicts::judge(const Inputs& in, const Bodies& bodies, Team& team) {
  const Arena::Scope scope(arena_);
  const bool any_excess = in.any_excess || !shaken.empty();
  knows_piles_ = any_excess && in.step.boundary == nullptr;
  if (any_excess) add_up(in, bodies, team);
  // An island's mean is no more than its worst piece's, and its size makes its limits no tighter. So while every piece
  // passes by itself, the ranks do not find out which pieces belong together.
  RankBoundary* const boundary = in.step.boundary;
  if (boundary == nullptr || boundary->flags_of_all_ranks(any_excess && is_boundary_over_limit(*boundary) ? 1 : 0) == 0)
    return any_excess && assign(in, bodies, team);

  if (!any_excess) add_up(in, bodies, team);
  boundary->sum_islands(islands_.sets, totals_);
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
  // A cloud of fine or elastic grains is one island already as it falls, and its landing must not be missed.
  const float fine_radius = step.tolerances.fine_radius(step.longest_dt);
  const auto is_grain = [&](BodyIndex index) {
    return bodies.traits[index].has(Traits::Elastic) ||
           (bodies.least_inner_radius < fine_radius && bodies.poses[index].bounding_radius < fine_radius);
  };
  team.for_bodies("forget demands", bodies.awake_count, [&](BodyIndex begin, BodyIndex end) {
    const auto kind_at = [&](BodyIndex index) { return kinds_[begin + islands_.pieces()[index]]; };
    bool any = false;
    for (BodyIndex index = begin; index < end; ++index) {
      Demand& demand = bodies.demands.edit(index);
      if (refines(index)) {
        if (demand.rocking == in_easy_pile) demand.rocking = 0;
        demand.is_in_large_island = kind_at(index) != IslandKind::Small;
      } else {
        const bool is_easy = knows_piles_ ? kind_at(index) == IslandKind::EasyPile : is_let_off(demand, step);
        demand = {.rocking = is_easy && !is_grain(index) ? in_easy_pile : std::int8_t{0}};
      }
      any = any || demand != Demand{};
    }
    if (any) std::atomic_ref(bodies.any_demand).store(true, std::memory_order_relaxed);
  });
}

}  // namespace scree

#include "dynamics/solver/border.hpp"

#include <algorithm>
#include <atomic>

#include "dynamics/contacts/rank_boundary.hpp"
#include "dynamics/solver/batch_filler.hpp"
#include "dynamics/solver/joints/joint_plan.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr int kind_bits = 4;
static_assert(batch_kind_count + joint_kind_count <= 1U << kind_bits);
constexpr int colour_bits = 6;
constexpr int bin_bits = kind_bits + colour_bits;
/// Above the colour, for a link that has no boundary body.
constexpr std::uint64_t inner_bit = std::uint64_t{1} << (32 + bin_bits);
constexpr std::uint32_t batches_per_run = 12;

std::uint32_t bin_of(std::uint64_t key) { return static_cast<std::uint32_t>(key >> 32U); }
std::uint32_t colour_of(std::uint32_t bin) { return (bin >> kind_bits) % (1U << colour_bits); }

/// Greedy colouring is serial, but regions that share no body can be coloured at once. A contact is coloured with the
/// smallest region, of 8, 64, 512… tiles, that holds both its bodies, so few are left for the last, single region.
void colour_crossings(const Tiling& tiles, SolverState& state, Team& team) {
  constexpr std::uint32_t level_bits = 3;
  Border& border = state.border;
  for (std::uint32_t below = 0; ((tiles.count() - 1) >> below) != 0; below += level_bits) {
    const std::uint32_t level = below + level_bits;
    team.for_each("colour borders", ((tiles.count() - 1) >> level) + 1, [&](std::size_t region, std::size_t) {
      const auto first_tile = static_cast<std::uint32_t>(region << level);
      for (std::uint32_t tile = first_tile; tile < std::min(tiles.count(), first_tile + (1U << level)); ++tile) {
        std::size_t index = state.plans[tile].first_crossing;
        for (const Link& link : state.plans[tile].crossings) {
          // The body outside is never a proxy, and always has the higher body index.
          const std::uint32_t outside = link.a >= tiles.end(tile) && link.a < tiles.size ? link.a : link.b;
          if (const std::uint32_t apart = (tiles.tile_of(outside) ^ tile) >> below;
              apart != 0 && apart >> level_bits == 0) {
            const std::uint64_t colour = take_colour(border.colours[link.a], border.colours[link.b]);
            border.keys[index] |= colour << (32 + kind_bits);
          }
          ++index;
        }
      }
    });
  }
}

/// Tells the tiles at both ends of a tile's bouncy crossings. A proxy is in none, and its group is told already.
void note_bouncy_crossings(const Tiling& tiles, const TilePlan& plan, std::span<TilePlan> plans) {
  for (const Link& link : plan.crossings) {
    if (link.contact == nullptr || !link.contact->has(Contact::Bouncy)) continue;
    for (const std::uint32_t body : {link.a, link.b}) {
      if (body < tiles.size)
        std::atomic_ref(plans[tiles.tile_of(body)].open.has_bouncy_border).store(true, std::memory_order_relaxed);
    }
  }
}

void list_crossings(const Tiling& tiles, const RankBoundary* boundary, SolverState& state, Team& team) {
  team.for_each("list borders", state.plans.size(), [&](std::size_t tile, std::size_t) {
    if ((state.plans[tile].crossing_flags & Contact::Bouncy) != 0)
      note_bouncy_crossings(tiles, state.plans[tile], state.plans);
    std::size_t index = state.plans[tile].first_crossing;
    for (const Link& link : state.plans[tile].crossings) {
      state.border.keys[index] = static_cast<std::uint64_t>(link.kind) << 32U | index;
      if (boundary != nullptr && !boundary->has_role(link.a, RankBoundary::Role::Boundary) &&
          !boundary->has_role(link.b, RankBoundary::Role::Boundary))
        state.border.keys[index] |= inner_bit;
      ++index;
    }
  });
}

/// Cuts the sorted keys into runs. A colour's runs are put in the order of their tiles, so that each tends to fall
/// to the thread that has its bodies in cache.
void cut_into_runs(Border& border) {
  const std::span<const std::uint64_t> keys = border.keys;
  const auto end_stage = [&] {
    const std::uint32_t first = border.stage_ends.empty() ? 0 : border.stage_ends.back();
    std::sort(border.pieces.begin() + first, border.pieces.end(), [&](const Border::Piece& a, const Border::Piece& b) {
      return static_cast<std::uint32_t>(keys[a.first]) < static_cast<std::uint32_t>(keys[b.first]);
    });
    border.stage_ends.push_back(static_cast<std::uint32_t>(border.pieces.size()));
    if ((keys[border.pieces[first].first] & inner_bit) == 0) ++border.boundary_stages;
  };
  for (std::uint32_t first = 0; first < keys.size();) {
    const std::uint32_t bin = bin_of(keys[first]);
    const auto end = static_cast<std::uint32_t>(
        std::partition_point(keys.begin() + first, keys.end(), [&](std::uint64_t key) { return bin_of(key) == bin; }) -
        keys.begin());
    const bool overflow = colour_of(bin) == overflow_colour;
    const std::uint32_t most = overflow ? batches_per_run : batches_per_run * lane_count;
    for (; first < end; first += border.pieces.back().count) {
      border.pieces.push_back({first, std::min(most, end - first)});
      if (overflow) end_stage();
    }
    if (!overflow && (end == keys.size() || bin_of(keys[end]) >> kind_bits != bin >> kind_bits)) end_stage();
  }
}

/// Finds the crossings by their indices, which must not fall from one call to the next.
struct CrossingFinder {
  std::span<const TilePlan> plans;

  Link operator()(std::uint32_t crossing) {
    if (crossing >= plans[0].first_crossing + plans[0].crossings.size())
      plans = {std::ranges::upper_bound(plans, crossing, {}, &TilePlan::first_crossing) - 1, plans.end()};
    return plans[0].crossings[crossing - plans[0].first_crossing];
  }
};

template <class Finder>
BatchRun link_run(const Border& border, Border::Piece piece, Finder link_at, Arena& arena) {
  const std::span<const std::uint64_t> keys(&border.keys[piece.first], piece.count);
  const std::uint32_t bin = bin_of(keys[0]);
  BatchRun run{.kind = static_cast<BatchKind>(bin % (1U << kind_bits)),
               .count = batches_for(keys.size(), colour_of(bin))};
  if (!is_joint(run.kind) && (border.flags & BatchRun::extra_flags) != 0) {
    Finder ahead = link_at;
    for (const std::uint64_t key : keys) run.flags |= ahead(static_cast<std::uint32_t>(key)).contact->flags;
  }
  run.batches = arena.allocate<std::byte>(bytes_for(run)).data();
  if (is_joint(run.kind)) {
    JointFiller filler(run, 0, colour_of(bin));
    for (const std::uint64_t key : keys) filler.add(link_at(static_cast<std::uint32_t>(key)).joint);
    filler.finish();
  } else {
    note_colour(independent_batches(run), run.count, colour_of(bin));
    BatchFiller filler(run, 0, colour_of(bin));
    for (const std::uint64_t key : keys) filler.add(link_at(static_cast<std::uint32_t>(key)));
    filler.finish();
  }
  return run;
}

/// Sorts the keys by this many bits, and makes their runs.
template <class Finder>
void make_runs(Border& border, int key_bits, const Finder& link_at, Arena& arena, Team& team) {
  radix_sort(team, border.keys, 32, 32 + key_bits, border.sort);
  cut_into_runs(border);
  border.runs.resize(border.pieces.size());
  team.for_each("link borders", border.runs.size(), [&](std::size_t run, std::size_t) {
    border.runs[run] = link_run(border, border.pieces[run], link_at, arena);
  });
}

void plan_rank_boundary(const RankBoundary& boundary, SolverState& state, Team& team) {
  Border& border = state.boundary;
  border.clear();
  if (boundary.links.empty()) return;
  border.colours.assign(boundary.stand_ins, 0);
  border.keys.clear();
  for (const Link& link : boundary.links) {
    const std::uint64_t colour =
        take_colour(border.colours[link.a - boundary.first_stand_in], border.colours[link.b - boundary.first_stand_in]);
    border.keys.push_back((colour << kind_bits | static_cast<std::uint64_t>(link.kind)) << 32U | border.keys.size());
    border.flags |= link.contact->flags;
  }
  const auto link_at = [&](std::uint32_t index) { return boundary.links[index]; };
  make_runs(border, bin_bits, link_at, state.arena, team);
}

}  // namespace

void plan_border(const SolverContext& context, SolverState& state, Team& team) {
  const RankBoundary* const boundary = context.step.boundary;
  if (boundary != nullptr) plan_rank_boundary(*boundary, state, team);
  Border& border = state.border;
  border.clear();
  std::size_t count = 0;
  for (TilePlan& plan : state.plans) {
    plan.first_crossing = count;
    count += plan.crossings.size();
    border.flags |= plan.crossing_flags;
  }
  if (count == 0) return;

  border.keys.resize(count);
  list_crossings(context.tiles, boundary, state, team);
  colour_crossings(context.tiles, state, team);
  make_runs(border, bin_bits + (boundary != nullptr ? 1 : 0), CrossingFinder{state.plans}, state.arena, team);
}

}  // namespace scree::SCREE_ISA

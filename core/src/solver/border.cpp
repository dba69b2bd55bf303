#include "solver/border.hpp"

#include <algorithm>
#include <utility>

#include "joints/joint_plan.hpp"
#include "solver/row_filler.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr int kind_bits = 4;
static_assert(row_kind_count + joint_kind_count <= 1U << kind_bits);
constexpr int bin_bits = kind_bits + 6;
constexpr std::uint32_t rows_per_run = 12;

std::uint32_t bin_of(std::uint64_t key) { return static_cast<std::uint32_t>(key >> 32U); }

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
          // The body outside is never a proxy, and always has the higher row.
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

void list_crossings(SolverState& state, Team& team) {
  team.for_each("list borders", state.plans.size(), [&](std::size_t tile, std::size_t) {
    std::size_t index = state.plans[tile].first_crossing;
    for (const Link& link : state.plans[tile].crossings) {
      state.border.keys[index] = static_cast<std::uint64_t>(link.kind) << 32U | index;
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
  };
  for (std::uint32_t first = 0; first < keys.size();) {
    const std::uint32_t bin = bin_of(keys[first]);
    const auto end = static_cast<std::uint32_t>(
        std::partition_point(keys.begin() + first, keys.end(), [&](std::uint64_t key) { return bin_of(key) == bin; }) -
        keys.begin());
    const bool overflow = bin >> kind_bits == overflow_colour;
    const std::uint32_t most = overflow ? rows_per_run : rows_per_run * lane_count;
    for (; first < end; first += border.pieces.back().count) {
      border.pieces.push_back({first, std::min(most, end - first)});
      if (overflow) end_stage();
    }
    if (!overflow && (end == keys.size() || bin_of(keys[end]) >> kind_bits != bin >> kind_bits)) end_stage();
  }
}

void link_run(std::size_t index, SolverState& state) {
  const Border& border = state.border;
  const std::span<const std::uint64_t> keys(&border.keys[border.pieces[index].first], border.pieces[index].count);
  const std::uint32_t bin = bin_of(keys[0]);
  const TilePlan* plan = state.plans.begin();
  const auto link = [&](std::uint64_t key) {
    const auto crossing = static_cast<std::uint32_t>(key);
    if (crossing >= plan->first_crossing + plan->crossings.size()) {
      plan =
          std::ranges::upper_bound(plan, std::as_const(state.plans).end(), crossing, {}, &TilePlan::first_crossing) - 1;
    }
    return plan->crossings[crossing - plan->first_crossing];
  };
  RowRun run{.kind = static_cast<RowKind>(bin % (1U << kind_bits)),
             .flags = border.flags,
             .count = rows_for(keys.size(), bin >> kind_bits)};
  run.rows = state.arena.allocate<std::byte>(bytes_for(run)).data();
  if (is_joint(run.kind)) {
    JointFiller filler(run, 0, bin >> kind_bits);
    for (const std::uint64_t key : keys) filler.add(link(key).joint);
    filler.finish();
  } else {
    RowFiller filler(run, 0, bin >> kind_bits);
    for (const std::uint64_t key : keys) filler.add(link(key));
    filler.finish();
  }
  state.border.runs[index] = run;
}

}  // namespace

void plan_border(const RowContext& context, SolverState& state, Team& team) {
  Border& border = state.border;
  border.pieces.clear();
  border.stage_ends.clear();
  border.flags = 0;
  std::size_t count = 0;
  for (TilePlan& plan : state.plans) {
    plan.first_crossing = count;
    count += plan.crossings.size();
    border.flags |= plan.crossing_flags;
  }
  if (count == 0) return;

  border.keys.resize(count);
  list_crossings(state, team);
  colour_crossings(context.tiles, state, team);
  radix_sort(team, border.keys, 32, 32 + bin_bits, border.sort);
  cut_into_runs(border);
  border.runs.resize(border.pieces.size());
  team.for_each("link borders", border.runs.size(), [&](std::size_t run, std::size_t) { link_run(run, state); });
}

}  // namespace scree::SCREE_ISA

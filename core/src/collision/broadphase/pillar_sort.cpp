#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>

#include "collision/broadphase/box_lanes.hpp"
#include "collision/broadphase/pillar_boxes.hpp"
#include "collision/broadphase/pillars.hpp"
#include "parallel/radix_sort.hpp"

namespace scree::SCREE_ISA {
namespace {

// Up to this many boxes, testing every pair is quicker than building a grid.
constexpr std::size_t too_few_for_a_grid = 16;
// Each grid takes about half of what is left, or more.
constexpr std::size_t most_grids = 40;

constexpr int key_bits = 63;
// A box spans at most two pillars on each axis.
using BlockKeys = std::array<std::uint64_t, 8 * Selection::block_size>;

// Where the boxes of a block lie in a grid. Each set has a bit for each box.
struct Placement {
  static constexpr std::size_t word_bits = 64;
  using Set = std::array<std::uint64_t, Selection::block_size / word_bits>;

  PerAxis<std::array<std::int32_t, Selection::block_size>> cells;
  PerAxis<Set> crossing{};  ///< into the next pillar
  Set fitting{};
  Set left_over{};

  /// Places the boxes from `first` on that are in the lanes `live`.
  void place(const BoxLanes& box, std::size_t first, std::uint32_t live, const GridLayout& layout) {
    const auto add = [&](Set& set, std::uint32_t lanes) {
      set[first / word_bits] |= std::uint64_t{lanes} << first % word_bits;
    };
    const auto ordered = [&](std::size_t axis) { return box.low[axis] <= box.high[axis]; };
    const auto size = [&](std::size_t axis) { return box.high[axis] - box.low[axis]; };
    Mask fits = max(max(size(0), size(1)), size(2)) >= layout.smallest;
    for (const std::size_t axis : axes) {
      const Lanes low = layout.coordinate(box.low[axis], axis);
      const Lanes high = layout.coordinate(box.high[axis], axis);
      const Lanes cell = truncate(within(low, layout.limit[axis]));
      const Lanes further = truncate(within(high, layout.limit[axis])) - cell;
      fits = fits & (low >= 0) & (high <= layout.limit[axis]) & (further <= 1);
      add(crossing[axis], bits(further > 0));
      std::ranges::copy(integers(cell), &cells[axis][first]);
    }
    const std::uint32_t valid = live & bits(ordered(0) & ordered(1) & ordered(2));
    const std::uint32_t taken = layout.takes_all ? valid : valid & bits(fits);
    add(fitting, taken);
    add(left_over, valid & ~taken);
  }
};

template <class Visit>
void for_each_member(const Placement::Set& set, const Visit& visit) {
  for (std::size_t word = 0; word < set.size(); ++word) {
    for (std::uint64_t left = set[word]; left != 0; left &= left - 1) {
      visit(word * Placement::word_bits + static_cast<std::size_t>(std::countr_zero(left)));
    }
  }
}

struct BlockCounts {
  std::size_t keys = 0;
  std::size_t left_over = 0;
};

SCREE_KERNEL BlockCounts make_keys(const Bounds* boxes, Subset bodies, std::size_t begin, std::size_t end,
                                   const PillarGrid& grid, BlockKeys& keys, std::uint32_t* left_over) {
  const GridLayout layout = grid.layout;
  const std::uint64_t z_step = std::uint64_t{1} << grid.body_bits;
  const PerAxis<std::uint64_t> steps{z_step * layout.cells[2] * layout.cells[1], z_step * layout.cells[2], z_step};

  std::array<std::uint32_t, Selection::block_size + lane_count> block;
  for (std::size_t i = begin; i < end; ++i) block[i - begin] = bodies[i];
  std::fill_n(&block[end - begin], lane_count, bodies[begin]);

  const std::size_t size = end - begin;
  Placement placed;
  for (std::size_t first = 0; first < size; first += lane_count) {
    placed.place(gather_boxes([&](std::size_t lane) -> auto& { return boxes[block[first + lane]]; }), first,
                 first_lanes(std::min(lane_count, size - first)), layout);
  }
  std::array<std::uint64_t, Selection::block_size> first_keys;
  for (std::size_t i = 0; i < size; ++i) {
    first_keys[i] = block[i];
    for (const std::size_t axis : axes)
      first_keys[i] += steps[axis] * static_cast<std::uint32_t>(placed.cells[axis][i]);
  }

  BlockCounts counts;
  for_each_member(placed.left_over, [&](std::size_t i) { left_over[counts.left_over++] = block[i]; });
  for (unsigned crossed_axes = 0; crossed_axes < 8; ++crossed_axes) {
    Placement::Set reaching = placed.fitting;
    std::uint64_t step = 0;
    for (const std::size_t axis : axes) {
      if ((crossed_axes >> axis & 1U) == 0) continue;
      std::ranges::transform(reaching, placed.crossing[axis], reaching.begin(), std::bit_and());
      step += steps[axis];
    }
    for_each_member(reaching, [&](std::size_t i) { keys[counts.keys++] = first_keys[i] + step; });
  }
  return counts;
}

// Returns the bodies that do not fit.
Subset fill_keys(const Bounds* boxes, Subset bodies, PillarGrid& grid, Arena& arena, Team& team) {
  // Blocks append their keys in the order in which they finish. If the estimated total is too small, the pass repeats.
  std::size_t room = std::max(grid.keys.size() + grid.keys.size() / 8, bodies.size + bodies.size * 3 / 4);
  while (true) {
    grid.keys = arena.allocate_large<std::uint64_t>(room);
    std::atomic<std::size_t> total{0};
    const auto place_block = [&](std::size_t begin, std::size_t end, std::uint32_t* left_over) {
      BlockKeys keys;
      const BlockCounts counts = make_keys(boxes, bodies, begin, end, grid, keys, left_over);
      const std::size_t start = total.fetch_add(counts.keys, std::memory_order_relaxed);
      if (start + counts.keys <= room) std::copy_n(keys.data(), counts.keys, grid.keys.data() + start);
      return counts.left_over;
    };
    const Subset left_over = grid.left_over.select(team, arena, "place boxes", bodies.size, place_block);
    if (total <= room) {
      grid.keys = grid.keys.first(total);
      return left_over;
    }
    room = total;
  }
}

/// Choosing a layout is serial work, so a large grid keeps its own for some steps. Any layout gives the same pairs.
Subset lay_out_and_fill(std::span<const Bounds> boxes, Subset bodies, bool is_last, PillarGrid& grid, Arena& arena,
                        Team& team) {
  constexpr int uses = 8;
  constexpr std::size_t worth_keeping = 2048;
  PillarGrid::Fit& fit = grid.fit;
  const auto is_near = [&](std::size_t now, std::size_t then) {
    return std::max(now, then) - std::min(now, then) < bodies.size / 16;
  };
  if (!is_last && fit.uses_left > 0 && is_near(bodies.size, fit.bodies) && fit.body_bits == grid.body_bits &&
      fit.stretch == grid.stretch) {
    --fit.uses_left;
    const Subset left_over = fill_keys(boxes.data(), bodies, grid, arena, team);
    if (is_near(left_over.size, fit.left_over) && is_near(grid.keys.size() / 4, fit.keys / 4)) return left_over;
  }
  grid.layout = is_last ? GridLayout{} : choose_layout(boxes, bodies, grid.stretch, key_bits - grid.body_bits);
  fit = {};
  const Subset left_over = fill_keys(boxes.data(), bodies, grid, arena, team);
  if (!is_last && bodies.size >= worth_keeping)
    fit = {bodies.size, left_over.size, grid.keys.size(), grid.body_bits, grid.stretch, uses - 1};
  return left_over;
}

}  // namespace

void sort_into_pillars(std::span<const Bounds> boxes, Subset bodies, GridStack& stack, Arena& arena, Team& team) {
  for (stack.depth = 0; bodies.size > 0; ++stack.depth) {
    if (stack.depth == stack.grids.size()) stack.grids.emplace_back(stack.grids.get_allocator().resource());
    PillarGrid& grid = stack.grids[stack.depth];
    grid.body_bits = static_cast<int>(std::bit_width(boxes.size()));
    const bool is_last = bodies.size <= too_few_for_a_grid || stack.depth + 1 == most_grids;
    bodies = lay_out_and_fill(boxes, bodies, is_last, grid, arena, team);
    const auto pillar_bits = static_cast<int>(std::bit_width(grid.layout.pillar_count() - 1));
    grid.keys = radix_sort(team, grid.keys, grid.body_bits, grid.body_bits + pillar_bits, arena);
  }
}

}  // namespace scree::SCREE_ISA

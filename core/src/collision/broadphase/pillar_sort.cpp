#include <algorithm>
#include <atomic>
#include <bit>

#include "collision/broadphase/box_lanes.hpp"
#include "collision/broadphase/pillar_boxes.hpp"
#include "collision/broadphase/pillars.hpp"

namespace scree::SCREE_ISA {
namespace {

// Up to this many boxes, testing every pair is quicker than building a grid.
constexpr std::size_t too_few_for_a_grid = 16;
// Each grid takes about half of what is left, or more.
constexpr std::size_t most_grids = 40;

// A box spans at most two pillars on each axis. While its keys are made, their top three bits flag those axes.
constexpr int crossing_shift = 61;
using BlockKeys = std::array<std::uint64_t, 8 * Selection::block_size + 1>;

struct Placement {
  PerAxis<PerLane<std::int32_t>> cell;
  PerLane<std::int32_t> crossings;
  std::uint32_t valid;
  std::uint32_t fitting;
};

Placement place(const BoxLanes& box, const GridLayout& layout) {
  Placement placement;
  const auto ordered = [&](std::size_t axis) { return box.low[axis] <= box.high[axis]; };
  const auto size = [&](std::size_t axis) { return box.high[axis] - box.low[axis]; };
  Mask fits = max(max(size(0), size(1)), size(2)) >= layout.smallest;
  Lanes crossings = 0;
  for (const std::size_t axis : axes) {
    const Lanes low = layout.coordinate(box.low[axis], axis);
    const Lanes high = layout.coordinate(box.high[axis], axis);
    const Lanes first = truncate(within(low, layout.limit[axis]));
    const Lanes further = truncate(within(high, layout.limit[axis])) - first;
    fits = fits & (low >= 0) & (high <= layout.limit[axis]) & (further <= 1);
    crossings += further * static_cast<float>(1U << axis);
    placement.cell[axis] = integers(first);
  }
  placement.crossings = integers(crossings);
  placement.valid = bits(ordered(0) & ordered(1) & ordered(2));
  placement.fitting = layout.takes_all ? placement.valid : placement.valid & bits(fits);
  return placement;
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

  BlockCounts counts;
  BlockKeys crossing;
  std::size_t crossing_count = 0;
  for (std::size_t first = begin; first < end; first += lane_count) {
    const std::uint32_t* body = &block[first - begin];
    const Placement placed = place(gather_boxes([&](std::size_t lane) -> auto& { return boxes[body[lane]]; }), layout);
    const std::uint32_t live = first_lanes(std::min(lane_count, end - first));
    for_each_lane(live & placed.valid & ~placed.fitting,
                  [&](std::size_t lane) { left_over[counts.left_over++] = body[lane]; });
    const auto add_key = [&](std::size_t lane) {
      std::uint64_t key = body[lane];
      for (const std::size_t axis : axes) key += steps[axis] * static_cast<std::uint32_t>(placed.cell[axis][lane]);
      keys[counts.keys++] = key;
      const auto crossings = static_cast<std::uint64_t>(placed.crossings[lane]);
      crossing[crossing_count] = key | crossings << crossing_shift;
      crossing_count += crossings != 0 ? 1 : 0;
    };
    for_each_lane(live & placed.fitting, add_key);
  }

  // Write always and advance conditionally, which avoids an unpredictable branch.
  const std::size_t first_further = crossing_count;
  for (const std::size_t axis : axes) {
    for (std::size_t i = 0, known = crossing_count; i < known; ++i) {
      const std::uint64_t key = crossing[i];
      crossing[crossing_count] = key + steps[axis];
      crossing_count += key >> (crossing_shift + axis) & 1;
    }
  }
  for (std::size_t i = first_further; i < crossing_count; ++i) {
    keys[counts.keys++] = crossing[i] & ((std::uint64_t{1} << crossing_shift) - 1);
  }
  return counts;
}

// Returns the bodies that do not fit.
Subset fill_keys(const Bounds* boxes, Subset bodies, PillarGrid& grid, Team& team) {
  // Blocks append their keys in the order in which they finish. If the estimated total is too small, the pass repeats.
  std::size_t room = std::max(grid.keys.size() + grid.keys.size() / 8, bodies.size + bodies.size * 3 / 4);
  while (true) {
    grid.keys.clear();
    grid.keys.resize(room);
    std::atomic<std::size_t> total{0};
    const auto place_block = [&](std::size_t begin, std::size_t end, std::uint32_t* left_over) {
      BlockKeys keys;
      const BlockCounts counts = make_keys(boxes, bodies, begin, end, grid, keys, left_over);
      const std::size_t start = total.fetch_add(counts.keys, std::memory_order_relaxed);
      if (start + counts.keys <= room) std::copy_n(keys.data(), counts.keys, grid.keys.data() + start);
      return counts.left_over;
    };
    const Subset left_over = grid.left_over.select(team, "place boxes", bodies.size, place_block);
    if (total <= room) {
      grid.keys.resize(total);
      return left_over;
    }
    room = total;
  }
}

}  // namespace

void sort_into_pillars(std::span<const Bounds> boxes, Subset bodies, GridStack& stack, Team& team) {
  for (stack.depth = 0; bodies.size > 0; ++stack.depth) {
    if (stack.depth == stack.grids.size()) stack.grids.emplace_back(stack.grids.get_allocator().resource());
    PillarGrid& grid = stack.grids[stack.depth];
    grid.body_bits = static_cast<int>(std::bit_width(boxes.size()));
    const bool last = bodies.size <= too_few_for_a_grid || stack.depth + 1 == most_grids;
    grid.layout = last ? GridLayout{} : choose_layout(boxes, bodies, grid.stretch, crossing_shift - grid.body_bits);

    bodies = fill_keys(boxes.data(), bodies, grid, team);
    const auto pillar_bits = static_cast<int>(std::bit_width(grid.layout.pillar_count() - 1));
    radix_sort(team, grid.keys, grid.body_bits, grid.body_bits + pillar_bits, grid.sort_scratch);
  }
}

}  // namespace scree::SCREE_ISA

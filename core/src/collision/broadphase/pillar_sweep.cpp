#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "collision/broadphase/box_lanes.hpp"
#include "collision/broadphase/pillar_boxes.hpp"
#include "collision/broadphase/pillars.hpp"
#include "parallel/counting_sort.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr std::size_t keys_a_task = 256;

// Overlaps, as masks over runs of a pillar's entries. Bit i of a row pairs entry `first` + i with one body, and that of
// a diagonal with the entry that is a given number of places later.
template <bool IsDiagonal>
class HitList {
 public:
  struct Hits {
    std::uint64_t mask;
    std::uint32_t first;
    std::uint32_t body_or_offset;
  };

  HitList(const std::uint32_t* bodies, const PairStore::Writer& found) : bodies_(bodies), found_(found) {}

  /// `count` starts at 0. The caller holds it, so that it can stay in a register.
  void add(const Hits& hits, std::size_t& count) {
    hits_[count] = hits;
    count += hits.mask != 0 ? 1 : 0;
    if (count == hits_.size()) [[unlikely]] {
      unpack(std::exchange(count, 0));
    }
  }

  // Takes one bit from every mask in each round. A loop over each mask's bits would mispredict its exit every time.
  SCREE_NOINLINE void unpack(std::size_t count) {
    const std::uint32_t* const bodies = bodies_;
    const PairStore::Writer found = found_;
    Hits* const begin = hits_.data();
    for (Hits* end = begin + count; end != begin;) {
      Hits* unfinished = begin;
      for (const Hits* hits = begin; hits != end; ++hits) {
        const std::uint64_t mask = hits->mask;
        const std::uint32_t entry = hits->first + static_cast<std::uint32_t>(std::countr_zero(mask));
        const std::uint32_t body = bodies[entry];
        const std::uint32_t other = IsDiagonal ? bodies[entry + hits->body_or_offset] : hits->body_or_offset;
        const std::uint32_t lesser = std::min(body, other);
        found.add(lesser, lesser ^ body ^ other);
        *unfinished = *hits;
        unfinished->mask = mask & (mask - 1);
        unfinished += unfinished->mask != 0 ? 1 : 0;
      }
      end = unfinished;
    }
  }

 private:
  const std::uint32_t* bodies_;
  PairStore::Writer found_;
  std::array<Hits, 256> hits_;
};

using RowHits = HitList<false>;
using DiagonalHits = HitList<true>;

// Sweeps pillars of one grid, one after another, on one worker.
class Sweeper {
 public:
  Sweeper(const Bounds* boxes, GridStack& stack, std::size_t level, PairStore& found, std::size_t worker)
      : boxes_(boxes),
        stack_(stack),
        level_(level),
        layout_(stack.grids[level].layout),
        store_(found),
        found_(found.writer(worker)),
        worker_(worker) {}

  /// The result is valid until the next call.
  SCREE_KERNEL PillarBoxes sweep(std::span<const std::uint64_t> keys, Pillar& pillar) {
    cell_ = cell_at(pillar.address);
    const std::uint32_t* bodies = sort_entries(keys);
    entries_ = quantise(bodies, pillar);
    pair_entries();
    pair_with_later_grids(pillar.longest);
    return entries_;
  }

 private:
  // A counting sort by bin. It leaves each bin's end in bin_ends_.
  const std::uint32_t* sort_entries(std::span<const std::uint64_t> keys) {
    const std::size_t size = keys.size();
    const std::uint64_t body_mask = (std::uint64_t{1} << stack_.grids[level_].body_bits) - 1;
    const GridLayout layout = layout_;
    const std::size_t axis = layout.sweep_axis;
    const auto cell = static_cast<float>(cell_[axis]);
    const int shift = bin_shift(static_cast<std::uint32_t>(size));
    std::uint32_t* const sorted = stack_.bodies.room(worker_, 2 * (size + lane_count));
    std::uint32_t* const unsorted = sorted + size + lane_count;
    std::uint8_t* const lows = stack_.bytes.room(worker_, size + lane_count);

    for (std::size_t i = 0; i < size; ++i) unsorted[i] = static_cast<std::uint32_t>(keys[i] & body_mask);
    std::fill_n(unsorted + size, lane_count, unsorted[0]);
    const Bounds* const boxes = boxes_;
    for (std::size_t first = 0; first < size; first += lane_count) {
      const Quad low = gather([&](std::size_t lane) { return boxes + unsorted[first + lane]; });
      const Lanes position = axis == 0 ? low[0] : axis == 1 ? low[1] : low[2];
      store_bytes(in_256ths(within(layout.coordinate(position, axis), layout.limit[axis]), cell), lows + first);
    }
    std::uint32_t* const places = bin_ends_.data();
    std::fill_n(places, 256 >> shift, 0);
    const auto bin_of = [=](std::size_t i) { return lows[i] >> shift; };
    count_into_bins(size, places, bin_of);
    std::exclusive_scan(places, places + (256 >> shift), places, std::uint32_t{0});
    deal_into_bins(size, places, bin_of, [=](std::size_t i, std::uint32_t place) { sorted[place] = unsorted[i]; });
    std::fill_n(sorted + size, lane_count, sorted[0]);
    return sorted;
  }

  PillarBoxes quantise(const std::uint32_t* bodies, Pillar& pillar) {
    const std::size_t size = pillar.size;
    const std::size_t stride = size + lane_count;
    std::uint8_t* const bytes = stack_.bytes.room(worker_, row_count * stride + wide_window);
    const GridLayout layout = layout_;
    const Bounds* const boxes = boxes_;
    const PerAxis<float> cell{static_cast<float>(cell_[0]), static_cast<float>(cell_[1]), static_cast<float>(cell_[2])};

    for (std::size_t first = 0; first < size; first += lane_count) {
      const BoxLanes box = gather_boxes([&](std::size_t lane) -> auto& { return boxes[bodies[first + lane]]; });
      Lanes earlier = 0;
      for (const std::size_t axis : axes) {
        const Lanes low = layout.coordinate(box.low[axis], axis);
        const Lanes high = layout.coordinate(box.high[axis], axis);
        store_bytes(in_256ths(low, cell[axis]), bytes + axis * stride + first);
        store_bytes(in_256ths(high, cell[axis]), bytes + (high_row + axis) * stride + first);
        earlier += select(low < cell[axis], static_cast<float>(1U << axis), 0);
      }
      store_bytes(earlier, bytes + earlier_row * stride + first);
    }

    const PillarBoxes entries{bytes, stride, bodies, pillar.size};
    const std::uint8_t* lows = entries.row(layout.sweep_axis);
    const std::uint8_t* highs = entries.row(high_row + layout.sweep_axis);
    std::uint8_t longest = 0;
    for (std::size_t i = 0; i < size; ++i) longest = std::max(longest, static_cast<std::uint8_t>(highs[i] - lows[i]));
    pillar.longest = longest;
    return entries;
  }

  // The sweep itself: each entry against those after it, as far as the bin that holds its high end. A register of
  // entries is tested against the next ones, then against the next but one, and so on. The few that reach far go on
  // singly.
  SCREE_KERNEL SCREE_NOINLINE void pair_entries() {
    constexpr auto width = static_cast<std::uint32_t>(Bytes::size);
    const PillarBoxes entries = entries_;
    const std::size_t axis = layout_.sweep_axis;
    const int shift = bin_shift(entries.size);
    const Bytes bin_start(static_cast<std::uint8_t>(255U << shift));
    DiagonalHits diagonals(entries.bodies, found_);
    RowHits rows(entries.bodies, found_);
    std::size_t diagonal_count = 0;
    std::size_t row_hit_count = 0;
    for (std::uint32_t first = 0; first + 1 < entries.size && !store_.is_over_budget(); first += width) {
      const ByteBoxes boxes = entries.load(first);
      const Bytes highs = Bytes::load_unaligned(entries.row(high_row + axis) + first);
      std::uint32_t offset = 1;
      std::uint64_t reaching = 0;
      do {
        const std::uint32_t next = first + offset;
        const std::uint64_t present = (std::uint64_t{1} << std::min(entries.size - next, width)) - 1;
        const Bytes lows = Bytes::load_unaligned(entries.row(axis) + next);
        reaching = native::zero_bits(excess(lows & bin_start, highs)) & present;
        diagonals.add({native::zero_bits(apartness(boxes, entries.load(next))) & present, first, offset},
                      diagonal_count);
        ++offset;
      } while (reaching != 0 && (offset <= narrow_window || std::popcount(reaching) > int{width} / 8));

      for (; reaching != 0; reaching &= reaching - 1) {
        const std::uint32_t entry = first + static_cast<std::uint32_t>(std::countr_zero(reaching));
        entries.scan([&](std::size_t index) { return entries.row(index)[entry]; }, entry + offset,
                     bin_ends_[entries.row(high_row + axis)[entry] >> shift],
                     [&](std::uint64_t mask, std::uint32_t from) {
                       rows.add({mask, from, entries.bodies[entry]}, row_hit_count);
                     });
      }
    }
    diagonals.unpack(diagonal_count);
    rows.unpack(row_hit_count);
  }

  // Each pillar searches the later grids, and not the reverse, so the work for one huge box is spread over many tasks.
  void pair_with_later_grids(std::uint32_t longest) {
    if (level_ + 1 == stack_.depth) return;
    const Bounds around = box_around(
        entries_.size, [&](std::size_t i) -> auto& { return boxes_[entries_.bodies[i]]; });
    RowHits rows(entries_.bodies, found_);
    std::size_t count = 0;
    for (std::size_t later = level_ + 1; later < stack_.depth; ++later) {
      search_grid(stack_.grids[later], around, [&](std::uint32_t other) {
        if (!overlap(boxes_[other], around) || store_.is_over_budget()) return;
        const GridBox box(boxes_[other], layout_);
        if (!box.reaches(cell_)) return;
        entries_.search(box.in(cell_), layout_.sweep_axis, longest, [&](std::uint64_t mask, std::uint32_t first) {
          rows.add({mask, first, other}, count);
        });
      });
    }
    rows.unpack(count);
  }

  const Bounds* boxes_;
  GridStack& stack_;
  std::size_t level_;
  const GridLayout& layout_;
  const PairStore& store_;
  PairStore::Writer found_;
  std::size_t worker_;

  Cell cell_{};
  PillarBoxes entries_{};
  std::array<std::uint32_t, 256> bin_ends_;
};

// Returns how many pillars are occupied.
std::size_t count_pillars(PillarGrid& grid, Team& team) {
  constexpr std::size_t blocks_a_task = 32;
  const std::span<const std::uint64_t> keys = grid.keys;
  const std::size_t blocks = (keys.size() + keys_a_task - 1) / keys_a_task;
  grid.first_pillars.assign(blocks + 1, 0);
  team.for_ranges("count pillars", blocks, blocks_a_task, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t block = begin; block < end; ++block) {
      std::size_t count = block == 0 ? 1 : 0;
      const std::size_t last = std::min(keys.size(), (block + 1) * keys_a_task);
      for (std::size_t i = block * keys_a_task + count; i < last; ++i) {
        count += (keys[i] ^ keys[i - 1]) >> grid.body_bits != 0 ? 1 : 0;
      }
      grid.first_pillars[block] = count;
    }
  });
  std::exclusive_scan(grid.first_pillars.begin(), grid.first_pillars.end(), grid.first_pillars.begin(), std::size_t{0});
  return grid.first_pillars.back();
}

// Larger pillars duplicate fewer boxes and spread their fixed cost over more. In smaller ones, fewer boxes overlap
// along the sweep axis. Each change doubles or halves the volume.
void adapt_stretch(PillarGrid& grid, std::size_t pillar_count) {
  constexpr float step = 1.26F;
  constexpr float most = 4;
  constexpr std::size_t few_pillars = 16;
  if (pillar_count > few_pillars && grid.keys.size() < 150 * pillar_count)
    grid.stretch = std::min(grid.stretch * step, most);
  if (grid.keys.size() > 600 * pillar_count) grid.stretch = std::max(grid.stretch / step, 1.0F);
}

Cell cell_of(std::uint64_t number, const Cell& cells) {
  const std::uint64_t column = number / cells[2];
  return {static_cast<std::uint32_t>(column / cells[1]), static_cast<std::uint32_t>(column % cells[1]),
          static_cast<std::uint32_t>(number % cells[2])};
}

void keep_for_search(const Pillar& pillar, std::size_t index, const PillarBoxes& entries, PillarGrid& grid) {
  grid.pillars[index] = pillar;
  std::copy_n(entries.bodies, entries.size, &grid.bodies[pillar.first_entry]);
  for (std::size_t row = 0; row < row_count; ++row) {
    std::copy_n(entries.row(row), entries.size, &grid.bytes[row_count * pillar.first_entry + row * entries.size]);
  }
}

void sweep_grid(const Bounds* boxes, std::size_t level, bool searchable, GridStack& stack, PairStore& found,
                Team& team) {
  PillarGrid& grid = stack.grids[level];
  const std::span<const std::uint64_t> keys = grid.keys;
  const std::size_t pillar_count = count_pillars(grid, team);
  adapt_stretch(grid, pillar_count);
  // Size these even if the grid will not be searched. Untouched memory costs nothing, and a scene that comes to rest
  // then needs no allocation.
  grid.pillars.clear();
  grid.pillars.resize(pillar_count);
  grid.bodies.clear();
  grid.bodies.resize(keys.size());
  grid.bytes.clear();
  grid.bytes.resize(row_count * keys.size() + wide_window);

  const auto pillar_end = [&](std::size_t inside) {
    const std::uint64_t number = keys[inside] >> grid.body_bits;
    const auto is_inside = [&](std::uint64_t key) { return key >> grid.body_bits == number; };
    std::size_t leap = 1;
    for (; inside + leap < keys.size() && is_inside(keys[inside + leap]); leap *= 2) inside += leap;
    const std::uint64_t* beyond = keys.data() + std::min(inside + leap, keys.size());
    return static_cast<std::size_t>(std::partition_point(keys.data() + inside + 1, beyond, is_inside) - keys.data());
  };
  // A task sweeps the pillars that begin in its block of keys.
  team.for_ranges(
      "sweep", keys.size(), keys_a_task,
      [&](std::size_t begin, std::size_t, std::size_t worker) {
        const std::size_t first = grid.first_pillars[begin / keys_a_task];
        const std::size_t last = grid.first_pillars[begin / keys_a_task + 1];
        if (first == last) return;
        Sweeper sweeper(boxes, stack, level, found, worker);
        if (begin > 0) begin = pillar_end(begin - 1);
        for (std::size_t index = first; index < last && !found.is_over_budget(); ++index) {
          const std::size_t start = std::exchange(begin, pillar_end(begin));
          if (begin - start == 1 && !searchable && stack.depth == 1) continue;
          const Cell cell = cell_of(keys[start] >> grid.body_bits, grid.layout.cells);
          Pillar pillar{address_of(cell), start, static_cast<std::uint32_t>(begin - start), 0};
          const PillarBoxes entries = sweeper.sweep(keys.subspan(start, pillar.size), pillar);
          if (searchable) keep_for_search(pillar, index, entries, grid);
        }
      },
      sizeof(std::uint64_t) + sizeof(Bounds));
}

}  // namespace

void sweep_pillars(std::span<const Bounds> boxes, bool searchable, GridStack& stack, PairStore& found, Team& team) {
  stack.prepare(team.size());
  for (std::size_t level = stack.depth; level > 0 && !found.is_over_budget(); --level) {
    sweep_grid(boxes.data(), level - 1, searchable || level > 1, stack, found, team);
  }
}

}  // namespace scree::SCREE_ISA

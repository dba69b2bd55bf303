#include "collision/broadphase/sweep_and_prune.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

#include "collision/broadphase/box_lanes.hpp"
#include "collision/broadphase/pair_sort.hpp"
#include "collision/broadphase/pair_tree_search.hpp"
#include "collision/broadphase/pillar_boxes.hpp"
#include "collision/broadphase/pillars.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr std::size_t escaped_a_task = 32;
// Retesting one escaped body costs about as much as sweeping this many afresh.
constexpr std::size_t escaped_cost = 3;

// How many pairs a sweep may find before the tree would have been quicker. In a dense pile a body has about 15.
std::size_t pair_budget(const SweepAndPrune& sweep) {
  constexpr std::size_t in_any_scene = 2048;
  constexpr std::size_t for_each_body = 40;
  return in_any_scene + for_each_body * sweep.tiles.size + 2 * sweep.tree_pairs + sweep.tree_tests;
}

void fatten(std::span<const Bounds> boxes, Bounds* fat_boxes, Team& team) {
  team.for_bodies("fatten boxes", static_cast<std::uint32_t>(boxes.size()), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const Bounds& box = boxes[i];
      const float margin = has_finite_size(box) ? fat_margin * (extent(box, 0) + extent(box, 1) + extent(box, 2)) : 0;
      const Vec3 outwards{margin, margin, margin};
      fat_boxes[i] = {box.low - outwards, box.high + outwards};
    }
  });
}

// Returns false if it gave up.
bool sweep_afresh(std::span<const Bounds> boxes, SweepAndPrune& sweep, Team& team) {
  constexpr std::size_t padding = 2;
  sweep.fat_boxes.clear();
  sweep.fat_boxes.resize(boxes.size() + padding);
  const bool fat = sweep.gauge.calm();
  if (fat) {
    fatten(boxes, sweep.fat_boxes.data(), team);
    boxes = {sweep.fat_boxes.data(), boxes.size()};
  }
  sweep.sorted_tiles.assign(sweep.tiles.count(), false);
  sweep.candidates.reset(sweep.tiles, team.size(), pair_budget(sweep));
  sort_into_pillars(boxes, {.size = boxes.size()}, sweep.grids, sweep.arena, team);
  sweep_pillars(boxes, fat, sweep.grids, sweep.candidates, team);
  if (sweep.candidates.is_over_budget()) return false;
  sweep.candidates.keep_spare();
  sweep.age = 1;
  sweep.escapes_so_far = 0;
  sweep.any_escaped = false;
  sweep.fat = fat;
  return true;
}

void pair_by_tree(std::span<const Bounds> boxes, FunctionRef<Collider(std::uint32_t)> collider_of, SweepAndPrune& sweep,
                  Team& team) {
  constexpr std::size_t entries_a_task = 256;
  PairTree& tree = sweep.pair_tree;
  tree.clear();
  for (std::uint32_t body = 0; body < boxes.size(); ++body) tree.add(body, boxes[body], collider_of(body));
  tree.build(team);

  sweep.candidates.reset(sweep.tiles, team.size());
  std::atomic<std::size_t> tests{0};
  const auto search = [&](std::size_t begin, std::size_t end, std::size_t worker) {
    const PairStore::Writer found = sweep.candidates.writer(worker);
    std::size_t tested = 0;
    for (std::size_t i = begin; i < end; ++i) {
      const PairTree::Entry& entry = tree.entries()[i];
      tested += search_pair_tree(tree, entry, i + 1, [&](std::uint32_t other) {
        found.add(std::min(entry.id, other), std::max(entry.id, other));
      });
    }
    tests += tested;
  };
  team.for_ranges("search pair tree", tree.entries().size(), entries_a_task, search);
  sweep.candidates.keep_spare();
  sweep.tree_tests = tests;
  sweep.tree_pairs = 0;
  for (std::uint32_t tile = 0; tile < sweep.tiles.count(); ++tile) sweep.tree_pairs += sweep.candidates.size(tile);
}

Subset find_escaped(std::span<const Bounds> boxes, SweepAndPrune& sweep, Team& team) {
  const auto pick = [&](std::size_t begin, std::size_t end, std::uint32_t* escaped) {
    const Bounds* fat_boxes = sweep.fat_boxes.data();
    std::size_t count = 0;
    for (std::size_t i = begin; i < end; ++i) {
      // A box with a NaN overlaps nothing, not even itself.
      if (!box_contains(fat_boxes[i], boxes[i]) && boxes_overlap(boxes[i], boxes[i]))
        escaped[count++] = static_cast<std::uint32_t>(i);
    }
    return count;
  };
  return sweep.escaped.select(team, sweep.arena, "find escaped boxes", boxes.size(), pick);
}

// More bodies escape at every step. So the mean cost per step is lowest if we sweep afresh as soon as one step would
// cost more than the mean since the last sweep.
bool is_cheaper_than_sweeping(std::size_t escaped, const SweepAndPrune& sweep) {
  const std::size_t bodies = sweep.tiles.size;
  return escaped_cost * escaped * std::max<std::size_t>(sweep.age, 2) <= bodies + escaped_cost * sweep.escapes_so_far;
}

// Finds the new pairs of an escaped body with one that is still inside its fat box, and so is where the grids have it.
SCREE_KERNEL void search_around_escaped(const Bounds* boxes, Subset escaped, SweepAndPrune& sweep, std::size_t worker) {
  const PairStore::Writer found = sweep.escaped_candidates.writer(worker);
  const Bounds* fat_boxes = sweep.fat_boxes.data();
  for (std::size_t i = 0; i < escaped.size && !sweep.escaped_candidates.is_over_budget(); ++i) {
    const std::uint32_t body = escaped[i];
    for (std::size_t level = 0; level < sweep.grids.depth; ++level) {
      search_grid(sweep.grids.grids[level], boxes[body], [&](std::uint32_t other) {
        if (boxes_overlap(fat_boxes[body], fat_boxes[other]) || !box_contains(fat_boxes[other], boxes[other])) return;
        found.add(std::min(body, other), std::max(body, other));
      });
    }
  }
}

// Returns false if it is time for a fresh sweep.
bool retest_escaped(std::span<const Bounds> boxes, SweepAndPrune& sweep, Team& team) {
  const Subset escaped = find_escaped(boxes, sweep, team);
  if (!is_cheaper_than_sweeping(escaped.size, sweep)) return false;
  ++sweep.age;
  sweep.escapes_so_far += escaped.size;
  sweep.any_escaped = escaped.size > 0;
  if (!sweep.any_escaped) return true;

  sweep.escaped_candidates.reset(sweep.tiles, team.size(), pair_budget(sweep));
  team.for_ranges("retest escaped boxes", escaped.size, escaped_a_task,
                  [&](std::size_t begin, std::size_t end, std::size_t worker) {
                    search_around_escaped(boxes.data(), {escaped.list + begin, end - begin}, sweep, worker);
                  });
  sort_into_pillars(boxes, escaped, sweep.escaped_grids, sweep.arena, team);
  sweep_pillars(boxes, false, sweep.escaped_grids, sweep.escaped_candidates, team);
  sweep.escaped_candidates.keep_spare();
  return !sweep.escaped_candidates.is_over_budget();
}

// One task's view of one tile.
struct TileTask {
  SweepAndPrune& sweep;
  std::uint32_t tile;
  std::size_t worker;

  [[nodiscard]] BodyPair* scratch(std::size_t count) const { return sweep.pair_scratch.room(worker, count); }

  void sort(std::span<const BodyPair> pairs, BodyPair* out) const {
    sort_pairs(pairs, sweep.tiles.begin(tile), sweep.tiles.end(tile), out, sweep.sort_scratch, worker);
  }

  /// Copies the candidates whose boxes in `all` overlap. `out` has room for every one.
  SCREE_KERNEL std::span<BodyPair> copy_overlapping(const PairStore& store, const Bounds* all, BodyPair* out) const {
    const std::uint32_t first_body = sweep.tiles.begin(tile);
    const Bounds* const in_tile = all + first_body;
    std::size_t count = 0;
    for (const PairStore::Page* page = store.first_page(tile); page != nullptr; page = page->next) {
      const auto box_a = [&](std::size_t i) -> auto& { return in_tile[page->a[i]]; };
      const auto box_b = [&](std::size_t i) -> auto& { return all[page->b[i]]; };
      std::uint64_t overlapping = 0;
      std::size_t i = 0;
      for (; i + lane_count <= page->size; i += lane_count) {
        const Mask mask = boxes_overlap(gather_boxes([&](std::size_t lane) -> auto& { return box_a(i + lane); }),
                                        gather_boxes([&](std::size_t lane) -> auto& { return box_b(i + lane); }));
        overlapping |= std::uint64_t{bits(mask)} << i;
      }
      for (; i < page->size; ++i) overlapping |= std::uint64_t{boxes_overlap(box_a(i), box_b(i))} << i;
      for (; overlapping != 0; overlapping &= overlapping - 1) {
        const auto kept = static_cast<std::size_t>(std::countr_zero(overlapping));
        out[count].a = first_body + page->a[kept];
        out[count++].b = page->b[kept];
      }
    }
    return {out, count};
  }

  /// Sorts the candidates in place, and drops those that overlapped only after quantisation.
  void sort_candidates(std::size_t count) const {
    BodyPair* const room = scratch(2 * count);
    const std::span<BodyPair> kept = copy_overlapping(sweep.candidates, sweep.fat_boxes.data(), room + count);
    sort(kept, room);
    sweep.candidates.replace(tile, {room, kept.size()});
    sweep.sorted_tiles[tile] = true;
  }
};

// Merges two ascending lists. A pair may be in both.
void append_union(std::span<const BodyPair> many, std::span<const BodyPair> few, Buffer<BodyPair>& out) {
  for (const BodyPair& pair : few) {
    const auto before = static_cast<std::size_t>(std::lower_bound(many.begin(), many.end(), pair) - many.begin());
    out.append(many.first(before));
    many = many.subspan(before);
    if (many.empty() || many.front() != pair) out.push_back(pair);
  }
  out.append(many);
}

}  // namespace

void sweep_and_prune(std::span<const Bounds> boxes, FunctionRef<Collider(std::uint32_t)> collider_of, Tiling tiles,
                     bool same_bodies, SweepAndPrune& sweep, Team& team) {
  constexpr std::size_t steps_between_tries = 16;
  // Cleared until the end, in case memory runs out.
  const bool reusable = std::exchange(sweep.fat, false) && tiles == sweep.tiles;
  const Arena::Scope scope(sweep.arena);
  sweep.tiles = tiles;
  sweep.pair_scratch.prepare(team.size());
  sweep.sort_scratch.prepare(team.size());
  sweep.gauge.observe(boxes, same_bodies);
  if (reusable && retest_escaped(boxes, sweep, team)) {
    sweep.fat = true;
  } else if (sweep.tree_steps_left > 0) {
    --sweep.tree_steps_left;
    pair_by_tree(boxes, collider_of, sweep, team);
  } else if (!sweep_afresh(boxes, sweep, team)) {
    const std::size_t budget = pair_budget(sweep);
    pair_by_tree(boxes, collider_of, sweep, team);
    // If the tree too finds many pairs, the next sweep may do with the larger budget that they give it.
    sweep.tree_steps_left = 2 * sweep.tree_pairs > budget ? 0 : steps_between_tries;
  }
}

void append_pairs(SweepAndPrune& sweep, std::span<const Bounds> boxes, std::uint32_t tile, std::size_t worker,
                  Buffer<BodyPair>& out) {
  const TileTask task{sweep, tile, worker};
  const std::size_t count = sweep.candidates.size(tile);
  if (!sweep.fat) {
    const std::span<BodyPair> pairs = task.copy_overlapping(sweep.candidates, boxes.data(), task.scratch(count));
    return task.sort(pairs, out.extend(pairs.size()).data());
  }

  // Candidates that are kept for later steps are sorted only once.
  if (!sweep.sorted_tiles[tile]) task.sort_candidates(count);
  const std::size_t escaped_count = sweep.any_escaped ? sweep.escaped_candidates.size(tile) : 0;
  if (escaped_count == 0) {
    const std::size_t start = out.size();
    return out.resize(start + task.copy_overlapping(sweep.candidates, boxes.data(), out.extend(count).data()).size());
  }

  BodyPair* const sorted_extra = task.scratch(escaped_count + std::max(escaped_count, count));
  BodyPair* const rest = sorted_extra + escaped_count;
  const std::span<BodyPair> extra = task.copy_overlapping(sweep.escaped_candidates, boxes.data(), rest);
  task.sort(extra, sorted_extra);
  append_union(task.copy_overlapping(sweep.candidates, boxes.data(), rest), {sorted_extra, extra.size()}, out);
}

}  // namespace scree::SCREE_ISA

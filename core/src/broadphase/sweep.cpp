#include "broadphase/sweep.hpp"

#include <algorithm>
#include <utility>

#include "broadphase/box_lanes.hpp"
#include "broadphase/pair_sort.hpp"
#include "broadphase/pillar_rows.hpp"
#include "broadphase/pillars.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr std::size_t boxes_a_task = 1024;
constexpr std::size_t strays_a_task = 128;
// One stray costs about as much as this many bodies in a fresh sweep.
constexpr std::size_t stray_cost = 3;

void fatten(std::span<const Bounds> boxes, Bounds* fat_boxes, Team& team) {
  team.for_ranges("fatten boxes", boxes.size(), boxes_a_task, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t i = begin; i < end; ++i) {
      const Bounds& box = boxes[i];
      const float margin = has_finite_size(box) ? fat_margin * (extent(box, 0) + extent(box, 1) + extent(box, 2)) : 0;
      const Vec3 outwards{margin, margin, margin};
      fat_boxes[i] = {box.low - outwards, box.high + outwards};
    }
  });
}

void sweep_afresh(std::span<const Bounds> boxes, Sweep& sweep, Team& team) {
  constexpr std::size_t padding = 2;
  sweep.fat_boxes.clear();
  sweep.fat_boxes.resize(boxes.size() + padding);
  const bool fat = sweep.gauge.calm();
  if (fat) {
    fatten(boxes, sweep.fat_boxes.data(), team);
    boxes = {sweep.fat_boxes.data(), boxes.size()};
  }
  sweep.candidates.reset(sweep.tiles, team.size());
  sort_into_pillars(boxes, {.size = boxes.size()}, sweep.grids, team);
  sweep_pillars(boxes, fat, sweep.grids, sweep.candidates, team);
  sweep.candidates.keep_spare();
  sweep.age = 1;
  sweep.strays_so_far = 0;
  sweep.has_strays = false;
  sweep.fat = fat;
}

Subset find_strays(std::span<const Bounds> boxes, Sweep& sweep, Team& team) {
  const auto pick = [&](std::size_t begin, std::size_t end, std::uint32_t* strays) {
    const Bounds* fat_boxes = sweep.fat_boxes.data();
    std::size_t count = 0;
    for (std::size_t i = begin; i < end; ++i) {
      // A box with a NaN does not meet itself, or anything else.
      if (!holds(fat_boxes[i], boxes[i]) && meet(boxes[i], boxes[i])) strays[count++] = static_cast<std::uint32_t>(i);
    }
    return count;
  };
  return sweep.strays.select(team, "find strays", boxes.size(), pick);
}

// Strays grow in number, so the mean cost of a step since the last sweep is least just when a step would cost more.
bool is_cheaper_than_sweeping(std::size_t strays, const Sweep& sweep) {
  const std::size_t bodies = sweep.tiles.size;
  return stray_cost * strays * std::max<std::size_t>(sweep.age, 2) <= bodies + stray_cost * sweep.strays_so_far;
}

// A body that is not a stray is within the fat box by which the grids know it.
SCREE_KERNEL void search_for_strays(const Bounds* boxes, Subset strays, Sweep& sweep, std::size_t worker) {
  std::array<BodyPair, 512> pairs;
  std::size_t count = 0;
  const Bounds* fat_boxes = sweep.fat_boxes.data();
  for (std::size_t i = 0; i < strays.size; ++i) {
    const std::uint32_t stray = strays[i];
    for (std::size_t level = 0; level < sweep.grids.depth; ++level) {
      search_grid(sweep.grids.grids[level], boxes[stray], [&](std::uint32_t other) {
        if (meet(fat_boxes[stray], fat_boxes[other]) || other == stray) return;
        pairs[count++] = {std::min(stray, other), std::max(stray, other)};
        if (count == pairs.size()) sweep.stray_candidates.add({pairs.data(), std::exchange(count, 0)}, worker);
      });
    }
  }
  sweep.stray_candidates.add({pairs.data(), count}, worker);
}

// Returns false if it is time for a fresh sweep.
bool retest_strays(std::span<const Bounds> boxes, Sweep& sweep, Team& team) {
  const Subset strays = find_strays(boxes, sweep, team);
  if (!is_cheaper_than_sweeping(strays.size, sweep)) return false;
  ++sweep.age;
  sweep.strays_so_far += strays.size;
  sweep.has_strays = strays.size > 0;
  if (!sweep.has_strays) return true;

  sweep.stray_candidates.reset(sweep.tiles, team.size());
  team.for_ranges("retest strays", strays.size, strays_a_task,
                  [&](std::size_t begin, std::size_t end, std::size_t worker) {
                    search_for_strays(boxes.data(), {strays.list + begin, end - begin}, sweep, worker);
                  });
  sort_into_pillars(boxes, strays, sweep.stray_grids, team);
  sweep_pillars(boxes, false, sweep.stray_grids, sweep.stray_candidates, team);
  sweep.stray_candidates.keep_spare();
  return true;
}

// Copies the tile's candidates that do overlap. `out` has room for all of them.
SCREE_KERNEL std::span<BodyPair> keep_overlapping(const PairStore& store, const Bounds* boxes, Tiling tiles,
                                                  std::uint32_t tile, BodyPair* out) {
  const std::uint32_t first_body = tiles.begin(tile);
  std::size_t count = 0;
  for (const PairStore::Run* link = store.first_run(tile); link != nullptr; link = link->next) {
    const PairStore::Run run = *link;
    for (std::size_t i = 0; i < run.size; ++i) {
      const BodyPair pair{first_body + run.a[i], run.b[i]};
      out[count] = pair;
      count += meet(boxes[pair.a], boxes[pair.b]) ? 1 : 0;
    }
  }
  return {out, count};
}

}  // namespace

void sweep_and_prune(std::span<const Bounds> boxes, Tiling tiles, bool same_bodies, Sweep& sweep, Team& team) {
  // Cleared until the end, in case memory runs out.
  const bool reusable = std::exchange(sweep.fat, false) && tiles == sweep.tiles;
  sweep.tiles = tiles;
  sweep.scratch.prepare(team.size());
  sweep.gauge.observe(boxes, same_bodies);
  if (reusable && retest_strays(boxes, sweep, team)) {
    sweep.fat = true;
  } else {
    sweep_afresh(boxes, sweep, team);
  }
}

void append_pairs(Sweep& sweep, std::span<const Bounds> boxes, std::uint32_t tile, std::size_t worker,
                  Buffer<BodyPair>& out) {
  const std::size_t usual_count = sweep.candidates.size(tile);
  const std::size_t stray_count = sweep.has_strays ? sweep.stray_candidates.size(tile) : 0;
  BodyPair* const scratch = sweep.scratch.room(worker, 2 * (usual_count + stray_count));

  // Candidates that will serve again are sorted once; the others only after the misses are out.
  if (sweep.fat) sweep.candidates.sort(tile, scratch);
  std::span<BodyPair> usual = keep_overlapping(sweep.candidates, boxes.data(), sweep.tiles, tile, scratch);
  if (!sweep.fat) usual = sort_pairs(usual, scratch + usual_count);
  if (stray_count == 0) return out.append(usual);

  BodyPair* const beyond = scratch + usual_count;
  const std::span<BodyPair> extra = sort_pairs(
      keep_overlapping(sweep.stray_candidates, boxes.data(), sweep.tiles, tile, beyond), beyond + stray_count);
  // Two strays may find each other twice, and be among the usual candidates too.
  const auto extra_end = std::unique(extra.begin(), extra.end());
  const std::span<BodyPair> room = out.extend(usual.size() + extra.size());
  const auto end = std::set_union(usual.begin(), usual.end(), extra.begin(), extra_end, room.begin());
  out.resize(out.size() - static_cast<std::size_t>(room.end() - end));
}

}  // namespace scree::SCREE_ISA

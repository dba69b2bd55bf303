#include "dynamics/refinement/census.hpp"

#include <algorithm>
#include <atomic>

#include "dynamics/contacts/rank_boundary.hpp"

#include "dynamics/refinement/demands.hpp"

namespace scree {
namespace {

/// A ghost is counted by the process that owns it.
bool is_own_dynamic(const Bodies& bodies, const StepParameters& step, BodyIndex index) {
  return !bodies.traits[index].has(Traits::Fixed) &&
         (step.boundary == nullptr || !step.boundary->has_role(index, RankBoundary::Role::Ghost));
}

}  // namespace

void Census::start_step() {
  for (const Slot slot : listed_) entries_[slot] = {};
  listed_.clear();
  dynamic_bodies_ = 0;
  deepest_overlap_ = 0;
}

Census::Entry& Census::entry_of(const Bodies& bodies, BodyIndex index) {
  const Slot slot = bodies.poses[index].slot;
  if (slot >= entries_.size()) {
    listed_.reserve(bodies.slots.size());
    held_back_.reserve(bodies.slots.size());
    entries_.grow_to(bodies.slots.size(), {});
  }
  Entry& entry = entries_[slot];
  if (entry.generation == 0) listed_.push_back(slot);
  entry.generation = bodies.slots[slot].generation;
  return entry;
}

void Census::note_level(const Bodies& bodies, const StepParameters& step, std::size_t level) {
  for (BodyIndex index = 0; index < bodies.awake_count; ++index) {
    if (!is_own_dynamic(bodies, step, index)) continue;
    Entry& entry = entry_of(bodies, index);
    entry.level = std::max(entry.level, static_cast<std::uint8_t>(level));
  }
}

void Census::note_solved(const ShapeTable& shapes, const SolverState& solver, const Verdicts& verdicts,
                         const StepParameters& step, const Bodies& bodies, Team& team) {
  const float least_thickness = 2 * bodies.least_inner_radius;
  const auto deeper = [&](float deepest, BodyIndex index, float sag) {
    if (verdicts.refines(index)) return deepest;
    const float thickness = 2 * shapes.records()[bodies.poses[index].shape].inner_radius;
    return thickness > 0 ? std::max(deepest, sag / thickness) : deepest;
  };
  std::atomic<std::size_t> dynamic{0};
  team.for_bodies("census", bodies.awake_count, [&](BodyIndex begin, BodyIndex end) {
    std::size_t count = end - begin;
    for (BodyIndex index = begin; index < end; ++index) count -= bodies.traits[index].has(Traits::Fixed) ? 1 : 0;
    for (BodyIndex index = begin; step.boundary != nullptr && index < end; ++index)
      count -= !bodies.traits[index].has(Traits::Fixed) && !is_own_dynamic(bodies, step, index) ? 1 : 0;
    float deepest = 0;
    // Most sags could not be the deepest even for the thinnest body, so their shapes need not be fetched.
    for (BodyIndex index = begin; index < end; ++index) {
      const float sag = solver.bodies.sags[index];
      if (sag > deepest * least_thickness && solver.bodies.in_contact[index] != 0 &&
          is_own_dynamic(bodies, step, index))
        deepest = deeper(deepest, index, sag);
    }
    dynamic.fetch_add(count, std::memory_order_relaxed);
    raise_to(deepest_overlap_, deepest);
  });
  for (const Proxy& proxy : solver.pieces)
    deepest_overlap_ = deeper(deepest_overlap_, proxy.split_body, solver.bodies.sags[proxy.body]);
  // The full step has all the bodies, and a refined part only some.
  dynamic_bodies_ = std::max(dynamic_bodies_, dynamic.load());
}

void Census::note_held_back(const Verdicts::Inputs& in, const Bodies& bodies, Team& team) {
  uncapped_.clear();
  if (!uncapped_.judge(in, bodies, team)) return;
  for (BodyIndex index = 0; index < bodies.awake_count; ++index) {
    if (uncapped_.refines(index) && is_own_dynamic(bodies, in.step, index)) entry_of(bodies, index).is_held_back = true;
  }
}

void Census::end_step(Verdicts& verdicts, const Bodies& bodies, StepProfile& profile) {
  profile.deepest_overlap = deepest_overlap_;
  profile.bodies_by_level = {dynamic_bodies_ + bodies.shapeless_count};
  held_back_.clear();
  // Under a cap of 0, only `note_held_back` has found the islands.
  Verdicts& islands = verdicts.has_islands() ? verdicts : uncapped_;
  for (const Slot slot : listed_) {
    --profile.bodies_by_level[0];
    ++profile.bodies_by_level[entries_[slot].level];
    if (!entries_[slot].is_held_back) continue;
    const BodyIndex island = islands.island_of(bodies.slots[slot].index);
    if (held_back_.empty() || held_back_.back() != island) held_back_.push_back(island);
  }
  std::ranges::sort(held_back_);
  profile.islands_held_back =
      static_cast<std::size_t>(std::unique(held_back_.begin(), held_back_.end()) - held_back_.begin());
}

}  // namespace scree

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
  if (++step_ == 0) {
    std::ranges::fill(entries_, Entry{});
    step_ = 1;
  }
  bodies_reaching_ = {};
  held_back_.clear();
  dynamic_bodies_ = 0;
  deepest_overlap_ = 0;
}

Census::Entry& Census::entry_of(const Bodies& bodies, BodyIndex index) {
  const Slot slot = bodies.poses[index].slot;
  Entry& entry = entries_[slot];
  if (entry.step != step_)
    entry = {.generation = static_cast<std::uint16_t>(bodies.slots[slot].generation), .step = step_};
  return entry;
}

void Census::note_level(const Bodies& bodies, const StepParameters& step, std::size_t level, Team& team) {
  entries_.grow_to(bodies.slots.size(), {});
  team.for_bodies("count levels", bodies.awake_count, [&](BodyIndex begin, BodyIndex end) {
    ByLevel risen_from{};
    for (BodyIndex index = begin; index < end; ++index) {
      if (!is_own_dynamic(bodies, step, index)) continue;
      Entry& entry = entry_of(bodies, index);
      if (entry.level >= level) continue;
      ++risen_from[entry.level];
      entry.level = level & 0x7FU;
    }
    std::size_t risen = 0;
    for (std::size_t from = 0; from < level; ++from) {
      risen += risen_from[from];
      if (risen != 0) std::atomic_ref(bodies_reaching_[from + 1]).fetch_add(risen, std::memory_order_relaxed);
    }
  });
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
  entries_.grow_to(bodies.slots.size(), {});
  for (BodyIndex index = 0; index < bodies.awake_count; ++index) {
    if (!uncapped_.refines(index) || !is_own_dynamic(bodies, in.step, index)) continue;
    Entry& entry = entry_of(bodies, index);
    if (!entry.is_held_back) held_back_.push_back(bodies.poses[index].slot);
    entry.is_held_back = true;
  }
}

void Census::end_step(Verdicts& verdicts, const Bodies& bodies, StepProfile& profile) {
  profile.deepest_overlap = deepest_overlap_;
  ByLevel& by_level = profile.bodies_by_level = bodies_reaching_;
  by_level[0] = dynamic_bodies_ + bodies.shapeless_count;
  for (std::size_t level = 0; level + 1 < by_level.size(); ++level) by_level[level] -= by_level[level + 1];
  // Under a cap of 0, only `note_held_back` has found the islands.
  Verdicts& islands = verdicts.has_islands() ? verdicts : uncapped_;
  Buffer<BodyIndex>& found = held_back_islands_;
  found.clear();
  for (const Slot slot : held_back_) found.push_back(islands.island_of(bodies.slots[slot].index));
  std::ranges::sort(found);
  profile.islands_held_back = static_cast<std::size_t>(std::unique(found.begin(), found.end()) - found.begin());
}

}  // namespace scree

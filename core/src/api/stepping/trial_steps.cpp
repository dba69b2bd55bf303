#include <algorithm>
#include <new>

#include "api/world/access.hpp"
#include "collision/narrowphase/overlap.hpp"
#include "parallel/float_mode.hpp"
#include "scree/stepping.hpp"

namespace scree {
namespace {

void find_fastest(const Bodies& bodies, BodyIndex first, std::size_t end, Review& found) {
  for (BodyIndex index = first; index < end; ++index) {
    if (bodies.traits[index].has(Traits::Fixed)) continue;
    const float speed = length(bodies.velocities[index].linear);
    if (speed == 0 || speed < found.top_speed) continue;
    const Slot slot = bodies.poses[index].slot;
    if (speed > found.top_speed || slot < found.fastest.index) found.fastest = bodies.id_of(slot);
    found.top_speed = speed;
  }
}

}  // namespace

Review review(World& world) {
  const FloatGuard guard;
  const Bodies& bodies = view_of(world).bodies;
  Review found;
  if (const Overlap overlap = find_deepest_overlap(world); overlap.depth > 0)
    found = {overlap.depth, {bodies.id_of(overlap.low), bodies.id_of(overlap.high)}};
  find_fastest(bodies, 0, bodies.awake_count, found);
  find_fastest(bodies, bodies.first_shapeless(), bodies.size(), found);
  return found;
}

Review TrialSteps::step_from_saved(float dt, int substeps) {
  is_pending_ = true;
  try {
    world_->step(dt, substeps);
    return review(*world_);
  } catch (...) {
    discard();
    throw;
  }
}

Review TrialSteps::attempt(float dt, int substeps) {
  is_pending_ ? discard() : before_.save(*world_);
  return step_from_saved(dt, substeps);
}

void TrialSteps::discard() {
  if (is_pending_) before_.restore(*world_);
  is_pending_ = false;
}

AdaptiveStep TrialSteps::adapt(float dt, const AdaptiveLimits& limits, int substeps) try {
  const FloatGuard guard;
  float allowed = check::positive("limits.overlap", limits.overlap);
  check::between("limits.most_halvings", limits.most_halvings, 0, 30);

  Review result = attempt(dt, substeps);
  if (result.deepest_overlap > allowed) {
    // No step is short enough to undo an overlap that is already there.
    discard();
    allowed = std::max(allowed, review(*world_).deepest_overlap);
    int halvings_left = limits.most_halvings;
    const auto should_halve = [&] { return result.deepest_overlap > allowed && halvings_left > 0; };
    do {
      if (should_halve()) {
        dt /= 2;
        --halvings_left;
      }
      discard();
      result = step_from_saved(dt, substeps);
    } while (should_halve());
  }
  commit();
  return {dt, result, result.deepest_overlap <= allowed};
} catch (const std::bad_alloc&) {
  discard();  // It may have been this that failed.
  throw;
}

}  // namespace scree

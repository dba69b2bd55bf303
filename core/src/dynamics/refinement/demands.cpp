#include "dynamics/refinement/demands.hpp"

#include <atomic>

namespace scree {

void raise_to(float& shared, float value) {
  const std::atomic_ref most(shared);
  for (float seen = most.load(std::memory_order_relaxed); seen < value;) {
    if (most.compare_exchange_weak(seen, value, std::memory_order_relaxed)) return;
  }
}

void fade_demands(const ShapeTable& shapes, const StepParameters& step, Bodies& bodies, bool reordered, Team& team) {
  // A body that has woken brings the demand that it fell asleep with.
  if (!bodies.any_demand && !reordered) return;
  bodies.any_demand = false;
  team.for_ranges("fade demands", bodies.awake_count, 8192, [&](std::size_t begin, std::size_t end, std::size_t) {
    bool any = false;
    for (std::size_t index = begin; index < end; ++index) {
      if (bodies.demands[index] == Demand{}) continue;
      Demand& demand = bodies.demands.edit(index);
      any = true;
      if (demand.rocking == in_easy_pile) continue;
      // A heavy load oscillates slowly, so its demand must fade slowly, or the contacts would soften between bounces.
      const float thickness = 2 * shapes.records()[bodies.poses[index].shape].inner_radius;
      // In a body that tumbles, it is an impact.
      const bool is_upright = length_squared(bodies.velocities[index].angular) * step.dt * step.dt < 1e-5F;
      const bool is_overloaded = demand.sag * thickness > overload_ratio * step.tolerances.gravity &&
                                 step.tolerances.gravity > 0 && is_upright;
      demand = {demand.sag * (is_overloaded ? 0.96F : 0.75F), demand.turn * 0.75F,
                demand.rocking - std::clamp(demand.rocking, -0.5F, 0.125F)};
    }
    if (any) std::atomic_ref(bodies.any_demand).store(true, std::memory_order_relaxed);
  });
}

}  // namespace scree

#include "dynamics/refinement/demands.hpp"

#include <atomic>

namespace scree {

void raise_to(float& shared, float value) {
  const std::atomic_ref most(shared);
  for (float seen = most.load(std::memory_order_relaxed); seen < value;) {
    if (most.compare_exchange_weak(seen, value, std::memory_order_relaxed)) return;
  }
}

void raise_shared(float Demand::*field, BodyIndex index, float value, Bodies& bodies) {
  raise_to(bodies.demands.edit(index).*field, std::min(value, greatest_demand));
  std::atomic_ref(bodies.any_demand).store(true, std::memory_order_relaxed);
}

namespace {

constexpr float fading = 0.75F;  ///< the share of a demand that a step keeps

Demand faded(const Demand& demand, float thickness, const Vec3& spin, const StepParameters& step) {
  // In a body that tumbles, an overload is an impact.
  const bool is_upright = length_squared(spin) * step.dt * step.dt < 1e-5F;
  const bool is_overloaded =
      demand.sag * thickness > overload_ratio * step.tolerances.gravity && step.tolerances.gravity > 0 && is_upright;
  // A large structure sways slowly, so its demand must fade slowly, or the contacts would soften between swings.
  return {.sag = demand.sag * (is_overloaded && demand.is_in_large_island ? 0.96F : fading),
          .turn = demand.turn * fading,
          .rocking = static_cast<std::int8_t>(demand.rocking - std::clamp<int>(demand.rocking, -4, 1))};
}

/// The stress in a shearing box comes and goes. If the contacts softened in each lull, the box would close in on them
/// and overshoot, so every body keeps the demand that the held pressure makes at its peaks.
void demand_for_pressure(float pressure, const ShapeTable& shapes, Bodies& bodies, Team& team) {
  team.for_bodies("demand for pressure", bodies.awake_count, [&](BodyIndex begin, BodyIndex end) {
    for (BodyIndex index = begin; index < end; ++index) {
      if (bodies.traits[index].has(Traits::Fixed)) continue;
      const float thickness = 2 * shapes.records()[bodies.poses[index].shape].inner_radius;
      const float sag = sag_under(pressure, thickness, bodies.velocities[index].inverse_mass);
      Demand& demand = bodies.demands.edit(index);
      demand.sag = std::max(demand.sag, std::min(sag / fading, greatest_demand));
    }
  });
  bodies.any_demand = true;
}

}  // namespace

bool review_demands(const ShapeTable& shapes, const StepParameters& step, Bodies& bodies, Team& team) {
  const bool fades = step.dt == step.longest_dt;
  const BoxLoad& box = step.box_load;
  if (box.shears && box.pressure > 0 && fades) demand_for_pressure(box.pressure, shapes, bodies, team);
  if (!bodies.any_demand) return false;
  const DemandLimits limits(step);
  std::atomic<bool> any_demand{!fades};
  std::atomic<bool> any_excess{false};
  team.for_bodies("review demands", bodies.awake_count, [&](BodyIndex begin, BodyIndex end) {
    bool any = false;
    bool in_excess = false;
    for (BodyIndex index = begin; index < end; ++index) {
      const Demand& demand = bodies.demands[index];
      if (demand == Demand{}) continue;
      any = true;
      if (demand.rocking == in_easy_pile && demand.sag == 0 && demand.turn == 0) continue;
      if (fades && demand.rocking != in_easy_pile) {
        const float thickness = 2 * shapes.records()[bodies.poses[index].shape].inner_radius;
        bodies.demands.edit(index) = faded(demand, thickness, bodies.velocities[index].angular, step);
      }
      in_excess = in_excess || limits.excess_of(demand).any();
    }
    if (any) any_demand.store(true, std::memory_order_relaxed);
    if (in_excess) any_excess.store(true, std::memory_order_relaxed);
  });
  bodies.any_demand = any_demand;
  return any_excess;
}

}  // namespace scree

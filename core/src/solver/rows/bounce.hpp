// Restitution, for a row of any kind.
#pragma once

#include <array>
#include <cstddef>

#include "solver/row_runs.hpp"
#include "solver/rows/contact_law.hpp"
#include "solver/rows/patch_response.hpp"

namespace scree::SCREE_ISA {

/// The surfaces of a row that meet fast enough to bounce.
template <std::size_t Points>
struct Collision {
  std::array<Lanes, Points> stopping;  ///< the impulses that would just stop them; zero in the other lanes
  Lanes restitution;
};

/// Poisson's rule: the impulse that would stop the surfaces, and then the restitution's share of it again. Returns
/// whether any lane bounced.
template <class RowType, class RowExtras>
bool bounce(const RowType& row, const Mask& lanes, const RowContext& context, const RowExtras& extras) {
  Collision<RowType::point_count> collision;
  if (!row.find_collision(context, extras, lanes, collision)) return false;
  Sides<RowType::fixed> sides(context.solver.velocity, row.links, extras.freedom);
  for (Lanes& impulse : collision.stopping) impulse *= 1.0F + collision.restitution;
  row.apply(sides, collision.stopping);
  row.rub_in_bounce(sides, collision.stopping, context, extras);
  sides.store(context.solver.velocity, row.links);
  return true;
}

inline Mask jointed_lanes(const Links& links) {
  return lanes_where([&](std::size_t lane) { return links.contacts[lane]->has(Contact::JointedBounce); });
}

/// A jointed body answers an impulse with the mass of all that it is joined to, which a row does not know. So the row
/// sets the speed at which its surfaces are to part, and finds the impulse by the secant method. The joints are
/// satisfied between its tries.
template <std::size_t Points>
class JointedBounce {
 public:
  /// Returns whether anything is left to do.
  template <class RowType, class RowExtras>
  bool take(ReboundStage stage, const RowType& row, const RowContext& context, const RowExtras& extras) {
    if (stage == ReboundStage::Aim) is_hit_ = row.find_collision(context, extras, jointed_lanes(row.links), collision_);
    if (!is_hit_) return false;
    Sides<RowType::fixed> sides(context.solver.velocity, row.links, extras.freedom);
    const std::array<Lanes, Points> speeds = row.along_normal(sides, 1);
    const Lanes speed = sum_of<Points>([&](std::size_t i) { return speeds[i] * collision_.stopping[i]; });
    if (stage == ReboundStage::Aim) {
      own_response_ = -speed;
      response_ = multiple_ = last_change_ = last_speed_ = 0.0F;
      return true;
    }
    if (stage == ReboundStage::Finish) {
      row.rub_in_bounce(sides, impulses(multiple_), context, extras);
    } else {
      row.apply(sides, impulses(stage == ReboundStage::Undo ? -multiple_ : next_change(speed)));
    }
    sides.store(context.solver.velocity, row.links);
    return any(abs(last_change_) > 0.0F);
  }

 private:
  [[nodiscard]] std::array<Lanes, Points> impulses(const Lanes& multiple) const {
    std::array<Lanes, Points> result = collision_.stopping;
    for (Lanes& impulse : result) impulse *= multiple;
    return result;
  }

  Lanes next_change(const Lanes& speed) {
    constexpr float least_response = 1e-4F;
    constexpr float near_enough = 4e-3F;
    // The estimate only ever grows, so that contacts which work against each other cannot overshoot for long.
    const Lanes measured = clamp((speed - last_speed_) / last_change_, own_response_ * least_response, own_response_);
    response_ = select(abs(last_change_) > 0.0F, max(response_, measured), response_);
    const Lanes shortfall = own_response_ * collision_.restitution - speed;
    const Lanes change = max(shortfall / select(response_ > 0.0F, response_, own_response_), -multiple_);
    last_change_ = select((own_response_ > 0.0F) & (abs(shortfall) > own_response_ * near_enough), change, 0.0F);
    last_speed_ = speed;
    multiple_ += last_change_;
    return last_change_;
  }

  // Impulses are multiples of the one that would stop the bodies if they had no joints, and speeds are along it.
  Collision<Points> collision_;
  Lanes own_response_;  ///< the speed that one such impulse would give then
  Lanes response_;      ///< that which it has been seen to give, or zero
  Lanes multiple_;
  Lanes last_change_;
  Lanes last_speed_;
  bool is_hit_;
};

}  // namespace scree::SCREE_ISA

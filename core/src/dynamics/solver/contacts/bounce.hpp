// Restitution, for a batch of any kind.
#pragma once

#include <array>
#include <cstddef>

#include "dynamics/solver/batch_runs.hpp"
#include "dynamics/solver/contacts/contact_law.hpp"
#include "dynamics/solver/contacts/manifold_response.hpp"

namespace scree::SCREE_ISA {

/// The surfaces of a batch that meet fast enough to bounce.
template <std::size_t Points>
struct Collision {
  std::array<Lanes, Points> stopping;  ///< the impulses that would just stop them; zero in the other lanes
  Lanes restitution;
};

/// Poisson's rule: the impulse that would stop the surfaces, and then the restitution's share of it again. Returns
/// whether any lane bounced. An elastic `law`, if there is one, keeps the impacts that it can follow.
template <class BatchType, class Law, class BatchExtras>
bool bounce(const BatchType& batch, const Mask& lanes, const Law* law, const SolverContext& context,
            const BatchExtras& extras) {
  Collision<BatchType::point_count> collision;
  const auto collides = [&](const Mask& among) {
    return batch.find_collision(context, extras, among, /*is_jointed=*/false, collision);
  };
  // Few batches have an impact, so the law is asked only then.
  if (!collides(lanes) || (law != nullptr && !collides(law->among_sudden(lanes, batch, context)))) return false;
  BatchBodies<BatchType::fixed> sides(context.solver.velocity, batch.links, extras.freedom);
  for (Lanes& impulse : collision.stopping) impulse *= 1.0F + collision.restitution;
  batch.apply(sides, collision.stopping);
  batch.apply_bounce_friction(sides, collision.stopping, extras);
  sides.store(context.solver.velocity, batch.links);
  return true;
}

/// A jointed body responds to an impulse with the mass of everything that it is joined to, which a batch does not know.
/// So the batch sets a target separation speed, and finds the impulse by the secant method. The joints are solved
/// between its tries.
template <std::size_t Points>
class JointedBounce {
 public:
  /// Returns whether anything is left to do.
  template <class BatchType, class BatchExtras>
  bool take(ReboundStage stage, const BatchType& batch, const SolverContext& context, const BatchExtras& extras) {
    if (stage == ReboundStage::Aim)
      is_hit_ = batch.find_collision(context, extras, batch.links.lanes_with(Contact::JointedBounce),
                                     /*is_jointed=*/true, collision_);
    if (!is_hit_) return false;
    BatchBodies<BatchType::fixed> sides(context.solver.velocity, batch.links, extras.freedom);
    const std::array<Lanes, Points> speeds = batch.along_normal(sides, 1);
    const Lanes speed = sum_of<Points>([&](std::size_t i) { return speeds[i] * collision_.stopping[i]; });
    if (stage == ReboundStage::Aim) {
      own_response_ = -speed;
      response_ = multiple_ = last_change_ = last_speed_ = 0.0F;
      return true;
    }
    if (stage == ReboundStage::Weigh) return choose_change(speed);
    if (stage == ReboundStage::Finish) {
      batch.apply_bounce_friction(sides, impulses(multiple_), extras);
    } else {
      batch.apply(sides, impulses(stage == ReboundStage::Undo ? -multiple_ : last_change_));
    }
    sides.store(context.solver.velocity, batch.links);
    return true;
  }

 private:
  [[nodiscard]] std::array<Lanes, Points> impulses(const Lanes& multiple) const {
    std::array<Lanes, Points> result = collision_.stopping;
    for (Lanes& impulse : result) impulse *= multiple;
    return result;
  }

  bool choose_change(const Lanes& speed) {
    constexpr float near_enough = 4e-3F;
    constexpr float probe = 2048;  // times the last change, if the body hardly responded to it
    const Lanes gained = speed - last_speed_;
    const Mask has_tried = abs(last_change_) > 0.0F;
    const Mask has_answered = has_tried & (abs(gained) > own_response_ * (2 / probe));
    // The estimate only ever grows, so that contacts which work against each other cannot overshoot for long.
    response_ = select(has_answered, max(response_, min(gained / last_change_, own_response_)), response_);
    const Lanes shortfall = own_response_ * collision_.restitution - speed;
    const Lanes guess = shortfall / own_response_ * select(has_tried, probe, 1.0F);
    const Lanes change = max(select(response_ > 0.0F, shortfall / response_, guess), -multiple_);
    // A body that does not respond even to the probe is driven, and one that approaches ever faster is wedged. Neither
    // bounces.
    const Mask is_stuck = ((response_ <= 0.0F) & (multiple_ > probe / 2)) | (shortfall > own_response_ * 64.0F);
    last_change_ = select((own_response_ > 0.0F) & (abs(shortfall) > own_response_ * near_enough), change, 0.0F);
    last_change_ = select(is_stuck, -multiple_, last_change_);
    own_response_ = select(is_stuck, 0.0F, own_response_);
    last_speed_ = speed;
    multiple_ += last_change_;
    return any(abs(last_change_) > 0.0F);
  }

  // Impulses are multiples of the one that would stop the bodies if they had no joints, and speeds are along it.
  Collision<Points> collision_;
  Lanes own_response_;  ///< the speed that one such impulse would give without joints
  Lanes response_;      ///< the speed that it was measured to give, or zero
  Lanes multiple_;
  Lanes last_change_;
  Lanes last_speed_;
  bool is_hit_;
};

}  // namespace scree::SCREE_ISA

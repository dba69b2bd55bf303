// Coulomb friction over a manifold, reduced to a force at its centre and a torque about its normal.
#pragma once

#include <array>
#include <cstddef>
#include <variant>

#include "dynamics/solver/contacts/manifold_geometry.hpp"
#include "dynamics/solver/contacts/rolling.hpp"
#include "dynamics/solver/contacts/turning_contact.hpp"

namespace scree::SCREE_ISA {

/// Along the two tangents, and about the normal.
struct FrictionImpulse {
  Lanes first = 0.0F;
  Lanes second = 0.0F;
  Lanes twist = 0.0F;

  void operator*=(const Lanes& factor) { *this = {first * factor, second * factor, twist * factor}; }
  [[nodiscard]] Lanes squared_force() const { return first * first + second * second; }
  [[nodiscard]] WideVec3 force(const Tangents& tangents) const {
    return tangents.first * first + tangents.second * second;
  }
};

/// What a manifold of several points needs to resist twisting.
template <std::size_t Points, bool Fixed>
struct Twisting {
  AngularJacobian<Fixed> jacobian;
  Lanes mass;
  std::array<Lanes, Points> radii;  ///< of the points, from the centre
};

/// It does not keep the tangents, which cost less to find again from the normal than to read from memory.
template <std::size_t Points, bool Fixed>
class Friction {
 public:
  using PerPoint = std::array<Lanes, Points>;

  void prepare(const JacobianMaker<Fixed>& maker, const ManifoldGeometry<Points, Fixed>& manifold,
               const Tangents& tangents, const WideVec3& centre, const std::array<Lanes, 2>& inverse_masses,
               const Lanes& coefficient) {
    coefficient_ = coefficient;
    jacobians_ = {maker.force(centre, tangents.first), maker.force(centre, tangents.second)};
    const Lanes first = maker.shared_response(inverse_masses, jacobians_[0], jacobians_[0]);
    const Lanes second = maker.shared_response(inverse_masses, jacobians_[1], jacobians_[1]);
    const Lanes mixed = maker.shared_response({0.0F, 0.0F}, jacobians_[0], jacobians_[1]);
    const Lanes half_difference = (first - second) * 0.5F;
    mass_ = 1.0F / ((first + second) * 0.5F + sqrt(half_difference * half_difference + mixed * mixed));
    if constexpr (Points > 1) {
      // The points are the corners of an area that bears the load evenly. Its mean radius is this share of theirs:
      // 2/3 for a disc, 0.54 for a square and 1/2 for a line.
      constexpr float even_pressure = Points == 2 ? 0.5F : 0.6F;
      twisting_.jacobian = maker.torque(manifold.normal);
      twisting_.mass = mass_of(twisting_.jacobian.response(twisting_.jacobian));
      for (std::size_t i = 0; i < Points; ++i) twisting_.radii[i] = length(manifold.arm[i] - centre) * even_pressure;
    }
  }

  [[nodiscard]] const Lanes& mass() const { return mass_; }
  /// One that stops only this share of the slip.
  [[nodiscard]] Friction softened(const Lanes& share) const {
    Friction soft = *this;
    soft.mass_ *= share;
    if constexpr (Points > 1) soft.twisting_.mass *= share;
    return soft;
  }

  void reverse_slip(const TurningContact& contact, const Tangents& tangents, const PerPoint& loads) {
    Lanes load = 0.0F;
    Lanes greatest = 0.0F;
    for (const Lanes& each : loads) {
      load += each;
      greatest = max(each, greatest);
    }
    contact.reverse_slip(jacobians_, tangents, load, /*is_on_line=*/load > greatest);
  }

  void turn(BatchBodies<Fixed>& sides, const FrictionImpulse& impulse) const {
    sides.turn(jacobians_[0], impulse.first);
    sides.turn(jacobians_[1], impulse.second);
    if constexpr (Points > 1) sides.turn(twisting_.jacobian, impulse.twist);
  }

  /// Adds to `total` what stops the slip, as far as the points' normal impulses allow, and returns the change.
  /// `linear` is the relative velocity of the centres.
  FrictionImpulse solve(const BatchBodies<Fixed>& sides, WideVec3 linear, const Tangents& tangents,
                        FrictionImpulse& total, const PerPoint& loads, const Extras<Fixed>& extras) const {
    if (extras.surface_velocity != nullptr) [[unlikely]]
      linear += *extras.surface_velocity;
    FrictionImpulse slip{dot(tangents.first, linear) + sides.along(jacobians_[0]),
                         dot(tangents.second, linear) + sides.along(jacobians_[1])};
    FrictionImpulse next;
    if constexpr (Points == 1) {
      next = {total.first - mass_ * slip.first, total.second - mass_ * slip.second};
      const Lanes share = limit_scale(coefficient_ * loads[0], next.squared_force());
      next = {next.first * share, next.second * share};
    } else {
      slip.twist = sides.along(twisting_.jacobian);
      next = slide_and_twist(total, slip, loads);
    }
    const FrictionImpulse change{next.first - total.first, next.second - total.second, next.twist - total.twist};
    total = next;
    return change;
  }

 private:
  /// Sliding and twisting share one limit. With the force F and the torque M each as a share of the most that it could
  /// be alone, that is (1 + F²)(1 + M²) ≤ 2, which is within 1% of Coulomb's law summed over a ring of points. The
  /// usual ellipse, F² + M² ≤ 1, would give a fast-spinning puck twice the drag that it has.
  ///
  /// While a manifold slips, its impulse is where that surface's normal opposes the slip, so that it takes out the most
  /// energy (Goyal, Ruina and Papadopoulos, "Planar sliding with dry friction", 1991).
  [[nodiscard]] FrictionImpulse slide_and_twist(const FrictionImpulse& total, const FrictionImpulse& slip,
                                                const PerPoint& loads) const {
    Lanes load = loads[0];
    Lanes moment = loads[0] * twisting_.radii[0];
    for (std::size_t i = 1; i < Points; ++i) {
      load += loads[i];
      moment += loads[i] * twisting_.radii[i];
    }
    const Lanes most_force = coefficient_ * load;
    const Lanes most_torque = coefficient_ * moment;
    const FrictionImpulse sticking{total.first - mass_ * slip.first, total.second - mass_ * slip.second,
                                   total.twist - twisting_.mass * slip.twist};
    const Lanes most_squared = most_force * most_force;
    const Lanes force_share = sticking.squared_force() / most_squared;
    const Lanes torque_share = sticking.twist / most_torque;
    const Mask sticks = (1.0F + force_share) * (1.0F + torque_share * torque_share) <= 2.0F;
    const Mask is_loaded = most_force > 0.0F;
    const auto if_loaded = [&](const FrictionImpulse& impulse) -> FrictionImpulse {
      return {select(is_loaded, impulse.first, 0.0F), select(is_loaded, impulse.second, 0.0F),
              select(is_loaded, impulse.twist, 0.0F)};
    };
    if (!any(is_loaded & !sticks)) return if_loaded(sticking);

    const Lanes radius = max(moment / load, (twisting_.radii[0] + twisting_.radii[1]) * 0x1p-10F);
    const Lanes per_radius = mass_of(radius);

    // A torque counts as a force at that radius. All three components use one mass, so that the impulse opposes the
    // slip.
    const Lanes mass = select(twisting_.mass > 0.0F, min(mass_, twisting_.mass * (per_radius * per_radius)), mass_);
    const Lanes twist = clamp(total.twist * per_radius, -most_force, most_force);
    const Lanes sliding_so_far = total.squared_force();
    const Lanes sliding_gain = mass * min(most_squared / (most_squared + twist * twist), 1.0F);
    const Lanes twisting_gain = mass * min(most_squared / (most_squared + min(sliding_so_far, most_squared)), 1.0F);
    // That mass is far too small for a long body on a small patch. A torque that drives the twist is let go at once.
    const Lanes stepped = twist - twisting_gain * (slip.twist * radius);
    const Lanes let_go = clamp(sticking.twist * per_radius, min(twist, 0.0F), max(twist, 0.0F));
    const FrictionImpulse wanted{total.first - sliding_gain * slip.first, total.second - sliding_gain * slip.second,
                                 select(slip.twist > 0.0F, min(stepped, let_go), max(stepped, let_go))};

    const Lanes sliding = wanted.squared_force();
    const Lanes both = sliding + wanted.twist * wanted.twist;
    const Lanes part = sliding / both;
    const Lanes share = limit_scale(most_force, both * (0.5F + sqrt(0.25F + part * (1.0F - part))));
    return if_loaded({select(sticks, sticking.first, wanted.first * share),
                      select(sticks, sticking.second, wanted.second * share),
                      select(sticks, sticking.twist, wanted.twist * share * radius)});
  }

  std::array<AngularJacobian<Fixed>, 2> jacobians_;
  Lanes coefficient_;
  /// For the direction that responds most. One mass for both keeps the impulse opposite to the slip.
  Lanes mass_;
  [[no_unique_address]] std::conditional_t<(Points > 1), Twisting<Points, Fixed>, std::monostate> twisting_;
};

}  // namespace scree::SCREE_ISA

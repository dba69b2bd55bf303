// Makes a contact with a fixed body second-order accurate while it rolls or rocks.
//
// A contact moves over a body as the body turns, so a velocity that fits it in one step slips a little in the next.
// Stopping that slip dead does work of the first order in the step: a rocking body runs down, and a leaning coin speeds
// up. Reversing it does none, and makes the body follow the chord of its path (compare Ferraro, Iglesias and Martín de
// Diego, "Momentum and energy preserving integrators for nonholonomic dynamics", 2008).
#pragma once

#include <array>
#include <cstddef>

#include "dynamics/solver/contacts/batch_bodies.hpp"
#include "dynamics/solver/context.hpp"

namespace scree::SCREE_ISA {

class TurningContact {
 public:
  /// `a` is the fixed body. One that turns is followed along its own chord already.
  TurningContact(const SolverContext& context, const BatchBodies<true>& sides, const BodyIndices& a,
                 const BodyIndices& b)
      : sides_(sides) {
    constexpr float flattest = 8;  // the radius of curvature, in bounding radii
    const auto spin_of = [&](const BodyIndices& indices) {
      return xyz(gather(context.bodies.velocities, &Velocity::angular, indices));
    };
    spin_ = spin_of(b);
    const Lanes radius = gather_bounding_radius(context.bodies, b) * flattest;
    const Lanes rate = length_squared(spin_) * context.step.dt;
    // A wheel may turn so far in a step that one step's slip does not foretell the next.
    const Mask is_gradual = rate * context.step.dt < 0.25F;
    most_slip_ = select(is_gradual & (length_squared(spin_of(a)) <= 0.0F), rate * radius, 0.0F);
    is_wedged_ = lanes_where([&](std::size_t lane) { return context.degrees[b[lane]].is_wedged; });
  }

  /// Lets the fixed surface move against the slip along the tangents. A body that rolls on a line turns about it, which
  /// causes next to no slip along it. What the solver leaves there would grow if reversed, and set the body trembling.
  void reverse_slip(std::array<AngularJacobian<true>, 2>& jacobians, const Tangents& tangents, const Lanes& load,
                    const Mask& is_on_line) const {
    const std::array axis{dot(spin_, tangents.first), dot(spin_, tangents.second)};
    const std::array slip{slip_along(jacobians[0], tangents.first), slip_along(jacobians[1], tangents.second)};
    const Lanes along_line =
        select(is_on_line, (axis[0] * slip[0] + axis[1] * slip[1]) * mass_of(length_squared(spin_)), 0.0F);
    for (std::size_t i = 0; i < 2; ++i) jacobians[i].a -= reversal(slip[i] - axis[i] * along_line, load);
  }

  /// The same along the normal. Turning moves a manifold's points together, so only their mean slip is reversed. The
  /// rest would make it rattle. A wedge would multiply the speed, and shoot the body out.
  template <std::size_t Points>
  void reverse_slip(std::array<AngularJacobian<true>, Points>& jacobians, const WideVec3& normal,
                    const std::array<Lanes, Points>& loads) const {
    Lanes load = 0.0F;
    Lanes slip = 0.0F;
    for (std::size_t i = 0; i < Points; ++i) {
      load += loads[i];
      slip += loads[i] * slip_along(jacobians[i], normal);
    }
    const Lanes speed = select(is_wedged_, 0.0F, reversal(slip * mass_of(load), load));
    for (AngularJacobian<true>& jacobian : jacobians) jacobian.a -= speed;
  }

 private:
  [[nodiscard]] Lanes slip_along(const AngularJacobian<true>& jacobian, const WideVec3& direction) const {
    return dot(direction, sides_.linear()) + sides_.along(jacobian);
  }

  /// Zero for a slip that is more than turning explains.
  [[nodiscard]] Lanes reversal(const Lanes& slip, const Lanes& load) const {
    constexpr float share = 0.9375F;  // Below 1, so that a slip which alternates from step to step dies away.
    return select((load > 0.0F) & (abs(slip) < most_slip_), slip * share, 0.0F);
  }

  const BatchBodies<true>& sides_;
  WideVec3 spin_;
  Lanes most_slip_;
  Mask is_wedged_;
};

}  // namespace scree::SCREE_ISA

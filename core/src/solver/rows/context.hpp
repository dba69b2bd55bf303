#pragma once

#include <algorithm>
#include <numbers>
#include <span>

#include "contacts/contact_store.hpp"
#include "solver/solver_bodies.hpp"
#include "step/parameters.hpp"

namespace scree {

/// A stiff, heavily damped spring, integrated implicitly (Catto, "Solver2D", 2024).
struct Softness {
  float rate = 0;   ///< per second: the speed asked for by each metre of overlap
  float share = 0;  ///< of the impulse that a rigid constraint would end with

  /// The frequency is given in cycles a substep, so that a smaller substep makes a stiffer contact.
  Softness(float cycles_per_substep, float substep) {
    constexpr float damping_ratio = 10;
    const float angle = 2 * std::numbers::pi_v<float> * cycles_per_substep;
    const float lag = 2 * damping_ratio + angle;
    rate = angle / (lag * substep);
    share = angle * lag / (1 + angle * lag);
  }
};

/// What rows read and write.
struct RowContext {
  const Bodies& bodies;
  std::span<const ContactList> lists;
  SolverBodies& solver;
  const StepParameters& step;
  Tiling tiles = bodies.tiles();
  float rate = 1 / step.substep;
  Softness between_bodies{0.25F, step.substep};
  Softness against_fixed{0.5F, step.substep};

  [[nodiscard]] Manifold& manifold_of(const Contact& contact) const {
    return lists[tiles.tile_of(std::min(contact.a, contact.b))].manifolds[contact.manifold];
  }
};

}  // namespace scree

#pragma once

#include <array>

#include "dynamics/solver/contacts/accumulators.hpp"
#include "dynamics/solver/contacts/batch_bodies.hpp"
#include "dynamics/solver/contacts/contact_law.hpp"

namespace scree::SCREE_ISA {

/// Rolling friction: a torque against the relative spin, of at most `arm` times the normal force.
template <bool Fixed>
struct Rolling {
  std::array<AngularJacobian<Fixed>, 3> axes;  ///< the world's
  Lanes mass;
  Lanes arm;
  WideVec3 impulse;

  /// `jacobian_about` gives the Jacobian of a pure torque, and `strongest` bounds the response to any.
  template <class JacobianAbout>
  void prepare(const JacobianAbout& jacobian_about, const Lanes& strongest) {
    axes = {jacobian_about(broadcast(Vec3{1, 0, 0})), jacobian_about(broadcast(Vec3{0, 1, 0})),
            jacobian_about(broadcast(Vec3{0, 0, 1}))};
    mass = mass_of(strongest);
  }

  void apply(BatchBodies<Fixed>& sides, const WideVec3& change) const {
    sides.turn(axes[0], change.x);
    sides.turn(axes[1], change.y);
    sides.turn(axes[2], change.z);
  }

  void solve(BatchBodies<Fixed>& sides, const Lanes& normal_impulse) {
    const WideVec3 spin{sides.along(axes[0]), sides.along(axes[1]), sides.along(axes[2])};
    const WideVec3 allowed = coulomb_impulse(impulse - spin * mass, arm * normal_impulse);
    apply(sides, allowed - impulse);
    impulse = allowed;
  }
};

/// What a batch needs in order to bounce.
struct Elasticity {
  Lanes restitution;
  Lanes size;  ///< of the pair
};

/// Optional data of a batch. Each pointer is null unless some contact in the run needs it.
template <bool Fixed>
struct Extras {
  Rolling<Fixed>* rolling = nullptr;
  Freedom* freedom = nullptr;
  WideVec3* surface_velocity = nullptr;
  Elasticity* elasticity = nullptr;
  Accumulators* accumulators = nullptr;

  [[nodiscard]] WideVec3 rolling_impulse() const { return rolling != nullptr ? rolling->impulse : broadcast(Vec3{}); }
};

}  // namespace scree::SCREE_ISA

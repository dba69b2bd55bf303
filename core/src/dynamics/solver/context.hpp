#pragma once

#include <algorithm>
#include <atomic>
#include <span>

#include "dynamics/contacts/contact_store.hpp"
#include "model/bodies/solver_bodies.hpp"
#include "model/joints/joint_list.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

/// A contact's frequency, in radians a substep, and its damping ratio.
struct ContactTuning {
  float angle;
  float damping_ratio;
};

/// 40 Hz at the default step.
constexpr ContactTuning tuning_between_bodies{1.05F, 7};
/// Stiffer, since a chain of contacts has only one against a fixed body.
constexpr ContactTuning tuning_against_fixed{2, 12};
/// For a refined island's contacts with ghosts. Nothing comes between their two passes, which so count as one. That
/// halves the stiffness that is stable, which tells under great loads.
constexpr ContactTuning tuning_between_ranks{0.7F, 7};

/// A stiff, heavily damped spring, integrated implicitly (Catto, "Solver2D", 2024).
struct Softness {
  float rate = 0;   ///< per second: the speed asked for by each metre of overlap
  float share = 1;  ///< of the impulse that a rigid constraint would end with
  float give = 0;   ///< s: at rest, the sag is this times the impulse, over the effective mass
  float hold = 0;   ///< at rest, the impulse is this times the effective mass and the speed that the sag asks for

  /// Rigid, and with no push.
  Softness() = default;

  /// The frequency is given in radians a substep, so that a smaller substep makes a stiffer contact.
  ///
  /// It has a ceiling. To a slow mode, such as the sway of a tall wall, warm-started iteration is itself a spring, and
  /// the push adds that spring's integral. With two passes a substep the mode decays only while angle² < 2.
  /// What damps it is the share of the impulse that each substep forgets, so a higher damping ratio damps it less.
  Softness(float steady_angle, float damping_ratio, const StepParameters& step) {
    const float angle = steady_angle * (step.substep / step.steady_substep);
    const float lag = 2 * damping_ratio + angle;
    rate = angle / (lag * step.substep);
    share = angle * lag / (1 + angle * lag);
    give = step.substep / (angle * angle);
    hold = angle * lag;
  }
  Softness(const ContactTuning& tuning, const StepParameters& step)
      : Softness(tuning.angle, tuning.damping_ratio, step) {}
};

/// What batches read and write.
struct SolverContext {
  const Bodies& bodies;
  const ShapeTable& shapes;
  std::span<const ContactList> lists;
  std::span<const Degree> degrees;
  SolverBodies& solver;
  const StepParameters& step;
  JointStore& joints;
  JointList& joint_list;
  Tiling tiles = bodies.tiles();
  float rate = 1 / step.substep;
  /// m/s: too slow to matter beside what gravity adds in a substep.
  float least_speed = length(step.gravity) * step.substep / 40;
  mutable std::atomic<bool> has_stray_overlap{false};  ///< whether any prepared batch has stray overlap
  bool has_surfaces = std::ranges::any_of(lists, [](const ContactList& list) { return !list.surfaces.empty(); });
  Softness between_bodies = step.split_impulse != nullptr ? Softness() : Softness(tuning_between_bodies, step);
  Softness against_fixed = step.split_impulse != nullptr ? Softness() : Softness(tuning_against_fixed, step);
  /// Less damped, so that a gap closes within a step.
  Softness in_joints{1.4F, 2, step};

  [[nodiscard]] const ContactList& list_of(const Contact& contact) const {
    return lists[tiles.tile_of(contact.owner())];
  }
  [[nodiscard]] Manifold& manifold_of(const Contact& contact) const {
    return list_of(contact).manifolds[contact.manifold];
  }
  [[nodiscard]] const ContactSurface& surface_of(const Contact& contact) const {
    return list_of(contact).surfaces[static_cast<std::size_t>(&contact - list_of(contact).contacts.data())];
  }
  [[nodiscard]] AccumulatedImpulse& accumulated_of(const Contact& contact) const {
    return list_of(contact).accumulated[static_cast<std::size_t>(&contact - list_of(contact).contacts.data())];
  }
};

}  // namespace scree

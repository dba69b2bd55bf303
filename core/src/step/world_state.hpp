#pragma once

#include <cstdint>
#include <memory>
#include <tuple>

#include "dynamics/contacts/contact_store.hpp"
#include "model/bodies/spatial_order.hpp"
#include "model/forces/lasting_forces.hpp"
#include "model/joints/joint_store.hpp"
#include "scree/world.hpp"
#include "step/reports/reporter.hpp"

namespace scree {

/// What the future depends on, and what the last step reported. A snapshot is a second one of these.
struct WorldState {
  /// The settings must have been checked, with their automatic choices made.
  explicit WorldState(const WorldSettings& chosen)
      : settings(chosen),
        pool(chosen.memory),
        shapes(chosen.memory),
        bodies(chosen.memory),
        resting(bodies, shapes, chosen.length_scale, chosen.memory),
        contacts(pool, chosen.memory),
        joints(bodies, resting, chosen.memory),
        forces(chosen.memory),
        reporter(chosen.memory),
        set_aside(chosen.memory) {}

  WorldSettings settings;
  SlabPool pool;

  ShapeTable shapes;
  Bodies bodies;
  RestingBodies resting;
  ContactStore contacts;
  JointStore joints;
  LastingForces forces;
  std::shared_ptr<const ForceField> field;
  Reporter reporter;
  Buffer<BodyId> set_aside;
  SpatialOrder order;
  std::uint32_t step_number = 0;
  float steady_substep = 0;

  [[nodiscard]] Tolerances tolerances(float dt) const {
    return {settings.length_scale, length(settings.gravity), settings.restitution_threshold, dt};
  }

  /// Each class that holds state lists it in this way, for state/snapshot/copy_state.cpp. Settings and contacts are
  /// special.
  static constexpr auto state() {
    using W = WorldState;
    return std::tuple(&W::shapes, &W::bodies, &W::resting, &W::joints, &W::forces, &W::field, &W::reporter,
                      &W::set_aside, &W::order, &W::step_number, &W::steady_substep);
  }
};

}  // namespace scree

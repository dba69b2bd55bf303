#pragma once

#include <cstdint>
#include <memory>
#include <tuple>

#include "dynamics/contacts/contact_store.hpp"
#include "model/bodies/spatial_order.hpp"
#include "model/forces/lasting_forces.hpp"
#include "model/joints/joint_store.hpp"
#include "scree/world.hpp"
#include "step/kinematic_targets.hpp"
#include "step/periodic_box.hpp"
#include "step/reports/reporter.hpp"
#include "step/trajectories.hpp"

namespace scree {

/// All that later steps depend on, and what the last step reported. A snapshot is a copy of it.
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
        targets(chosen.memory),
        trajectories(chosen.memory),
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
  KinematicTargets targets;
  Trajectories trajectories;
  std::shared_ptr<const ForceField> field;
  std::shared_ptr<const ContactHook> contact_hook;
  Reporter reporter;
  Buffer<BodyId> set_aside;
  SpatialOrder order;
  BoxState box;
  std::uint32_t step_number = 0;
  float steady_substep = 0;

  /// The members that state/snapshot/copy_state.cpp copies. It handles the settings itself.
  static constexpr auto state() {
    using W = WorldState;
    return std::tuple(&W::shapes, &W::bodies, &W::resting, &W::contacts, &W::joints, &W::forces, &W::targets, &W::field,
                      &W::contact_hook, &W::reporter, &W::set_aside, &W::order, &W::step_number, &W::steady_substep,
                      &W::trajectories, &W::box);
  }
};

}  // namespace scree

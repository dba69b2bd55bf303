#pragma once

#include "model/bodies/body_checks.hpp"
#include "step/world_state.hpp"

namespace scree {

/// Changes bodies between steps, keeping their traits, the trees and sleep consistent. The caller checks the arguments.
/// Only the `reserve` calls can fail: make them before placing a static body or setting an optional property.
class BodyEditor {
 public:
  explicit BodyEditor(WorldState& state)
      : bodies_(state.bodies),
        shapes_(state.shapes),
        resting_(state.resting),
        joints_(state.joints),
        forces_(state.forces),
        targets_(state.targets),
        trajectories_(state.trajectories),
        length_scale_(state.settings.length_scale),
        step_number_(state.step_number) {}

  void reserve(std::size_t new_bodies, std::size_t placed_statics);
  /// Makes room for a definition's optional properties, in any slot that this many new bodies could take.
  void reserve_for(const BodyDefinition& definition, std::size_t new_bodies);

  BodyId add(const BodyDefinition& definition, const Mass& mass);
  /// Restores, for a body just added from a checkpoint, the values that a definition cannot give exactly.
  void resume(Slot slot, const Vec3& inverse_moments, const Vec3& force, const Vec3& torque);
  void remove(Slot slot);

  void set_state(Slot slot, const BodyState& state);
  /// For a kinematic body. It needs room among the targets.
  void set_target(Slot slot, const TargetPose& pose);
  void set_shape(Slot slot, ShapeId shape, const Mass& mass);
  /// Changes the shape too, since a mesh collides as its hull while it is dynamic.
  void set_motion(Slot slot, Motion motion, ShapeId shape, const Mass& mass);
  /// For a fixed body whose height field has just been edited. `changed` is in the shape's frame.
  void follow_edit(Slot slot, const Bounds& changed);
  /// For a body that a change of the periodic box has left outside it, or has made wide or narrow.
  void refit(Slot slot);
  void set_mass(Slot slot, const Mass& mass);
  void set_properties(Slot slot, const BodyDefinition& definition);
  /// For a body that is to hold a force.
  void mark_as_wall(Slot slot);
  void set_filter(Slot slot, const CollisionFilter& filter);
  /// It needs room among the filters' pairs.
  void switch_pair(Slot a, Slot b, bool on);

  /// The torque and the angular impulse are about the centre of mass.
  void add_load(Slot slot, const Vec3& force, const Vec3& torque);
  void add_impulse(Slot slot, const Vec3& linear, const Vec3& angular);

 private:
  /// Which sleepers can feel an edit of a fixed body.
  enum class Reach : std::uint8_t { None, Touching, TouchingAndJointed };

  /// Takes a body out of the world's structures, lets `change` edit its records, and puts it back.
  template <class Change>
  void edit(Slot slot, const Change& change, Reach reach = Reach::TouchingAndJointed);
  BodyIndex lift(Slot slot, Reach reach = Reach::Touching);
  void place(BodyIndex index, Reach reach = Reach::Touching);
  /// Returns the body's new index.
  BodyIndex wake_touching(Slot slot);
  /// For a fixed body that is about to be given a filter.
  void wake_for_filter(Slot slot, const CollisionFilter& filter);
  [[nodiscard]] bool touches(BodyIndex a, BodyIndex b) const;
  [[nodiscard]] bool is_fixed(Slot slot) const { return bodies_.traits[bodies_.slots[slot].index].has(Traits::Fixed); }
  void place_disabled(BodyIndex index);
  void write_shape(BodyIndex index, ShapeId shape);
  void write_mass(BodyIndex index, const Mass& mass);
  void write_motion(BodyIndex index, Motion motion);
  void write_state(BodyIndex index, const BodyState& state);
  void derive_traits(BodyIndex index);

  Bodies& bodies_;
  ShapeTable& shapes_;
  RestingBodies& resting_;
  JointStore& joints_;
  LastingForces& forces_;
  KinematicTargets& targets_;
  Trajectories& trajectories_;
  float length_scale_;
  std::uint32_t step_number_;
};

}  // namespace scree

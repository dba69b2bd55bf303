#pragma once

#include "sleep/resting_bodies.hpp"
#include "world/body_checks.hpp"

namespace scree {

Motion motion_of(const Bodies& bodies, Row row);
BodyState state_of(const Bodies& bodies, Row row);
Mass mass_of(const Bodies& bodies, Row row);
AxisLocks locks_of(const Bodies& bodies, Row row);

/// Changes bodies between steps, keeping their traits, the trees and sleep consistent. Its arguments have been
/// checked. Only `reserve` can fail, and it must come before anything that may place a static body.
class BodyEditor {
 public:
  BodyEditor(Bodies& bodies, ShapeTable& shapes, RestingBodies& resting, std::uint32_t step_number)
      : bodies_(bodies), shapes_(shapes), resting_(resting), step_number_(step_number) {}

  void reserve(std::size_t new_bodies, std::size_t placed_statics);

  BodyId add(const BodyDefinition& definition, const Mass& mass);
  void remove(Slot slot);

  void set_state(Slot slot, const BodyState& state);
  void set_shape(Slot slot, ShapeId shape, const Mass& mass);
  void set_motion(Slot slot, Motion motion);
  void set_mass(Slot slot, const Mass& mass);
  void set_material(Slot slot, const Material& material);
  void set_damping(Slot slot, const Damping& damping);
  void set_gravity_scale(Slot slot, float scale);
  void set_locks(Slot slot, const AxisLocks& locks);

  /// The torque and the angular impulse are about the centre of mass.
  void add_load(Slot slot, const Vec3& force, const Vec3& torque);
  void add_impulse(Slot slot, const Vec3& linear, const Vec3& angular);

 private:
  /// Takes a body out of the world's structures, lets `change` edit its row, and puts it back.
  template <class Change>
  void edit(Slot slot, const Change& change);
  Row lift(Slot slot);
  void place(Row row);
  void write_shape(Row row, ShapeId shape);
  void write_mass(Row row, const Mass& mass);
  void write_motion(Row row, Motion motion);
  void write_state(Row row, const BodyState& state);
  void write_locks(Row row, const AxisLocks& locks);
  void derive_traits(Row row);

  Bodies& bodies_;
  ShapeTable& shapes_;
  RestingBodies& resting_;
  std::uint32_t step_number_;
};

}  // namespace scree

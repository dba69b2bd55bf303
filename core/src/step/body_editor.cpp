#include "step/body_editor.hpp"

#include <algorithm>
#include <cmath>

#include "bodies/soundness.hpp"
#include "bodies/world_inertia.hpp"
#include "math/algebra.hpp"
#include "math/checks.hpp"
#include "shapes/mesh_geometry.hpp"

namespace scree {

namespace {

/// An edit may overflow a velocity. What is kept is still finite, and has the next step set the body aside.
Vec3 bounded(const Vec3& rate) {
  const auto limit = [](float value) {
    return value > -unsound_speed ? std::min(value, unsound_speed) : -unsound_speed;
  };
  return {limit(rate.x), limit(rate.y), limit(rate.z)};
}

}  // namespace

void BodyEditor::reserve(std::size_t new_bodies, std::size_t placed_statics) {
  bodies_.reserve(new_bodies);
  resting_.reserve_statics(placed_statics, new_bodies);
}

void BodyEditor::reserve_for(const BodyDefinition& definition, std::size_t new_bodies) {
  reserve_properties(bodies_, definition, new_bodies);
}

// A dynamic body is in the same island as all that it touches. Only a fixed one can have sleepers resting on it.
Row BodyEditor::lift(Slot slot) {
  Row row = resting_.wake(slot);
  if (bodies_.is_speck(row)) return row;
  if (bodies_.traits[row].has(Traits::Fixed)) row = resting_.wake_neighbours(slot);
  if (bodies_.traits[row].has(Traits::Static)) resting_.remove_static(row);
  return row;
}

void BodyEditor::place(Row row) {
  derive_traits(row);
  bodies_.changes.note(bodies_.poses[row].slot);
  if (bodies_.is_speck(row)) return;
  const Traits traits = bodies_.traits[row];
  if (traits.has(Traits::Static)) {
    if (bodies_.is_awake(row)) row = bodies_.make_resting(row);
    bodies_.contacts[row] = {};
    resting_.add_static(row);
  } else if (!bodies_.is_active(row)) {
    row = bodies_.make_awake(row);
  }
  if (traits.has(Traits::Fixed)) resting_.wake_neighbours(bodies_.poses[row].slot);
}

template <class Change>
void BodyEditor::edit(Slot slot, const Change& change) {
  const Row row = lift(slot);
  change(row);
  place(row);
  simulation_.joints.disturb_all_of(slot);
}

void BodyEditor::derive_traits(Row row) {
  Traits& traits = bodies_.traits[row];
  Pose& pose = bodies_.poses[row];
  Velocity& velocity = bodies_.velocities[row];
  Load& load = bodies_.loads[row];
  const Inertia& inertia = bodies_.inertias[row];
  const Shape& shape = shapes_[pose.shape].shape;
  const Part& part = shape.parts[0];
  const bool dynamic = !traits.has(Traits::Fixed);
  const Vec3& moments = inertia.inverse_moments;

  if (!dynamic) load.force = load.torque = {};
  traits.kind = part.kind;
  traits.set(Traits::Compound, shape.parts.size() > 1);
  traits.set(Traits::Placed, traits.has(Traits::Compound) || part.kind == PartKind::Plane || part.position != Vec3{} ||
                                 part.orientation != Quat{});
  traits.set(Traits::OffCentre, pose.centre != Vec3{});
  traits.set(Traits::Anisotropic, dynamic && (moments.x != moments.y || moments.x != moments.z));
  traits.set(Traits::Loaded, load.force != Vec3{} || load.torque != Vec3{} || inertia.gravity_scale != 1);
  traits.set(Traits::Damped, load.linear_damping != 0 || load.angular_damping != 0);
  traits.set(Traits::Bouncy, bodies_.surfaces[row].restitution > 0);
  traits.set(Traits::Rolling, bodies_.surfaces[row].rolling_friction > 0);
  const Finish finish = bodies_.finishes.of(pose.slot);
  traits.set(Traits::Mesh, part.kind == PartKind::Mesh);
  traits.set(Traits::Finished, finish != Finish{} || (traits.has(Traits::Mesh) && !part.mesh->materials.empty()));
  traits.set(Traits::Ball, dynamic && part.kind == PartKind::Sphere && traits.locks == 0 && finish.velocity == Vec3{} &&
                               !traits.has(Traits::Placed | Traits::OffCentre | Traits::Anisotropic | Traits::Bullet));

  const ShapeProperties& properties = shape.properties;
  pose.reach = traits.has(Traits::Ball)
                   ? part.radius
                   : properties.bounding_radius + length(properties.centroid - pose.centre) + length(pose.centre);
  if (traits.has(Traits::Particle)) velocity.angular = {};
  if (dynamic && !bodies_.is_speck(row)) {
    const float inner_radius = shapes_.records()[pose.shape].inner_radius;
    bodies_.least_inner_radius = std::min(bodies_.least_inner_radius, inner_radius);
    if (!traits.has(Traits::Ball))
      bodies_.least_stoutness = std::min(bodies_.least_stoutness, inner_radius / pose.reach);
  }
  for (std::size_t axis = 0; dynamic && axis < 3; ++axis) {
    if (traits.linear_locked(axis)) component(velocity.linear, axis) = 0;
    if (traits.angular_locked(axis)) component(velocity.angular, axis) = 0;
  }
}

void BodyEditor::write_shape(Row row, ShapeId shape) {
  shapes_.add_user(shape.index);
  bodies_.poses[row].shape = shape.index;
  bodies_.surfaces[row].reshaped_at = simulation_.step_number;
  bodies_.contacts[row] = {};
  bodies_.reshaped = true;
}

void BodyEditor::write_mass(Row row, const Mass& mass) {
  // Moments that differ only by rounding are made equal, which spares the body the gyroscopic work.
  Vec3 moments = bodies_.traits[row].has(Traits::Particle) ? Vec3{} : mass.inertia.moments;
  const auto [least, most] = std::minmax({moments.x, moments.y, moments.z});
  if (most - least <= 1e-6F * most) moments = {most, most, most};
  bodies_.slots[bodies_.poses[row].slot].mass = mass.mass;
  bodies_.poses[row].centre = mass.centre;
  bodies_.velocities[row].inverse_mass = inverse_or_zero(mass.mass);
  bodies_.inertias[row].axes = mass.inertia.axes;
  bodies_.inertias[row].inverse_moments = inverse_or_zero(moments);
}

void BodyEditor::write_motion(Row row, Motion motion) {
  bodies_.traits[row].set(Traits::Static, motion == Motion::Static);
  bodies_.traits[row].set(Traits::Kinematic, motion == Motion::Kinematic);
  if (motion == Motion::Static) bodies_.velocities[row].linear = bodies_.velocities[row].angular = {};
}

void BodyEditor::write_state(Row row, const BodyState& state) {
  bodies_.poses[row].origin = state.position;
  bodies_.poses[row].orientation = check::rotation("orientation", state.orientation);
  bodies_.velocities[row].linear = state.velocity;
  bodies_.velocities[row].angular = state.angular_velocity;
}

BodyId BodyEditor::add(const BodyDefinition& definition, const Mass& mass) {
  const Row row = bodies_.add(shapes_.id_of(definition.shape.index) == ShapeId{});
  bodies_.traits[row].set(Traits::Particle, definition.particle);
  const Slot slot = bodies_.poses[row].slot;
  write_shape(row, definition.shape);
  write_mass(row, mass);
  write_state(row, {definition.position, definition.orientation, definition.velocity, definition.angular_velocity});
  write_motion(row, definition.motion);
  write_properties(bodies_, row, definition);
  place(row);
  return bodies_.id_of(slot);
}

void BodyEditor::resume(Slot slot, const Vec3& inverse_moments, const Vec3& force, const Vec3& torque) {
  const Row row = bodies_.slots[slot].row;
  bodies_.inertias[row].inverse_moments = inverse_moments;
  bodies_.loads[row].force = force;
  bodies_.loads[row].torque = torque;
  derive_traits(row);
}

void BodyEditor::remove(Slot slot) {
  simulation_.joints.remove_all_of(slot);
  bodies_.changes.note(slot);
  simulation_.forces.forget(slot);
  const Row row = lift(slot);
  shapes_.remove_user(bodies_.poses[row].shape);
  bodies_.remove(row);
}

void BodyEditor::set_state(Slot slot, const BodyState& state) {
  edit(slot, [&](Row row) { write_state(row, state); });
}

void BodyEditor::set_shape(Slot slot, ShapeId shape, const Mass& mass) {
  edit(slot, [&](Row row) {
    shapes_.remove_user(bodies_.poses[row].shape);
    write_shape(row, shape);
    write_mass(row, mass);
  });
}

void BodyEditor::set_motion(Slot slot, Motion motion, ShapeId shape, const Mass& mass) {
  edit(slot, [&](Row row) {
    write_motion(row, motion);
    if (shape.index == bodies_.poses[row].shape) return;
    shapes_.remove_user(bodies_.poses[row].shape);
    write_shape(row, shape);
    write_mass(row, mass);
  });
}

void BodyEditor::set_mass(Slot slot, const Mass& mass) {
  edit(slot, [&](Row row) {
    if (bodies_.traits[row].has(Traits::Fixed | Traits::Particle)) return write_mass(row, mass);
    const PrincipalInertia before = mass_of(bodies_, row).inertia;
    const Quat principal = bodies_.poses[row].orientation * before.axes;
    const Vec3 momentum =
        rotate(principal, scale(before.moments, unrotate(principal, bodies_.velocities[row].angular)));
    write_mass(row, mass);
    bodies_.velocities[row].angular = bounded(world_inertia(bodies_, row).spin_from(momentum));
  });
}

void BodyEditor::set_properties(Slot slot, const BodyDefinition& definition) {
  edit(slot, [&](Row row) { write_properties(bodies_, row, definition); });
}

void BodyEditor::set_filter(Slot slot, const CollisionFilter& filter) {
  edit(slot, [&](Row) { bodies_.filters.set(slot, filter); });
}

void BodyEditor::add_load(Slot slot, const Vec3& force, const Vec3& torque) {
  if (bodies_.traits[bodies_.slots[slot].row].has(Traits::Fixed) || (force == Vec3{} && torque == Vec3{})) return;
  const Row row = resting_.wake(slot);
  bodies_.loads[row].force += force;
  bodies_.loads[row].torque += torque;
  bodies_.traits[row].set(Traits::Loaded, true);
}

void BodyEditor::add_impulse(Slot slot, const Vec3& linear, const Vec3& angular) {
  if (bodies_.traits[bodies_.slots[slot].row].has(Traits::Fixed) || (linear == Vec3{} && angular == Vec3{})) return;
  const Row row = resting_.wake(slot);
  Velocity& velocity = bodies_.velocities[row];
  velocity.linear =
      bounded(velocity.linear + scale(linear, bodies_.traits[row].linear_freedom()) * velocity.inverse_mass);
  if (angular != Vec3{}) velocity.angular = bounded(velocity.angular + world_inertia(bodies_, row).spin_from(angular));
}

}  // namespace scree

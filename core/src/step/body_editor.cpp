#include "step/body_editor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/math/algebra.hpp"
#include "base/math/checks.hpp"
#include "model/bodies/body_values.hpp"
#include "model/bodies/images.hpp"
#include "model/bodies/mixing.hpp"
#include "model/bodies/validity.hpp"
#include "model/bodies/world_inertia.hpp"
#include "model/schema/model.hpp"
#include "model/shapes/mesh_geometry.hpp"
#include "simd/prefetch.hpp"
#include "step/waking.hpp"

namespace scree {

namespace {

/// An edit may overflow a velocity. The clamped value is finite but invalid, so the next step sets the body aside.
Vec3 bounded(const Vec3& rate) {
  const auto limit = [](float value) {
    return value > -invalid_speed ? std::min(value, invalid_speed) : -invalid_speed;
  };
  return {limit(rate.x), limit(rate.y), limit(rate.z)};
}

bool have_same_properties(const BodyDefinition& a, const BodyDefinition& b) {
  bool same = true;
  schema::declare_properties([&](const schema::Field&, const auto& x, const auto& y) { same = same && x == y; }, a, b);
  return same;
}

}  // namespace

void BodyEditor::reserve(std::size_t new_bodies, std::size_t placed_statics) {
  bodies_.reserve(new_bodies);
  resting_.reserve_statics(placed_statics, new_bodies);
}

void BodyEditor::reserve_for(const BodyDefinition& definition, std::size_t new_bodies) {
  reserve_properties(bodies_, definition, new_bodies);
}

bool BodyEditor::touches(BodyIndex a, BodyIndex b) const { return may_touch(bodies_, shapes_, length_scale_, a, b); }

BodyIndex BodyEditor::wake_touching(Slot slot) {
  const BodyIndex index = bodies_.slots[slot].index;
  if (bodies_.traits[index].has(Traits::Sensor)) return index;
  return resting_.wake_neighbours(slot, [&](BodyIndex sleeper) { return touches(index, sleeper); });
}

void BodyEditor::wake_for_filter(Slot slot, const CollisionFilter& filter) {
  const BodyIndex index = bodies_.slots[slot].index;
  const CollisionFilter old = bodies_.filters.of(slot);
  resting_.wake_neighbours(slot, [&](BodyIndex sleeper) {
    bodies_.filters.set(slot, filter);
    const bool will_touch = touches(index, sleeper);
    bodies_.filters.set(slot, old);
    // One child may start to collide as another stops.
    const bool by_child = ((bodies_.traits[index].flags | bodies_.traits[sleeper].flags) & Traits::ChildFilters) != 0;
    return (will_touch && by_child) || will_touch != touches(index, sleeper);
  });
}

// A dynamic body is in the same island as all that it touches. Only a fixed one can have sleepers resting on it.
BodyIndex BodyEditor::lift(Slot slot, Reach reach) {
  ++bodies_.edits;
  BodyIndex index = resting_.wake(slot);
  if (bodies_.is_shapeless(index) || !bodies_.is_enabled(index)) return index;
  if (bodies_.traits[index].has(Traits::Fixed) && reach != Reach::None) index = wake_touching(slot);
  if (bodies_.traits[index].has(Traits::Static)) resting_.remove_static(index);
  return index;
}

void BodyEditor::place(BodyIndex index, Reach reach) {
  ++bodies_.edits;
  derive_traits(index);
  if (bodies_.space.is_on()) wrap_into_box(bodies_, shapes_, index);
  bodies_.changes.note(bodies_.poses[index].slot);
  if (!bodies_.is_enabled(index)) return place_disabled(index);
  if (bodies_.has_no_shape(index) && !bodies_.is_shapeless(index)) {
    index = bodies_.join_shapeless(index);
    joints_.changed = true;  // as in `remove`
  }
  if (bodies_.is_shapeless(index)) return;
  const Traits traits = bodies_.traits[index];
  if (traits.has(Traits::Static)) {
    if (bodies_.is_awake(index)) index = bodies_.make_resting(index);
    bodies_.contacts.edit(index) = {};
    resting_.add_static(index);
  } else if (!bodies_.is_active(index)) {
    index = bodies_.make_awake(index);
  }
  if (traits.has(Traits::Fixed) && reach != Reach::None) wake_touching(bodies_.poses[index].slot);
}

void BodyEditor::place_disabled(BodyIndex index) {
  if (bodies_.is_shapeless(index)) index = bodies_.leave_shapeless(index);
  if (bodies_.is_awake(index)) index = bodies_.make_resting(index);
  bodies_.contacts.edit(index) = {};
  bodies_.demands.edit(index) = {};
  targets_.stop(bodies_, bodies_.poses[index].slot);
}

template <class Change>
void BodyEditor::edit(Slot slot, const Change& change, Reach reach) {
  const BodyIndex index = lift(slot, reach);
  const bool was_enabled = bodies_.is_enabled(index);
  change(index);
  const bool is_enabled = bodies_.is_enabled(index);
  place(index, reach);
  if (reach != Reach::TouchingAndJointed) {
    joints_.changed = joints_.changed || joints_.holds(slot);
    return;
  }
  if (was_enabled || is_enabled) joints_.disturb_all_of(slot);
  if (was_enabled && !is_enabled) joints_.unload_all_of(slot);
}

void BodyEditor::derive_traits(BodyIndex index) {
  Traits& traits = bodies_.traits.edit(index);
  Pose& pose = bodies_.poses.edit(index);
  Velocity& velocity = bodies_.velocities.edit(index);
  Load& load = bodies_.loads.edit(index);
  const Inertia& inertia = bodies_.inertias[index];
  const Shape& shape = shapes_[pose.shape].shape;
  const Part& part = shape.parts[0];
  const bool dynamic = !traits.has(Traits::Fixed);
  const Vec3& moments = inertia.inverse_moments;

  if (traits.has(Traits::Fixed | Traits::Disabled)) load.force = load.torque = {};
  traits.kind = part.kind;
  const ChildTable* const children = shapes_[pose.shape].children.get();
  bodies_.set_sensing(index, Traits::ChildSensors, children != nullptr && children->has_sensors);
  traits.set(Traits::ChildFilters, children != nullptr && (children->has_filters || children->has_sensors));
  traits.set(Traits::Compound, shapes_[pose.shape].part_tree != nullptr || children != nullptr);
  traits.set(Traits::Placed, traits.has(Traits::Compound) || part.kind == PartKind::Plane || part.position != Vec3{} ||
                                 part.orientation != Quat{});
  traits.set(Traits::OffCentre, pose.centre != Vec3{});
  traits.set(Traits::Anisotropic, dynamic && (moments.x != moments.y || moments.x != moments.z));
  traits.set(Traits::Loaded, load.force != Vec3{} || load.torque != Vec3{} || inertia.gravity_scale != 1);
  traits.set(Traits::Damped, load.linear_damping != 0 || load.angular_damping != 0);
  traits.set(Traits::Bouncy, bodies_.surfaces[index].restitution > 0);
  traits.set(Traits::Rolling, bodies_.surfaces[index].rolling_friction > 0);
  const SurfaceOverride surface_override = bodies_.overrides.of(pose.slot);
  traits.set(Traits::Mesh, shapes_.records()[pose.shape].is_mesh());
  traits.set(Traits::Elastic, is_elastic(surface_override.material));
  traits.set(Traits::Overridden, surface_override.material.id != 0 || surface_override.velocity != Vec3{} ||
                                     shapes_.records()[pose.shape].has_mesh_materials);
  if (traits.has(Traits::Hooked) || (children != nullptr && children->has_materials))
    traits.set(Traits::Overridden, true);
  traits.set(
      Traits::Ball,
      dynamic && part.kind == PartKind::Sphere && traits.locks == 0 && surface_override.velocity == Vec3{} &&
          !traits.has(Traits::Placed | Traits::OffCentre | Traits::Anisotropic | Traits::Bullet | Traits::Hooked));

  const ShapeProperties& properties = shape.properties;
  pose.bounding_radius = traits.has(Traits::Ball) ? part.radius
                                                  : properties.bounding_radius +
                                                        length(properties.centroid - pose.centre) + length(pose.centre);
  traits.set(Traits::Wide, bodies_.space.is_wide(pose.bounding_radius));
  if (traits.has(Traits::Wide)) traits.set(Traits::Ball, false);
  bodies_.ever_seen.flags |= traits.flags;
  if (traits.has(Traits::Particle)) velocity.angular = {};
  if (dynamic && !bodies_.has_no_shape(index)) {
    const float inner_radius = shapes_.records()[pose.shape].inner_radius;
    bodies_.least_inner_radius = std::min(bodies_.least_inner_radius, inner_radius);
    if (!traits.has(Traits::Ball))
      bodies_.least_stoutness = std::min(bodies_.least_stoutness, inner_radius / pose.bounding_radius);
  }
  for (std::size_t axis = 0; dynamic && axis < 3; ++axis) {
    if (traits.linear_locked(axis)) component(velocity.linear, axis) = 0;
    if (traits.angular_locked(axis)) component(velocity.angular, axis) = 0;
  }
}

void BodyEditor::write_shape(BodyIndex index, ShapeId shape) {
  shapes_.add_user(shape.index);
  bodies_.poses.edit(index).shape = shape.index;
  bodies_.surfaces.edit(index).reshaped_at = step_number_;
  bodies_.contacts.edit(index) = {};
  bodies_.reshaped = true;
}

void BodyEditor::write_mass(BodyIndex index, const Mass& mass) {
  // Moments that differ only by rounding are made equal, which spares the body the gyroscopic work.
  Vec3 moments = bodies_.traits[index].has(Traits::Particle) ? Vec3{} : mass.inertia.moments;
  const auto [least, most] = std::minmax({moments.x, moments.y, moments.z});
  if (most - least <= 1e-6F * most) moments = {most, most, most};
  bodies_.slots.edit(bodies_.poses[index].slot).mass = mass.mass;
  bodies_.poses.edit(index).centre = mass.centre;
  bodies_.velocities.edit(index).inverse_mass = inverse_or_zero(mass.mass);
  bodies_.inertias.edit(index).axes = mass.inertia.axes;
  bodies_.inertias.edit(index).inverse_moments = inverse_or_zero(moments);
}

void BodyEditor::write_motion(BodyIndex index, Motion motion) {
  if (motion != Motion::Kinematic) {
    targets_.forget(bodies_, bodies_.poses[index].slot);
    trajectories_.forget(bodies_.poses[index].slot);
    bodies_.traits.edit(index).set(Traits::Shaking, false);
  }
  bodies_.traits.edit(index).set(Traits::Static, motion == Motion::Static);
  bodies_.traits.edit(index).set(Traits::Kinematic, motion == Motion::Kinematic);
  if (motion == Motion::Static) bodies_.velocities.edit(index).linear = bodies_.velocities.edit(index).angular = {};
}

void BodyEditor::write_state(BodyIndex index, const BodyState& state) {
  bodies_.poses.edit(index).origin = state.position;
  bodies_.poses.edit(index).orientation = check::rotation("orientation", state.orientation);
  bodies_.velocities.edit(index).linear = state.velocity;
  bodies_.velocities.edit(index).angular = state.angular_velocity;
}

BodyId BodyEditor::add(const BodyDefinition& definition, const Mass& mass) {
  const BodyIndex index = bodies_.add(shapes_.id_of(definition.shape.index) == ShapeId{});
  bodies_.traits.edit(index).set(Traits::Particle, definition.particle);
  const Slot slot = bodies_.poses[index].slot;
  write_shape(index, definition.shape);
  write_mass(index, mass);
  write_state(index, {definition.position, definition.orientation, definition.velocity, definition.angular_velocity});
  write_motion(index, definition.motion);
  write_properties(bodies_, index, definition);
  place(index);
  return bodies_.id_of(slot);
}

void BodyEditor::resume(Slot slot, const Vec3& inverse_moments, const Vec3& force, const Vec3& torque) {
  const BodyIndex index = bodies_.slots[slot].index;
  bodies_.inertias.edit(index).inverse_moments = inverse_moments;
  bodies_.loads.edit(index).force = force;
  bodies_.loads.edit(index).torque = torque;
  derive_traits(index);
}

void BodyEditor::remove(Slot slot) {
  // Scenery that streams out has long left the cache.
  bodies_.for_each_array([&](const auto& array) { prefetch(&array[bodies_.slots[slot].index]); });
  joints_.remove_all_of(slot);
  bodies_.changes.note(slot);
  forces_.forget(slot);
  targets_.forget(bodies_, slot);
  trajectories_.forget(slot);
  const BodyIndex index = lift(slot);
  shapes_.remove_user(bodies_.poses[index].shape);
  bodies_.remove(index);
  joints_.changed = true;  // The body that takes its index may be a static one that holds a joint.
}

void BodyEditor::set_state(Slot slot, const BodyState& state) {
  targets_.forget(bodies_, slot);
  trajectories_.forget(slot);
  // An equal state may still differ in the sign of a zero.
  if (const BodyIndex index = bodies_.slots[slot].index; state == state_of(bodies_, index))
    return write_state(index, state);
  edit(slot, [&](BodyIndex index) { write_state(index, state); });
}

// The step wakes the sleepers that a moving body touches, but not those that are jointed to it.
void BodyEditor::set_target(Slot slot, const TargetPose& pose) {
  const BodyIndex index = bodies_.slots[slot].index;
  if (!bodies_.is_enabled(index)) return set_state(slot, {pose.position, pose.orientation});
  trajectories_.forget(slot);
  targets_.set(bodies_, slot, pose);
  if (pose != TargetPose{bodies_.poses[index].origin, bodies_.poses[index].orientation}) joints_.disturb_all_of(slot);
}

void BodyEditor::set_shape(Slot slot, ShapeId shape, const Mass& mass) {
  edit(slot, [&](BodyIndex index) {
    shapes_.remove_user(bodies_.poses[index].shape);
    write_shape(index, shape);
    write_mass(index, mass);
  });
}

void BodyEditor::set_motion(Slot slot, Motion motion, ShapeId shape, const Mass& mass) {
  const BodyIndex present = bodies_.slots[slot].index;
  if (shape.index == bodies_.poses[present].shape) {
    if (motion == motion_of(bodies_, present)) return;
    if (is_fixed(slot) && motion != Motion::Dynamic)
      return edit(
          slot, [&](BodyIndex index) { write_motion(index, motion); }, Reach::None);
  }
  edit(slot, [&](BodyIndex index) {
    write_motion(index, motion);
    if (shape.index == bodies_.poses[index].shape) return;
    shapes_.remove_user(bodies_.poses[index].shape);
    write_shape(index, shape);
    write_mass(index, mass);
  });
}

void BodyEditor::follow_edit(Slot slot, const Bounds& changed) {
  const BodyIndex index = bodies_.slots[slot].index;
  derive_traits(index);
  ++bodies_.edits;
  if (bodies_.surfaces[index].reshaped_at != step_number_) bodies_.surfaces.edit(index).reshaped_at = ~step_number_;
  if (!bodies_.is_enabled(index)) return;
  bodies_.changes.note(slot);
  if (bodies_.traits[index].has(Traits::Static)) {
    resting_.remove_static(index);
    resting_.add_static(index);
  }
  resting_.wake_near(slot, changed);
}

void BodyEditor::refit(Slot slot) {
  const auto change_nothing = [](BodyIndex) {};
  edit(slot, change_nothing, Reach::None);
}

void BodyEditor::set_mass(Slot slot, const Mass& mass) {
  if (is_fixed(slot))
    return edit(
        slot, [&](BodyIndex index) { write_mass(index, mass); }, Reach::None);
  edit(slot, [&](BodyIndex index) {
    if (bodies_.traits[index].has(Traits::Particle)) return write_mass(index, mass);
    const PrincipalInertia before = mass_of(bodies_, index).inertia;
    const Quat principal = bodies_.poses[index].orientation * before.axes;
    const Vec3 momentum =
        rotate(principal, scale(before.moments, unrotate(principal, bodies_.velocities[index].angular)));
    write_mass(index, mass);
    bodies_.velocities.edit(index).angular = bounded(world_inertia(bodies_, index).spin_from(momentum));
  });
}

void BodyEditor::set_properties(Slot slot, const BodyDefinition& definition) {
  const auto write = [&](BodyIndex index) { write_properties(bodies_, index, definition); };
  // The properties that no other body can feel are named here, so a new one wakes until it is known not to.
  BodyDefinition unfelt = definition_of(bodies_, bodies_.slots[slot].index);
  unfelt.user_data = definition.user_data;
  if (have_same_properties(unfelt, definition)) return write(bodies_.slots[slot].index);
  if (!is_fixed(slot) || unfelt.enabled != definition.enabled) return edit(slot, write);

  unfelt.damping = definition.damping;
  unfelt.gravity_scale = definition.gravity_scale;
  unfelt.locks = definition.locks;
  unfelt.bullet = definition.bullet;
  const bool has_new_filter = std::exchange(unfelt.filter, definition.filter) != definition.filter;
  if (!have_same_properties(unfelt, definition)) return edit(slot, write, Reach::Touching);
  if (has_new_filter) wake_for_filter(slot, definition.filter);
  edit(slot, write, Reach::None);
}

void BodyEditor::switch_pair(Slot a, Slot b, bool on) {
  const auto pair_touches = [&] { return touches(bodies_.slots[a].index, bodies_.slots[b].index); };
  const bool touched = pair_touches();
  bodies_.filters.switch_pair(a, b, on);
  const bool is_felt = touched || pair_touches();
  ++bodies_.edits;
  for (const Slot slot : {a, b}) {
    if (is_felt) resting_.wake(slot);
    if (bodies_.traits[bodies_.slots[slot].index].has(Traits::Senses)) bodies_.sensors.note(slot);
  }
}

void BodyEditor::mark_as_wall(Slot slot) {
  edit(slot, [&](BodyIndex index) { bodies_.traits.edit(index).set(Traits::Wall, true); });
}

void BodyEditor::set_filter(Slot slot, const CollisionFilter& filter) {
  edit(slot, [&](BodyIndex) { bodies_.filters.set(slot, filter); });
}

void BodyEditor::add_load(Slot slot, const Vec3& force, const Vec3& torque) {
  if (bodies_.traits[bodies_.slots[slot].index].has(Traits::Fixed | Traits::Disabled) ||
      (force == Vec3{} && torque == Vec3{}))
    return;
  const BodyIndex index = resting_.wake(slot);
  bodies_.loads.edit(index).force += force;
  bodies_.loads.edit(index).torque += torque;
  bodies_.traits.edit(index).set(Traits::Loaded, true);
}

void BodyEditor::add_impulse(Slot slot, const Vec3& linear, const Vec3& angular) {
  if (bodies_.traits[bodies_.slots[slot].index].has(Traits::Fixed | Traits::Disabled) ||
      (linear == Vec3{} && angular == Vec3{}))
    return;
  const BodyIndex index = resting_.wake(slot);
  Velocity& velocity = bodies_.velocities.edit(index);
  velocity.linear =
      bounded(velocity.linear + scale(linear, bodies_.traits[index].linear_freedom()) * velocity.inverse_mass);
  if (angular != Vec3{})
    velocity.angular = bounded(velocity.angular + world_inertia(bodies_, index).spin_from(angular));
}

}  // namespace scree

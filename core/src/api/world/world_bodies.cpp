// World: adding and removing bodies, and their properties.
#include <algorithm>

#include "api/world/world_data.hpp"
#include "base/math/algebra.hpp"
#include "model/bodies/periodic_checks.hpp"
#include "model/schema/checks.hpp"
#include "parallel/float_mode.hpp"
#include "step/forced_sleep.hpp"

namespace scree {

namespace {

/// A definition that has been checked, with the shape that the body will really have.
struct Admitted {
  BodyDefinition definition;
  Mass mass;
};

Admitted admit(WorldState& state, BodyDefinition definition) {
  ShapeTable& shapes = state.shapes;
  definition.shape = definition.particle && definition.shape == ShapeId{}
                         ? shapes.point()
                         : check::shape_for(shapes, definition.shape, definition.motion);
  const Mass mass = check::definition(shapes, definition);
  check::fits(state.bodies.space, shapes[definition.shape.index], definition.motion, definition.locks,
              definition.orientation);
  return {definition, mass};
}

template <class T>
void set_property(World& world, BodyId body, T BodyDefinition::*property, const T& value) {
  BodyDefinition definition = world.properties(body);
  definition.*property = value;
  world.set_properties(body, definition);
}

}  // namespace

BodyId World::add_body(const BodyDefinition& definition) {
  const FloatGuard guard;
  const Admitted body = admit(*data_, definition);
  BodyEditor editor = data_->editor();
  editor.reserve(1, definition.motion == Motion::Static ? 1 : 0);
  editor.reserve_for(definition, 1);
  return editor.add(body.definition, body.mass);
}

std::vector<BodyId> World::add_bodies(std::span<const BodyDefinition> definitions) {
  const FloatGuard guard;
  BodyEditor editor = data_->editor();
  std::size_t statics = 0;
  check_each("definitions", definitions.size(), [&](std::size_t i) {
    admit(*data_, definitions[i]);
    editor.reserve_for(definitions[i], definitions.size());
    statics += definitions[i].motion == Motion::Static ? 1 : 0;
  });
  std::vector<BodyId> added(definitions.size());
  editor.reserve(definitions.size(), statics);
  // Working each mass out again costs less than keeping a million of them.
  std::ranges::transform(definitions, added.begin(), [&](const BodyDefinition& definition) {
    const Admitted body = admit(*data_, definition);
    return editor.add(body.definition, body.mass);
  });
  return added;
}

void World::remove_body(BodyId body) {
  const FloatGuard guard;
  check::body(data_->bodies, body);
  data_->editor().remove(body.index);
}

void World::remove_bodies(std::span<const BodyId> bodies) {
  const FloatGuard guard;
  check_each("bodies", bodies.size(), [&](std::size_t i) { check::body(data_->bodies, bodies[i]); });
  std::vector<BodyId> sorted(bodies.begin(), bodies.end());
  std::sort(sorted.begin(), sorted.end());
  if (const auto twice = std::adjacent_find(sorted.begin(), sorted.end()); twice != sorted.end()) {
    const auto first = std::ranges::find(bodies, *twice);
    const auto again = std::find(first + 1, bodies.end(), *twice);
    check::fail("bodies[" + std::to_string(again - bodies.begin()) + "]",
                "is the same body as bodies[" + std::to_string(first - bodies.begin()) + "]");
  }
  for (const BodyId body : bodies) data_->editor().remove(body.index);
}

bool World::contains(BodyId body) const { return data_->bodies.contains(body); }

std::size_t World::body_count() const { return data_->bodies.size(); }

std::vector<BodyId> World::bodies() const {
  std::vector<BodyId> all;
  all.reserve(body_count());
  for (Slot slot = 0; slot < data_->bodies.slots.size(); ++slot) {
    if (data_->bodies.slots[slot].index != none) all.push_back(data_->bodies.id_of(slot));
  }
  return all;
}

ShapeId World::shape(BodyId body) const {
  return data_->shapes.id_of(data_->bodies.poses[data_->index_of(body)].shape);
}

Motion World::motion(BodyId body) const { return motion_of(data_->bodies, data_->index_of(body)); }

MassProperties World::mass_properties(BodyId body) const {
  const FloatGuard guard;
  const Mass mass = mass_of(data_->bodies, data_->index_of(body));
  return {mass.mass, mass.centre, rotate_diagonal(basis_of(mass.inertia.axes), mass.inertia.moments)};
}

BodyDefinition World::properties(BodyId body) const {
  BodyDefinition definition = definition_of(data_->bodies, data_->index_of(body));
  definition.shape = shape(body);
  return definition;
}

Material World::material(BodyId body) const { return data_->bodies.material(data_->index_of(body)); }
Damping World::damping(BodyId body) const { return properties(body).damping; }
float World::gravity_scale(BodyId body) const { return data_->bodies.inertias[data_->index_of(body)].gravity_scale; }
AxisLocks World::locks(BodyId body) const { return properties(body).locks; }
Vec3 World::surface_velocity(BodyId body) const { return properties(body).surface_velocity; }
CollisionFilter World::filter(BodyId body) const { return data_->bodies.filters.of(data_->slot_of(body)); }
std::uint64_t World::user_data(BodyId body) const { return data_->bodies.slots[data_->slot_of(body)].user_data; }
bool World::is_sensor(BodyId body) const { return data_->bodies.traits[data_->index_of(body)].has(Traits::Sensor); }
bool World::is_bullet(BodyId body) const { return data_->bodies.traits[data_->index_of(body)].has(Traits::Bullet); }
bool World::is_hooked(BodyId body) const { return data_->bodies.traits[data_->index_of(body)].has(Traits::Hooked); }

bool World::collides_as_hull(BodyId body) const {
  const std::uint32_t shape = data_->bodies.poses[data_->index_of(body)].shape;
  return data_->shapes.is_hull_of_mesh(shape) && !data_->shapes.records()[shape].has_mesh;
}

bool World::is_particle(BodyId body) const { return data_->bodies.traits[data_->index_of(body)].has(Traits::Particle); }
bool World::is_enabled(BodyId body) const { return data_->bodies.is_enabled(data_->index_of(body)); }
bool World::can_sleep(BodyId body) const { return !data_->bodies.traits[data_->index_of(body)].has(Traits::Sleepless); }

void World::set_shape(BodyId body, ShapeId shape) {
  const FloatGuard guard;
  if (data_->bodies.has_no_shape(data_->index_of(body)))
    check::fail("body", "a particle with no shape cannot be given one; replace it", ErrorCode::Unsuitable);
  const float volume = data_->shape_of(body).shape.properties.volume;
  const float density = volume > 0 ? data_->bodies.slots[body.index].mass / volume : default_density;
  shape = check::shape_for(data_->shapes, shape, motion(body));
  const Mass mass = check::mass_from_density(data_->shapes[shape.index], density);
  check::can_move(data_->shapes[shape.index], mass, motion(body), is_particle(body));
  check::fits(data_->bodies.space, data_->shapes[shape.index], motion(body), locks(body), orientation(body));
  data_->editor_for(body).set_shape(body.index, shape, mass);
}

void World::set_motion(BodyId body, Motion motion) {
  const FloatGuard guard;
  const bool is_shapeless = data_->bodies.has_no_shape(data_->index_of(body));
  const ShapeId form = is_shapeless ? data_->shapes.point() : check::shape_for(data_->shapes, shape(body), motion);
  Mass mass = mass_of(data_->bodies, data_->index_of(body));
  if (data_->shapes.is_hull_of_mesh(form.index) && !(mass.inertia.moments.x > 0)) {
    // A fixed mesh has no volume, so its body has at most a mass so far.
    const Solid& solid = data_->shapes[form.index];
    mass = check::mass_from_density(solid, mass.mass > 0 ? mass.mass / solid.shape.properties.volume : default_density);
  }
  check::can_move(data_->shapes[form.index], mass, check::motion(motion), is_particle(body));
  check::fits(data_->bodies.space, data_->shapes[form.index], motion, locks(body), orientation(body));
  BodyEditor editor = data_->editor();
  editor.reserve(0, motion == Motion::Static ? 1 : 0);
  editor.set_motion(body.index, motion, form, mass);
}

void World::set_mass_properties(BodyId body, const MassProperties& properties) {
  const FloatGuard guard;
  const Mass mass = check::mass(properties, is_particle(body));
  check::can_move(data_->shape_of(body), mass, motion(body), is_particle(body));
  const auto [old_mass, old_centre, old_inertia] = mass_properties(body);
  if (properties.mass == old_mass && properties.centre_of_mass == old_centre && properties.inertia == old_inertia)
    return;
  data_->editor_for(body).set_mass(body.index, mass);
}

void World::set_properties(BodyId body, const BodyDefinition& properties) {
  const FloatGuard guard;
  BodyEditor editor = data_->editor_for(body);
  schema::declare_properties(schema::CheckField{}, properties);
  if (properties.sensor && data_->bodies.has_no_shape(data_->index_of(body)))
    check::fail("sensor", "needs a shape", ErrorCode::Unsuitable);
  if (data_->bodies.space.is_on() && motion(body) == Motion::Dynamic)
    check::fits(data_->bodies.space, data_->shape_of(body), Motion::Dynamic, properties.locks, {});
  editor.reserve_for(properties, 0);
  editor.set_properties(body.index, properties);
}

void World::set_material(BodyId body, const Material& material) {
  set_property(*this, body, &BodyDefinition::material, material);
}
void World::set_damping(BodyId body, const Damping& damping) {
  set_property(*this, body, &BodyDefinition::damping, damping);
}
void World::set_gravity_scale(BodyId body, float scale) {
  set_property(*this, body, &BodyDefinition::gravity_scale, scale);
}
void World::set_locks(BodyId body, const AxisLocks& locks) { set_property(*this, body, &BodyDefinition::locks, locks); }
void World::set_filter(BodyId body, const CollisionFilter& filter) {
  set_property(*this, body, &BodyDefinition::filter, filter);
}
void World::set_surface_velocity(BodyId body, const Vec3& velocity) {
  set_property(*this, body, &BodyDefinition::surface_velocity, velocity);
}
void World::set_sensor(BodyId body, bool sensor) { set_property(*this, body, &BodyDefinition::sensor, sensor); }
void World::set_bullet(BodyId body, bool bullet) { set_property(*this, body, &BodyDefinition::bullet, bullet); }
void World::set_hooked(BodyId body, bool hooked) { set_property(*this, body, &BodyDefinition::hooked, hooked); }

void World::set_enabled(BodyId body, bool enabled) {
  if (enabled != is_enabled(body)) set_property(*this, body, &BodyDefinition::enabled, enabled);
}
void World::set_can_sleep(BodyId body, bool can_sleep) {
  if (can_sleep != this->can_sleep(body)) set_property(*this, body, &BodyDefinition::can_sleep, can_sleep);
}

void World::set_user_data(BodyId body, std::uint64_t user_data) {
  data_->bodies.slots.edit(data_->slot_of(body)).user_data = user_data;
}

bool World::is_awake(BodyId body) const {
  return data_->bodies.is_active(data_->index_of(body)) && motion(body) != Motion::Static;
}

void World::wake(BodyId body) { data_->resting.wake(data_->slot_of(body)); }

void World::put_to_sleep(BodyId body) {
  check::body(data_->bodies, body);
  put_to_sleep(std::span(&body, 1));
}

void World::put_to_sleep(std::span<const BodyId> bodies) {
  const FloatGuard guard;
  check_each("bodies", bodies.size(), [&](std::size_t i) { check::body(data_->bodies, bodies[i]); });
  put_islands_to_sleep(*data_, data_->query_trees, bodies, data_->team);
}

}  // namespace scree

// World: what collides with what, and how.
#include "parallel/float_mode.hpp"
#include "world/world_data.hpp"

namespace scree {

CollisionFilter World::filter(BodyId body) const {
  check::body(data_->bodies, body);
  return data_->bodies.filters.of(body.index);
}

Vec3 World::surface_velocity(BodyId body) const {
  check::body(data_->bodies, body);
  return data_->bodies.finishes.of(body.index).velocity;
}

bool World::is_sensor(BodyId body) const { return data_->bodies.traits[data_->row_of(body)].has(Traits::Sensor); }
bool World::is_bullet(BodyId body) const { return data_->bodies.traits[data_->row_of(body)].has(Traits::Bullet); }

void World::set_filter(BodyId body, const CollisionFilter& filter) {
  const FloatGuard guard;
  BodyEditor editor = data_->editor_for(body);
  editor.reserve_for({.filter = filter}, 0);
  editor.set_filter(body.index, filter);
}

void World::set_surface_velocity(BodyId body, const Vec3& velocity) {
  const FloatGuard guard;
  BodyEditor editor = data_->editor_for(body);
  editor.reserve_for({.surface_velocity = check::finite("surface_velocity", velocity)}, 0);
  editor.set_surface_velocity(body.index, velocity);
}

void World::set_sensor(BodyId body, bool sensor) {
  const FloatGuard guard;
  BodyEditor editor = data_->editor_for(body);
  if (sensor && data_->bodies.is_speck(data_->row_of(body))) check::fail("sensor", "needs a shape");
  editor.reserve_for({.sensor = sensor}, 0);
  editor.set_sensor(body.index, sensor);
}

void World::set_bullet(BodyId body, bool bullet) {
  const FloatGuard guard;
  data_->editor_for(body).set_bullet(body.index, bullet);
}

void World::set_pair_enabled(BodyId a, BodyId b, bool enabled) {
  if (is_pair_enabled(a, b) == enabled) return;
  Bodies& bodies = data_->bodies;
  bodies.filters.reserve_pairs(1, bodies.slots.size());
  bodies.filters.switch_pair(a.index, b.index, enabled);
  for (const BodyId body : {a, b}) data_->resting.wake(body.index);
}

bool World::is_pair_enabled(BodyId a, BodyId b) const {
  if (data_->row_of(a) == data_->row_of(b)) check::fail("b", "is the same body as a");
  return data_->bodies.filters.is_switched_on(a.index, b.index);
}

void World::set_pair_material(std::uint32_t a, std::uint32_t b, const std::optional<Material>& material) {
  const FloatGuard guard;
  if (a == 0 && b == 0) check::fail("b", "must not be 0 when a is: give one of the two materials an id");
  if (material) check::material(*material);
  data_->bodies.finishes.set_pair(a, b, material);
  data_->resting.wake_all();
}

}  // namespace scree

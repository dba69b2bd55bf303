// World: what collides with what, and how.
#include "api/world/world_data.hpp"
#include "model/schema/checks.hpp"
#include "parallel/float_mode.hpp"

namespace scree {

void World::define_material(const Material& material) {
  const FloatGuard guard;
  data_->bodies.overrides.define(schema::checked(material));
}

std::optional<Material> World::find_material(std::uint32_t id) const { return data_->bodies.overrides.find(id); }

std::vector<Material> World::materials() const { return data_->bodies.overrides.materials(); }

std::optional<Material> World::pair_material(std::uint32_t a, std::uint32_t b) const {
  return data_->bodies.overrides.find_pair(a, b);
}

void World::set_pair_enabled(BodyId a, BodyId b, bool enabled) {
  const FloatGuard guard;
  if (is_pair_enabled(a, b) == enabled) return;
  Bodies& bodies = data_->bodies;
  bodies.filters.reserve_pairs(1, bodies.slots.size());
  data_->editor().switch_pair(a.index, b.index, enabled);
}

bool World::is_pair_enabled(BodyId a, BodyId b) const {
  if (data_->index_of(a) == data_->index_of(b)) check::fail("b", "is the same body as a");
  return data_->bodies.filters.is_switched_on(a.index, b.index);
}

void World::set_pair_material(std::uint32_t a, std::uint32_t b, const std::optional<Material>& material) {
  const FloatGuard guard;
  if (a == 0 && b == 0) check::fail("b", "must not be 0 when a is: give one of the two materials an id");
  if (material) schema::checked(*material);
  if (material == pair_material(a, b)) return;
  data_->materials_at_rest.update(*data_, data_->team);
  data_->bodies.overrides.set_pair(a, b, material);
  data_->materials_at_rest.wake(a, b, *data_);
}

}  // namespace scree

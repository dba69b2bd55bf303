#include "model/bodies/surface_overrides.hpp"

#include <algorithm>

#include "model/bodies/mixing.hpp"

namespace scree {
namespace {

std::uint64_t unordered_key(std::uint32_t a, std::uint32_t b) {
  return std::uint64_t{std::min(a, b)} << 32U | std::max(a, b);
}

/// Gives `mixed` the elasticity that two surfaces of one material would need, to press and shear as `a` and `b` do.
void mix_elasticity(const Material& a, const Material& b, Material& mixed) {
  if (a.youngs_modulus == b.youngs_modulus && a.poisson_ratio == b.poisson_ratio) {
    mixed.youngs_modulus = a.youngs_modulus;
    mixed.poisson_ratio = a.poisson_ratio;
  } else if (const auto [normal, shear] = Compliance<double>::of(a) + Compliance<double>::of(b); normal > 0) {
    const double ratio = (shear - 4 * normal) / (shear - 2 * normal);
    mixed.youngs_modulus = static_cast<float>(2 * (1 - ratio * ratio) / normal);
    mixed.poisson_ratio = static_cast<float>(ratio);
  }
}

}  // namespace

void SurfaceOverrides::define(const Material& material) { materials_.set(material.id, material); }

std::optional<Material> SurfaceOverrides::find(std::uint32_t id) const {
  const Material* const found = materials_.find(id);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

std::vector<Material> SurfaceOverrides::materials() const {
  std::vector<Material> materials;
  for (const KeyedMaterials::Item& item : materials_.sorted()) materials.push_back(item.material);
  return materials;
}

void SurfaceOverrides::set_pair(std::uint32_t a, std::uint32_t b, const std::optional<Material>& material) {
  material ? pairs_.set(unordered_key(a, b), *material) : pairs_.erase(unordered_key(a, b));
}

std::optional<Material> SurfaceOverrides::find_pair(std::uint32_t a, std::uint32_t b) const {
  const Material* const found = pairs_.find(unordered_key(a, b));
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

Material SurfaceOverrides::mix(const Material& a, const Material& b) const {
  Material mixed;
  if (const Material* const found = pairs_.find(unordered_key(a.id, b.id))) {
    mixed = *found;
  } else {
    const auto [friction, restitution, rolling_friction] = usual_mix<float>(
        {a.friction, a.restitution, a.rolling_friction}, {b.friction, b.restitution, b.rolling_friction});
    mixed = {friction, restitution, rolling_friction};
    if (a.surface_energy > 0) mixed.surface_energy = std::sqrt(a.surface_energy * b.surface_energy);
  }
  if (mixed.youngs_modulus == 0) mix_elasticity(a, b, mixed);
  return mixed;
}

}  // namespace scree

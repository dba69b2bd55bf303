#pragma once

#include <cstdint>

namespace scree {

struct Material {
  float friction = 0.6F;       ///< a pair takes the geometric mean
  float restitution = 0;       ///< 0 to 1; a pair takes the larger
  float rolling_friction = 0;  ///< torque ≤ this × radius × normal force; a pair takes the larger
  std::uint32_t id = 0;        ///< a number of the user's choosing, for `World::set_pair_material` and for reports
  /// Pa, or 0 for a rigid material. A pair in which either has a modulus follows Hertz and Mindlin: see
  /// docs/elastic-contacts.md.
  float youngs_modulus = 0;
  float poisson_ratio = 0.3F;  ///< 0 to 0.5
  /// γ, in J/m². A pair takes the geometric mean, and holds a pull of up to 3πγR, where 1/R = 1/R₁ + 1/R₂.
  float surface_energy = 0;

  friend constexpr bool operator==(const Material&, const Material&) = default;
};

}  // namespace scree

#pragma once

#include <cstdint>

namespace scree {

struct Material {
  float friction = 0.6F;       ///< a pair takes the geometric mean
  float restitution = 0;       ///< 0 to 1; a pair takes the larger
  float rolling_friction = 0;  ///< torque ≤ this × radius × normal force; a pair takes the larger
  std::uint32_t id = 0;        ///< a number of the user's choosing, for `World::set_pair_material` and for reports

  friend constexpr bool operator==(const Material&, const Material&) = default;
};

}  // namespace scree

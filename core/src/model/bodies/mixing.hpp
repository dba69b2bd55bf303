#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "scree/material.hpp"

namespace scree {

/// A contact's friction, restitution and rolling friction, from those of its two surfaces.
template <class T>
std::array<T, 3> usual_mix(const std::array<T, 3>& a, const std::array<T, 3>& b) {
  using std::max;
  using std::sqrt;
  return {sqrt(a[0] * b[0]), max(a[1], b[1]), max(a[2], b[2])};
}

/// Whether its contacts need more than the rigid law.
inline bool is_elastic(const Material& material) { return material.youngs_modulus > 0 || material.surface_energy > 0; }

/// One surface's terms in 1/E* and 1/G*, the compliances of Hertz's and Mindlin's laws. A pair's are their sums.
template <class T>
struct Compliance {
  T normal;
  T shear;

  /// The inverse modulus of a rigid surface is zero.
  static Compliance of(const T& inverse_modulus, const T& poisson_ratio) {
    const T common = (1.0F + poisson_ratio) * inverse_modulus;
    return {(1.0F - poisson_ratio) * common, (2.0F - poisson_ratio) * common * 2.0F};
  }
  static Compliance of(const Material& material) {
    return of(material.youngs_modulus > 0 ? T{1} / material.youngs_modulus : T{0}, material.poisson_ratio);
  }
  friend Compliance operator+(const Compliance& a, const Compliance& b) {
    return {a.normal + b.normal, a.shear + b.shear};
  }
};

}  // namespace scree

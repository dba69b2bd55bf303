#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace scree {

/// A contact's friction, restitution and rolling friction, from those of its two surfaces.
template <class T>
std::array<T, 3> usual_mix(const std::array<T, 3>& a, const std::array<T, 3>& b) {
  using std::max;
  using std::sqrt;
  return {sqrt(a[0] * b[0]), max(a[1], b[1]), max(a[2], b[2])};
}

}  // namespace scree

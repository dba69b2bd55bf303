#pragma once

#include <algorithm>
#include <cmath>

#include "base/math/algebra.hpp"

namespace scree {

/// The share of `displacement` after which two balls first touch, or come nearest if they miss. It is NaN if the
/// displacement is zero. The contact normal is taken at that time, since the present one would deflect a near miss.
template <class T>
T when_balls_meet(const Vector3<T>& offset, const Vector3<T>& displacement, const T& radii) {
  using std::max;
  using std::sqrt;
  const T approach = -dot(offset, displacement);
  const T squared_displacement = length_squared(displacement);
  const T discriminant = approach * approach - squared_displacement * (length_squared(offset) - radii * radii);
  return (approach - sqrt(max(discriminant, T(0)))) / squared_displacement;
}

}  // namespace scree

// Matches new contacts with the last step's, so that the solver can be warm-started from their forces.
#pragma once

#include <algorithm>
#include <array>

#include "base/math/algebra.hpp"

namespace scree {

/// The share of its forces that a manifold keeps when its normal turns. `T` is float or lanes.
template <class T>
inline T normal_agreement(const Vector3<T>& earlier, const Vector3<T>& now) {
  using std::max;
  return max(dot(earlier, now), T(0.0F));
}

inline float select(bool condition, float yes, float no) { return condition ? yes : no; }

/// Adds the force of a point of the last step to the nearest new point, or the first of several that are equally near.
/// Unlike matching by feature ids, this never drops a load.
template <class T>
inline void add_to_nearest_point(const Vector3<T>& position, T force, const std::array<Vector3<T>, 4>& points,
                                 std::array<T, 4>& forces) {
  using std::min;
  std::array<T, 4> distances;
  for (std::size_t i = 0; i < points.size(); ++i) distances[i] = length_squared(points[i] - position);
  const T least = min(min(distances[0], distances[1]), min(distances[2], distances[3]));
  for (std::size_t i = 0; i < points.size(); ++i) {
    const T given = select(distances[i] <= least, force, 0.0F);
    forces[i] += given;
    force -= given;
  }
}

}  // namespace scree

#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

namespace scree {

/// The lengths and speeds that the engine compares against. Each follows from the size of a pair of bodies and from
/// gravity, so the same problem in other units has the same answer. `T` is float or lanes.
struct PairTolerances {
  float length_scale = 1;  ///< m: a pair counts as no larger than this
  float gravity = 0;       ///< m/s²
  std::optional<float> restitution_threshold;

  /// m: the diameter of the smaller body, given each one's `Pose::reach`.
  template <class T>
  [[nodiscard]] T size(const T& reach_a, const T& reach_b) const {
    using std::min;
    return min(min(reach_a, reach_b) * 2.0F, T(length_scale));
  }

  /// m: too small to matter.
  template <class T>
  [[nodiscard]] static T slop(const T& size) {
    return size * 0.001F;
  }

  /// m/s: slower impacts do not bounce. By default it is the speed of a fall through a twentieth of the size.
  template <class T>
  [[nodiscard]] T bounce_speed(const T& size) const {
    using std::sqrt;
    return restitution_threshold ? T(*restitution_threshold) : sqrt(size * (0.1F * gravity));
  }
};

}  // namespace scree

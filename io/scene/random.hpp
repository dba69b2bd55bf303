// Seeded random values with the same bits on every platform, which the standard library's distributions do not give.
// Scene files depend on these sequences, so a change here changes every filled scene.
#pragma once

#include <cmath>
#include <cstdint>

#include "scree/math.hpp"

namespace scree::tools {

/// SplitMix64 (Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014).
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
  }

  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// In [0, count). The bias is at most count / 2^64.
  std::uint64_t below(std::uint64_t count) { return bits() % count; }

  /// Uniform in the box between -`half_extents` and `half_extents`.
  Position in_box(const Position& half_extents) {
    const double x = uniform(-half_extents.x, half_extents.x);
    const double y = uniform(-half_extents.y, half_extents.y);
    const double z = uniform(-half_extents.z, half_extents.z);
    return {x, y, z};
  }

  /// Uniform in the ball of radius 1.
  Position in_ball() {
    for (;;) {
      const Position point = in_box({1, 1, 1});
      if (dot(point, point) <= 1) return point;
    }
  }

  /// Uniform over all rotations: the direction of a point in a four-dimensional shell, which needs no trigonometry.
  Quat orientation() {
    for (;;) {
      const Position axis = in_box({1, 1, 1});
      const double w = uniform(-1, 1);
      const double squared = dot(axis, axis) + w * w;
      if (squared > 1 || squared < 1e-4) continue;
      const double norm = std::sqrt(squared);
      const Vec3 v = vector_cast<float>(axis / norm);
      return {v.x, v.y, v.z, static_cast<float>(w / norm)};
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace scree::tools

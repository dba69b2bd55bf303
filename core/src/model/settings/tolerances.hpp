#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "scree/world.hpp"

namespace scree {

/// The lengths and speeds that the engine compares against. Each follows from the size of a pair of bodies, gravity
/// and the step, so the same problem in other units has the same answer. `T` is float or lanes.
struct Tolerances {
  float length_scale = 1;  ///< m: a pair counts as no larger than this
  float gravity = 0;       ///< m/s²
  std::optional<float> restitution_threshold;
  float dt = 0;                ///< s
  bool is_box_driven = false;  ///< whether a periodic box loads the bodies, by a stress that owes nothing to their size

  /// m: the diameter of the smaller body, given their bounding radii.
  template <class T>
  [[nodiscard]] T size(const T& radius_a, const T& radius_b) const {
    using std::min;
    return min(min(radius_a, radius_b) * 2.0F, T(length_scale));
  }

  /// m: the linear slop, a distance too small to matter.
  template <class T>
  [[nodiscard]] static T slop(const T& size) {
    return size * 0.001F;
  }

  /// m: the slop for collision detection, which must tell the two faces of a card apart. It is at most a hundredth of
  /// the thinner body's thickness, but stays well above the rounding error of the longest side.
  template <class T>
  [[nodiscard]] static T thin_slop(const T& size, const T& inner_radius) {
    using std::max;
    using std::min;
    return slop(min(max(inner_radius * 20.0F, size * (1.0F / 64)), size));
  }

  /// m: cohesive surfaces bond within the slop, and part at this gap.
  template <class T>
  [[nodiscard]] static T bond_range(const T& size) {
    return slop(size) * 4.0F;
  }

  /// m: surfaces this close get a contact before they touch, however short the step.
  template <class T>
  [[nodiscard]] static T standing_margin(const T& size) {
    return size * 0.02F;
  }

  /// m: the speculative contact margin. It adds the distance that a body falls from rest in one step, and is capped at
  /// the larger body's radius. So a falling bead gets its contact with the floor in time, but none with all the beads
  /// that fall beside it.
  template <class T>
  [[nodiscard]] T margin(const T& radius_a, const T& radius_b) const {
    using std::max;
    using std::min;
    const T widest = min(max(radius_a, radius_b), T(length_scale / 2));
    return min(standing_margin(size(radius_a, radius_b)) + gravity * dt * dt / 2, widest);
  }

  /// m: a body of less than this radius is a fine grain: it falls through its own size within a few of the host's
  /// steps.
  [[nodiscard]] float fine_radius(float step) const { return 16 * gravity * step * step; }

  /// m/s: a speed whose displacement in one step is below the rounding error of the body's size.
  template <class T>
  [[nodiscard]] T rounding_speed(const T& size) const {
    return size * (0x1p-25F / dt);
  }

  /// m/s: too slow to matter. Without gravity there is no natural scale of speed, so only rounding error is ignored.
  template <class T>
  [[nodiscard]] T least_speed(const T& size) const {
    return gravity > 0 ? drop_speed(size) * 0.001F : rounding_speed(size);
  }

  /// m/s: a bound on the speed at which a resting contact compresses within a substep.
  template <class T>
  [[nodiscard]] T resting_speed(const T& size) const {
    return least_speed(size) * 50.0F;
  }

  /// m/s: the speed after a fall through a twentieth of the size, which is 1 m/s for bodies of 1 m on Earth.
  template <class T>
  [[nodiscard]] T drop_speed(const T& size) const {
    using std::sqrt;
    return sqrt(size * (0.1F * gravity));
  }

  /// m/s: the fastest that a contact pushes overlap out. This limits the response of a body that is crushed, where no
  /// force would be enough. It does not limit the load that a contact can bear, which grows as the substep shortens.
  /// `step` is the host's dt, in seconds. In a part the limit is higher, so that a small body's contact that is
  /// overloaded can sag far enough to be refined again. But outside a driven box it stays within the largest pair's, so
  /// that no crushed body is shot out.
  template <class T>
  [[nodiscard]] T push_speed(const T& size, float step) const {
    using std::max;
    using std::min;
    const float highest = is_box_driven ? std::numeric_limits<float>::infinity() : length_scale * (0.05F / step);
    return max(drop_speed(size) * 3.0F, min(size * (0.05F / std::min(step, 2 * dt)), T(highest)));
  }

  /// m/s: slower impacts do not bounce. The default is there to let bodies settle, so without gravity all bounce.
  template <class T>
  [[nodiscard]] T bounce_speed(const T& size) const {
    using std::max;
    if (!restitution_threshold && gravity > 0) return drop_speed(size);
    return max(T(restitution_threshold.value_or(0)), least_speed(size));
  }
};

inline Tolerances tolerances_for(const WorldSettings& settings, float dt) {
  return {settings.length_scale, length(settings.gravity), settings.restitution_threshold, dt};
}

}  // namespace scree

// The law of contact response, for the solver (lanes), impacts of fast bodies (float) and characters (double).
// A normal speed is negative while the surfaces approach. Sums start from -0, since adding that compiles to nothing.
#pragma once

#include <algorithm>
#include <cmath>

#include "base/math/algebra.hpp"

namespace scree {

/// Non-penetration: adds as much of `change` as keeps the accumulated impulse at or above `least`, and returns it.
template <class T>
inline T accumulate_normal_impulse(T& accumulated, const T& change, const T& least = T(-0.0F)) {
  using std::max;
  const T applied = max(change, least - accumulated);
  accumulated += applied;
  return applied;
}

/// Slower impacts are inelastic, so that bodies can settle.
template <class T>
inline auto can_bounce(const T& normal_speed, const T& threshold) {
  return normal_speed < -threshold;
}

/// The restitution that is left when a bounce also gives up this share of the energy of the approach.
template <class T>
inline T restitution_after_loss(const T& restitution, const T& lost_share) {
  using std::max;
  using std::sqrt;
  return sqrt(max(restitution * restitution - lost_share, T(0.0F)));
}

/// Poisson restitution applies the impulses that stop the approach 1 + e times. Scaled by s, a set of impulses takes
/// out the kinetic energy s work - s² curvature / 2. So with s = (1 + e) work / curvature, a bounce with e = 1
/// conserves energy exactly, even if the impulses come from an iteration that has not converged.
template <class T>
class ImpactEnergy {
 public:
  /// Counts one point, given its normal speed before and after all the impulses.
  void add(const T& impulse, const T& before, const T& after) {
    negative_work_ += impulse * before;
    curvature_ += impulse * (after - before);
  }
  [[nodiscard]] T work() const { return -negative_work_; }
  [[nodiscard]] T curvature() const { return curvature_; }

 private:
  T negative_work_ = -0.0F;
  T curvature_ = -0.0F;
};

/// The part of `v` in the contact plane.
template <class T>
inline Vector3<T> tangential(const Vector3<T>& v, const Vector3<T>& normal) {
  return v - normal * dot(normal, v);
}

/// The factor that brings a vector of this squared length within `limit`. Only in lanes may both be zero.
template <class T>
inline T limit_scale(const T& limit, const T& squared_length) {
  using std::min;
  using std::sqrt;
  return min(limit / sqrt(squared_length), T(1.0F));
}

/// Coulomb's law: the impulse that would stop the slip, cut to `limit`, the coefficient times the normal impulse.
template <class T>
inline Vector3<T> coulomb_impulse(const Vector3<T>& sticking, const T& limit) {
  return sticking * limit_scale(limit, length_squared(sticking));
}

}  // namespace scree

// The accelerations and world inertias of eight bodies, for both the solver and free flight.
#pragma once

#include "model/bodies/body_lanes.hpp"
#include "model/bodies/world_inertia.hpp"

namespace scree::SCREE_ISA {

/// As `WorldInertia`.
struct WideInertia {
  WideQuat axes;
  WideVec3 inverse_moments;
};

inline Mask is_isotropic(const WideVec3& moments) { return equal(moments.x, moments.y) & equal(moments.x, moments.z); }

/// Rounding leaves a unit quaternion a little long on average. Uncorrected, that would steadily change a spin that goes
/// to the principal axes and back in every step. This takes `turned`, which is `v` turned by `q` either way, to what a
/// true rotation would give.
inline WideVec3 as_if_unit(const WideQuat& q, const WideVec3& v, const WideVec3& turned) {
  const Lanes excess = (q.x * q.x + q.y * q.y - 0.5F) + (q.z * q.z + q.w * q.w - 0.5F);
  return turned - (turned - v) * excess;
}

/// A body whose moments are all equal gets the world's axes.
template <class Indices>
WideInertia gather_inertia(const Bodies& bodies, const Indices& indices, Traits traits) {
  WideInertia inertia{broadcast(Quat{}), xyz(gather(bodies.inertias, &Inertia::inverse_moments, indices))};
  if (traits.has(Traits::Anisotropic)) {
    const WideQuat axes = xyzw(gather(bodies.poses, &Pose::orientation, indices)) *
                          xyzw(gather(bodies.inertias, &Inertia::axes, indices));
    inertia.axes = select(is_isotropic(inertia.inverse_moments), inertia.axes, axes);
  }
  if (!traits.any_angular_lock()) return inertia;

  PerLane<Inertia> locked;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const WorldInertia world = bodies.traits[indices[lane]].any_angular_lock()
                                   ? world_inertia(bodies, indices[lane])
                                   : WorldInertia{lane_of(inertia.axes, lane), lane_of(inertia.inverse_moments, lane)};
    locked[lane] = {world.axes, world.inverse_moments};
  }
  return {xyzw(gather([&](std::size_t lane) { return &locked[lane].axes; })),
          xyz(gather([&](std::size_t lane) { return &locked[lane].inverse_moments; }))};
}

/// 0 along each body's locked axes and 1 along the others.
template <class Indices>
WideVec3 gather_freedom(const Bodies& bodies, const Indices& indices) {
  const auto along = [&](std::size_t axis) {
    return Lanes::generate(
        [&](std::size_t lane) { return bodies.traits[indices[lane]].linear_locked(axis) ? 0.0F : 1.0F; });
  };
  return {along(0), along(1), along(2)};
}

/// From gravity and the applied force.
template <class Indices>
WideVec3 gather_acceleration(const Bodies& bodies, const Indices& indices, Traits traits, const Vec3& gravity,
                             const Lanes& inverse_mass) {
  WideVec3 acceleration = broadcast(gravity);
  if (traits.has(Traits::Loaded)) {
    acceleration = acceleration * gather(bodies.inertias, &Inertia::inverse_moments, indices)[3] +
                   xyz(gather(bodies.loads, &Load::force, indices)) * inverse_mass;
  }
  return traits.any_linear_lock() ? scale(acceleration, gather_freedom(bodies, indices)) : acceleration;
}

}  // namespace scree::SCREE_ISA

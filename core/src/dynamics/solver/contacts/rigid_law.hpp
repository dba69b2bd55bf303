// A batch holds the geometry of its contacts, and asks a law for their impulses. This is the law of a run in which all
// are rigid, and `ElasticLaw` is that of any other.
#pragma once

#include <array>
#include <cstddef>

#include "dynamics/solver/contacts/manifold_points.hpp"
#include "dynamics/solver/contacts/overlap.hpp"

namespace scree::SCREE_ISA {

template <std::size_t Points>
struct RigidLaw {
  static constexpr bool is_elastic = false;
  using PerPoint = std::array<Lanes, Points>;
  using AllPoints = std::array<NormalPoint, Points>;

  /// The change in a point's impulse in the solving pass. rigid() gives that of a rigid contact.
  template <class Rigid>
  static Lanes soft_change(std::size_t /*i*/, const NormalPoint& /*point*/, const Lanes& /*speed*/,
                           const Rigid& rigid) {
    return rigid();
  }
  static Lanes rigid_change(std::size_t /*i*/, const NormalPoint& point, const Lanes& speed,
                            const SolverContext& context) {
    return point.rigid_change(speed, context);
  }
  /// Adds as much of a change as the point can bear, and returns that.
  static Lanes take(std::size_t /*i*/, NormalPoint& point, const Lanes& change) { return point.take(change); }

  /// The impulses that friction is in proportion to.
  static PerPoint loads(const AllPoints& points) {
    PerPoint impulses;
    for (std::size_t i = 0; i < Points; ++i) impulses[i] = points[i].impulse;
    return impulses;
  }
  /// The points as `tilt_easing` must see them.
  static AllPoints as_rigid(const AllPoints& points) { return points; }

  /// For `store_forces`.
  static const Mask* exact_lanes() { return nullptr; }
  /// These two are for after the last substep.
  static Lanes compression(const AllPoints& points, const WideVec3& /*friction*/, const SolverContext& context) {
    return compression_of(points, context);
  }
  static Lanes sag(const AllPoints& points, const Lanes& give) { return sag_of(points, give); }
};

}  // namespace scree::SCREE_ISA

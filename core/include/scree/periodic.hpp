// Periodic boundaries, and a box that shears, strains or holds a pressure. See docs/periodic.md.
#pragma once

#include <optional>

#include "scree/export.hpp"
#include "scree/math.hpp"

namespace scree {

class World;

/// Space repeats this box along its periodic axes. A body that leaves by one face comes in by the opposite one.
struct PeriodicBox {
  Position min;  ///< m. Along an axis that is not periodic, these two give only the volume for the stress.
  Position max;
  Vector3<bool> axes{true, true, true};

  /// 1/s: steady shear (Lees and Edwards, 1972). The next copy of the box along the gradient axis slides along the flow
  /// axis. Both must be periodic.
  float shear_rate = 0;
  int flow_axis = 0;  ///< 0, 1 or 2 for x, y or z
  int gradient_axis = 1;
  double shear_offset = 0;  ///< m: how far that copy has slid, less whole lengths of the box

  /// 1/s: how fast each side grows, over its length. Along an axis that holds a pressure, each step sets it.
  Vec3 strain_rate;
  Vec3 pressure;           ///< Pa: the normal stress to hold along each axis, or 0 to hold none
  bool isotropic = false;  ///< whether the axes that hold a pressure share one strain rate, and hold only their mean
  /// 1/s: the fastest that holding a pressure may strain the box. By default it follows the pressure and the bodies.
  std::optional<float> max_strain_rate;

  friend bool operator==(const PeriodicBox&, const PeriodicBox&) = default;
};

/// Pa: the mean stress in the box. Compression is positive.
struct PeriodicStress {
  Symmetric3<double> contact;  ///< from all the contact impulses of a step, impacts included
  Symmetric3<double> kinetic;  ///< from the velocities as it ended, less the box's flow and their mean

  [[nodiscard]] constexpr Symmetric3<double> total() const {
    return {contact.xx + kinetic.xx, contact.yy + kinetic.yy, contact.zz + kinetic.zz,
            contact.xy + kinetic.xy, contact.xz + kinetic.xz, contact.yz + kinetic.yz};
  }
};

/// Makes space periodic, changes its box, or with nothing ends that. It wakes every body and wraps it into the box.
/// Each dynamic body keeps its velocity relative to the box's flow.
SCREE_API void set_periodic_box(World& world, const std::optional<PeriodicBox>& box);
/// The box as it is now.
SCREE_API std::optional<PeriodicBox> periodic_box(const World& world);

/// That of the last step. A step measures it if the box has a volume, and either shears, strains or holds a pressure,
/// or `Reports::contacts` is on.
SCREE_API std::optional<PeriodicStress> periodic_stress(const World& world);

/// m: from one point to the nearest image of another. Without a box it is `to - from`.
SCREE_API Position periodic_offset(const World& world, const Position& from, const Position& to);
/// m/s: the velocity at a point of a uniform flow that shears and strains with the box. It is zero at the box's centre.
SCREE_API Vec3 periodic_flow(const World& world, const Position& point);

}  // namespace scree

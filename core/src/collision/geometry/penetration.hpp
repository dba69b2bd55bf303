#pragma once

#include "collision/geometry/separation.hpp"
#include "collision/geometry/simplex.hpp"

namespace scree::geometry {

/// The shortest way out for two cores that touch or overlap, given a simplex that holds the origin. The radii are not
/// counted. `fallback` is the normal for when every direction is as good.
Separation penetration(const Convex& a, const Convex& b, Simplex simplex, const Vector& fallback, double tolerance);

}  // namespace scree::geometry

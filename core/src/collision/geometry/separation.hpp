// How far apart two convex solids are, and when one that moves will touch the other. Only A may be a plane.
#pragma once

#include <limits>
#include <optional>

#include "collision/geometry/convex.hpp"

namespace scree::geometry {

constexpr double endless = std::numeric_limits<double>::infinity();

struct Separation {
  double distance = 0;  ///< between the surfaces along the normal; negative in overlap
  Vector normal;        ///< unit, from A to B: the best direction there is, to within the tolerance
  Vector on_b;          ///< on B's core

  [[nodiscard]] Vector surface_b(const Convex& b) const { return on_b - normal * b.radius; }
  [[nodiscard]] Vector surface_a(const Convex& b) const { return surface_b(b) - normal * distance; }
};

/// GJK, and EPA where the cores overlap. `guess` is a normal to try first, or zero. As soon as the solids prove to be
/// more than `enough` apart all through B's `displacement`, it returns that distance and normal.
Separation separation(const Convex& a, const Convex& b, double tolerance, const Vector& guess = {},
                      double enough = endless, const Vector& displacement = {});

/// The separation along a given unit vector.
Separation separation_along(const Convex& a, const Convex& b, const Vector& normal);

struct Arrival {
  double time = 0;  ///< B has moved by its velocity times this
  Separation at;    ///< by then; for time 0 it may be an overlap
};

/// When B, moving without turning, first comes within the tolerance of A, if that is no later than `limit`.
std::optional<Arrival> cast(const Convex& a, const Convex& b, const Vector& velocity, double limit, double tolerance);

}  // namespace scree::geometry

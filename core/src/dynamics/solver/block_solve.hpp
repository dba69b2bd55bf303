// Solves all the normal impulses on one body together, however nearly they undo or repeat each other.
#pragma once

#include <array>
#include <span>

namespace scree {

/// A velocity or a Jacobian of one body, scaled so that its mass matrix is the identity.
using Freedoms = std::array<double, 6>;

/// A point at which the body must not approach a surface that does not give way.
struct BlockPoint {
  Freedoms jacobian{};
  double speed = 0;    ///< along the normal, beyond the least that is allowed
  double impulse = 0;  ///< which the speed already includes
  double change = 0;   ///< the result
  bool pushes = false;
};

/// Finds the changes after which no point approaches, no impulse is negative and no point that opens has an impulse.
/// Where several answers would do, it takes the least. Returns the change in the body's velocity.
Freedoms solve_block(std::span<BlockPoint> points);

}  // namespace scree

// To the solver a contact is a plane. But its surface may end or curve away before the body gets there.
#pragma once

#include <cstddef>

#include "dynamics/solver/context.hpp"

namespace scree {

/// Whether a support's fixed body is still within `reach` of that plane, where one of its points has slid to once the
/// dynamic body has moved by `travel` in `elapsed` seconds.
bool wall_goes_on(const SolverContext& context, const Contact& support, std::size_t point, const Vec3& travel,
                  float elapsed, float reach);

}  // namespace scree

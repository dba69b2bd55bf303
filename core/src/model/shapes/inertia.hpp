#pragma once

#include "scree/math.hpp"

namespace scree {

/// A tensor as R · diag(moments) · Rᵀ, where R is the rotation `axes`. The moments are in no particular order.
struct PrincipalInertia {
  Vec3 moments;
  Quat axes;
};

/// A diagonal tensor keeps its bits and gets the identity for axes.
PrincipalInertia principal_inertia(const InertiaTensor& tensor);

}  // namespace scree

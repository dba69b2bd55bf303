#pragma once

#include "model/bodies/bodies.hpp"
#include "scree/network.hpp"

namespace scree {

MinimalState minimal_state_of(const Bodies& bodies, BodyIndex index);
/// The state that the body would have with this pose and these momenta.
BodyState state_from(const Bodies& bodies, BodyIndex index, const MinimalState& minimal);

}  // namespace scree

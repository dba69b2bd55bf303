#pragma once

#include "bodies/bodies.hpp"
#include "scree/network.hpp"

namespace scree {

MinimalState minimal_state_of(const Bodies& bodies, Row row);
/// The state that the body would have with this pose and these momenta.
BodyState state_from(const Bodies& bodies, Row row, const MinimalState& minimal);

}  // namespace scree

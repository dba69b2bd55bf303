// The queries that go through GJK, for input that has been checked.
#pragma once

#include <optional>
#include <vector>

#include "collision/queries/scope.hpp"

namespace scree::query {

std::optional<Hit> cast_closest(const Scope& scope, const ShapeCast& cast);
std::optional<Hit> nearest(const Scope& scope, const PointProbe& probe);
std::vector<BodyId> within_box(const Scope& scope, const WorldBox& box);
std::vector<BodyId> within_shape(const Scope& scope, const PlacedShape& shape);

}  // namespace scree::query

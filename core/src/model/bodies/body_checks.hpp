// Checks a user's values for a body, or throws Error("field: cause"). Nothing here changes a world.
#pragma once

#include "base/math/checks.hpp"
#include "model/bodies/body_values.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

namespace check {

BodyIndex body(const Bodies& bodies, BodyId id);
const Solid& shape(const ShapeTable& shapes, ShapeId id);
/// The shape that a body with this motion collides as. It may build a mesh's hull, which users never see.
ShapeId shape_for(ShapeTable& shapes, ShapeId id, Motion motion);
Motion motion(Motion value);
BodyState state(const BodyState& value, Motion motion);
TargetPose pose(const TargetPose& value);

/// What a body with this shape and mass must satisfy to move in this way.
void can_move(const Solid& shape, const Mass& mass, Motion motion, bool particle);
Mass mass(const MassProperties& value, bool particle);
Mass mass_from_density(const Solid& shape, float density);
/// All of a definition but its shape and mass.
void properties(const BodyDefinition& value);
/// Checks a whole definition, whose shape is the one that the body will really have.
Mass definition(const ShapeTable& shapes, const BodyDefinition& value);

}  // namespace check

constexpr float default_density = 1000;

}  // namespace scree

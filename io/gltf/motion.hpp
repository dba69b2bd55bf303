// A node's "motion": its mass, inertia and velocity.
#pragma once

#include "gltf/scene_builder.hpp"

namespace scree::tools::gltf {

/// Static for a node with no motion, and kinematic for one that is said to be or that nothing could move or turn.
Motion motion_of(const Node& node);

/// All but its shape and surface. A dynamic body's mass, centre and inertia are all set, from `solid` where the file
/// leaves them out.
BodyDefinition read_motion(const Node& node, const ShapeProperties& solid, SceneBuilder& builder);

InertiaTensor scaled(const InertiaTensor& inertia, float factor);

/// For a body that `read_motion` gave a centre.
inline Position centre_in_world(const BodyDefinition& body) {
  return body.position + vector_cast<double>(rotate(body.orientation, *body.centre_of_mass));
}

}  // namespace scree::tools::gltf

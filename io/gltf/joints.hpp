// Turns joints that are given as limits and drives into Scree's kinds.
#pragma once

#include "gltf/bodies.hpp"

namespace scree::tools::gltf {

/// One joint of the file may become several, which share its node's name.
void add_joints(const JsonValue& root, const Nodes& nodes, const Assemblies& assemblies, SceneBuilder& builder);

}  // namespace scree::tools::gltf

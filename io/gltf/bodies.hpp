// Gathers colliders and triggers into bodies.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "gltf/scene_builder.hpp"

namespace scree::tools::gltf {

/// What a node with a motion, or a static collider or trigger, has become. Each surface is a body of its own, so a
/// node that is not dynamic may need several, which all have its pose.
struct Assembly {
  BodyDefinition whole;             ///< as if it were one
  std::vector<std::size_t> bodies;  ///< in `Scene::bodies`; the first has the node's name and its joints
};

/// By the index of the node.
using Assemblies = std::map<std::size_t, Assembly>;

/// The first bodies of all the assemblies come first, in the order of their nodes.
Assemblies add_bodies(Document& document, const Nodes& nodes, SceneBuilder& builder);

}  // namespace scree::tools::gltf

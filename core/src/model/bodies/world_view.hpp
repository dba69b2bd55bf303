#pragma once

#include "model/bodies/query_trees.hpp"
#include "scree/contact_hook.hpp"
#include "scree/world.hpp"

namespace scree {

/// A read-only view of a world between steps: all that queries, characters and network packets need.
struct WorldView {
  const WorldSettings& settings;
  const Bodies& bodies;
  const ShapeTable& shapes;
  const QueryTrees& query_trees;
  const ContactHook* contact_hook;
};

}  // namespace scree

#pragma once

#include <vector>

#include "scene/scene.hpp"

namespace scree::tools::bench {

inline std::vector<BodyState> starting_states(const Scene& scene) {
  std::vector<BodyState> states;
  states.reserve(scene.bodies.size());
  for (const BodyDefinition& body : scene.bodies)
    states.push_back({.position = body.position, .velocity = body.velocity});
  return states;
}

}  // namespace scree::tools::bench

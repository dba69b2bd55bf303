// Which of a scene's bodies each rank makes at the start. They then move to the ranks whose cells they are in.
#pragma once

#include <vector>

#include "scene/scene.hpp"

namespace scree::tools {

/// Throws `Error`, naming the place, for what ranks cannot simulate.
void refuse_unsupported(const Scene& scene);

/// Flags the bodies that belong to other slices. Every slice has the static and kinematic ones, and linked ones keep
/// together.
std::vector<bool> bodies_of_others(const Scene& scene, const Slice& slice);

}  // namespace scree::tools

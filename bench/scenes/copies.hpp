// Growing a scene that has a size of its own.
#pragma once

#include <cstddef>

#include "bench/scenes/workload.hpp"

namespace scree::tools::bench {

/// The whole number of copies, at least one, that comes nearest to `bodies` dynamic bodies. They stand apart on a grid
/// along the axes that are parallel to every plane and square to gravity, and share the planes. If there is no such
/// axis, as in a bin made of planes, the scene stays as it is. Several copies have no quality limits.
Workload copies_of(Workload original, std::size_t bodies);

}  // namespace scree::tools::bench

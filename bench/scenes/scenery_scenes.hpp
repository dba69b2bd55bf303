// The scenes that measure meshes and queries. They grow sideways to about this many dynamic bodies.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bench/scenes/workload.hpp"

namespace scree::tools::bench {

/// Hills within a steep rim, in square cells of 0.5 m. The triangles face upwards.
Mesh rolling_ground(std::uint32_t cells_x, std::uint32_t cells_z);

Workload terrain(std::size_t bodies);
Workload rays(std::size_t bodies);

}  // namespace scree::tools::bench

// Cliffs of number: there are so many of two things that their product must not be the cost.
#pragma once

#include <cstddef>

#include "bench/scenes/workload.hpp"

namespace scree::tools::bench {

Workload convoy(std::size_t bodies);
Workload convoys(std::size_t bodies);
Workload bullet_convoy(std::size_t bodies);
Workload one_group(std::size_t bodies);
Workload masks(std::size_t bodies);
Workload kinematics(std::size_t bodies);
Workload sensors(std::size_t bodies);
Workload triggers(std::size_t bodies);
Workload environments(std::size_t bodies);
Workload planes(std::size_t bodies);
Workload sinks(std::size_t bodies);
Workload material_pairs(std::size_t bodies);
Workload slabs();
Workload bullets(std::size_t bodies);
Workload hail(std::size_t bodies);
Workload mixers(std::size_t bodies);

}  // namespace scree::tools::bench

#pragma once

#include <memory>
#include <memory_resource>

#include "scree/executor.hpp"

namespace scree {

/// Runs jobs in a oneTBB arena of its own, made at the first `start`. Zero threads means one for each core.
std::shared_ptr<Executor> make_tbb_executor(int threads, std::pmr::memory_resource* memory);

}  // namespace scree

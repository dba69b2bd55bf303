#pragma once

#include <memory>

#include "scree/executor.hpp"

namespace scree {

/// Runs jobs in a oneTBB arena of its own, made at the first `start`. Zero threads means one for each core.
std::unique_ptr<Executor> make_tbb_executor(int threads);

}  // namespace scree

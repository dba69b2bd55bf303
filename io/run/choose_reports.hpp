#pragma once

#include "run/output_kinds.hpp"
#include "run/run.hpp"

namespace scree::tools {

/// Has the world record what the outputs need, and what those of a later run from its snapshot may need. Throws `Error`
/// if that would change the simulation and the user has not asked for it.
void choose_reports(OpenScene& scene, const Needs& needs, const RunOptions& options);

}  // namespace scree::tools

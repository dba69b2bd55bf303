// The bodies' states, as the CSV of --state.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "output/output_file.hpp"
#include "scene/scene.hpp"

namespace scree::tools {

void write_state_header(OutputFile& file);

/// One row a body. `names` may be shorter than the list of bodies.
void write_state_rows(OutputFile& file, std::int64_t step, const SceneWorld& simulation,
                      std::span<const std::string> names);

/// Throws `std::runtime_error`, naming the first such body, if a state holds a NaN or an infinity.
void check_states_are_finite(std::int64_t step, const SceneWorld& simulation, std::span<const std::string> names);

}  // namespace scree::tools

// The bodies' states, as the CSV of --state.
#pragma once

#include "run/run_output.hpp"

namespace scree::tools {

class StateFile : public FileOutput {
 public:
  using FileOutput::FileOutput;

  void begin(const OpenScene& scene) override;
  void write_frame(const OpenScene& scene) override;
};

/// Throws `std::runtime_error`, naming the first such body, if a state holds a NaN or an infinity.
void check_states_are_finite(const OpenScene& scene);

}  // namespace scree::tools

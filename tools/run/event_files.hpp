// What happens between bodies, as the CSV files of --events and --contacts.
#pragma once

#include "run/run_output.hpp"

namespace scree::tools {

class EventFile : public FileOutput {
 public:
  using FileOutput::FileOutput;

  void begin(const OpenScene& scene) override;
  void after_step(const OpenScene& scene) override;
};

class ContactFile : public FileOutput {
 public:
  using FileOutput::FileOutput;

  void begin(const OpenScene& scene) override;
  void write_frame(const OpenScene& scene) override;
};

}  // namespace scree::tools

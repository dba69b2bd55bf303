// The outputs that one run was asked for, as one.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "run/output_kinds.hpp"
#include "run/run.hpp"

namespace scree::tools {

class Outputs {
 public:
  /// Opens them all. Throws `Error` if one cannot be written, or if --every would apply to none.
  Outputs(const RunOptions& options, bool standard_output_is_taken, Crew& crew);

  [[nodiscard]] Needs needs() const;
  [[nodiscard]] bool use_standard_output() const { return use_standard_output_; }

  void begin(const OpenScene& scene);
  void after_step(const OpenScene& scene);
  /// Once for the starting state and once after each step. Each output writes a frame if it is due one.
  void write_frames(const OpenScene& scene, bool is_last);
  void publish();
  /// Puts them all on the disk. No earlier file is replaced until `commit`, so that they fail together.
  void finish(const RunReport& report);
  void commit();

 private:
  struct Entry {
    const OutputKind* kind;
    std::unique_ptr<RunOutput> output;
  };

  Crew& crew_;
  std::vector<Entry> entries_;
  std::int64_t every_;
  bool use_standard_output_;
};

}  // namespace scree::tools

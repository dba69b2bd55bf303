// The outputs that one run was asked for, as one.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "run/output_kinds.hpp"
#include "run/run.hpp"

namespace scree::tools {

/// From `after_step` on, an output that fails is left alone and the others go on, until `throw_if_failed`.
class Outputs {
 public:
  /// Opens them all. Throws `Error` if one cannot be written, or if --every would apply to none.
  Outputs(const RunOptions& options, bool standard_output_is_taken, Processes& processes);

  [[nodiscard]] Needs needs() const;
  [[nodiscard]] bool use_standard_output() const { return use_standard_output_; }

  void begin(const OpenScene& scene);
  void after_step(const OpenScene& scene);
  /// For the starting state and after each step. Each output writes a frame if it is due one.
  void write_due_frames(const OpenScene& scene) { write_frames(scene, true); }
  /// At the last step, the others write one too.
  void write_last_frames(const OpenScene& scene) { write_frames(scene, false); }
  void note_progress(OpenScene& scene) const;
  /// Throws at once if it fails.
  void publish();
  /// Finishes and commits each output that has not failed.
  void commit(const RunReport& report);

  /// Runs other work, such as saving, whose failure is to wait with the outputs'. Returns whether it went well.
  bool attempt(const std::function<void()>& work);
  /// Throws the last failure. Any earlier ones have been told of.
  void throw_if_failed() const;

 private:
  struct Entry {
    const OutputKind* kind;
    std::unique_ptr<RunOutput> output;
    bool is_ok = true;
  };

  void write_frames(const OpenScene& scene, bool of_those_due);

  Processes& processes_;
  std::vector<Entry> entries_;
  std::int64_t every_;
  bool use_standard_output_;
  std::exception_ptr failure_;
  std::string cause_;
};

}  // namespace scree::tools

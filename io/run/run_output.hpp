// What `scree run` asks of each of its outputs. A new one is a class like this and a line in output_kinds.cpp.
#pragma once

#include <filesystem>
#include <utility>

#include "output/output_file.hpp"
#include "run/open_scene.hpp"

namespace scree::tools {

struct RunReport;

/// An output is made before the scene is read, so that a bad path is refused at once. It gets the calls below in their
/// order, and holds no more memory at the end of a long run than at the start.
class RunOutput {
 public:
  RunOutput() = default;
  RunOutput(const RunOutput&) = delete;
  RunOutput& operator=(const RunOutput&) = delete;
  virtual ~RunOutput() = default;

  /// For --append. An output that cannot carry on an earlier file replaces it.
  virtual void append_to_earlier() {}
  /// The K of --every, or 1.
  virtual void take_frames_every(std::int64_t /*steps*/) {}
  /// Before the first step, which in a resumed run is not step 1. The run may be stopped short of `steps_left`.
  virtual void begin(const OpenScene& /*scene*/) {}
  virtual void after_step(const OpenScene& /*scene*/) {}
  /// At the steps that its `Frames` and --every choose, once each. The last step is always among them.
  virtual void write_frame(const OpenScene& /*scene*/) {}
  /// At each checkpoint. An output that is of use unfinished puts what it has so far under its own name.
  virtual void publish() {}
  /// Before each save, to put in the snapshot what a resumed run needs to know of this output.
  virtual void note_progress(OpenScene& /*scene*/) const {}
  virtual void end(const RunReport& /*report*/) {}

  /// These mean what they do in `OutputFile`. After a failure they are not called.
  virtual void finish() = 0;
  virtual void commit() = 0;
  [[nodiscard]] virtual bool is_standard_output() const { return false; }
};

/// An output that is a single file.
class FileOutput : public RunOutput {
 public:
  explicit FileOutput(std::filesystem::path path) : file_(std::move(path)) {}

  void finish() override { file_.finish(); }
  void commit() override { file_.commit(); }
  [[nodiscard]] bool is_standard_output() const override { return file_.is_standard_output(); }

 protected:
  OutputFile& file() { return file_; }

 private:
  OutputFile file_;
};

}  // namespace scree::tools

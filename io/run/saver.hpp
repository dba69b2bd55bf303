// When a run saves, for --save and --checkpoint-every.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "output/output_file.hpp"
#include "run/open_scene.hpp"
#include "run/run.hpp"

namespace scree::tools {

class Saver {
 public:
  /// Throws `Error` if the file cannot be written.
  explicit Saver(const RunOptions& options);
  virtual ~Saver() = default;

  [[nodiscard]] bool is_due(std::int64_t step) const { return every_ > 0 && step % every_ == 0; }
  [[nodiscard]] bool uses_standard_output() const { return uses_standard_output_; }

  /// Puts the snapshot on the disk, beside the last one. This and `commit` do nothing if the run does not save.
  virtual void prepare(const OpenScene& scene);
  /// Replaces the last snapshot with the prepared one.
  virtual void commit();

 protected:
  [[nodiscard]] bool replaces_a_file() const { return !file_ || file_->replaces_a_file(); }

 private:
  std::filesystem::path path_;
  std::int64_t every_;
  bool uses_standard_output_ = false;
  std::optional<OutputFile> file_;
};

}  // namespace scree::tools

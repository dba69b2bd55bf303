#include "run/saver.hpp"

#include "run/snapshot_file.hpp"

namespace scree::tools {

Saver::Saver(const RunOptions& options) : path_(options.save), every_(options.checkpoint_every) {
  if (path_.empty()) {
    if (every_ > 0) throw Error("--checkpoint-every requires --save");
    return;
  }
  file_.emplace(path_);
  uses_standard_output_ = file_->is_standard_output();
  if (file_->replaces_a_file()) {
    file_.reset();  // so that a kill leaves no temporary file
  } else if (every_ > 0) {
    throw Error("--checkpoint-every: " + path_.string() + " is not a file that can be replaced");
  }
}

void Saver::prepare(const OpenScene& scene) {
  if (path_.empty()) return;
  if (replaces_a_file()) file_.emplace(path_);
  write_snapshot(*file_, scene);
  file_->finish();
}

void Saver::commit() {
  if (file_) file_->commit();
}

}  // namespace scree::tools

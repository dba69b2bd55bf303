// Figures of the whole scene over time, as the CSV of --log.
#pragma once

#include <optional>
#include <vector>

#include "run/csv_output.hpp"

namespace scree::tools {

class LogFile : public CsvOutput {
 public:
  using CsvOutput::CsvOutput;

  void take_frames_every(std::int64_t steps) override { every_ = steps; }
  void after_step(const OpenScene& scene) override;
  void note_progress(OpenScene& scene) const override;

 private:
  std::string choose_columns(const OpenScene& scene) override;
  void make_rows(const OpenScene& scene, const Processes::Write& write) override;

  /// This process's copies of the bodies that have columns.
  [[nodiscard]] std::vector<std::optional<BodyId>> find_watched(const OpenScene& scene) const;
  /// Of the last step: the numbers of each watched body's load, those of each region, and a periodic box's stress.
  [[nodiscard]] std::vector<double> sample(const OpenScene& scene) const;
  [[nodiscard]] std::size_t sample_size(const OpenScene& scene) const;

  std::vector<std::size_t> watched_;        ///< the ids of the scene's bodies that have columns
  std::vector<std::size_t> watched_added_;  ///< the positions in the timeline of those that follow
  std::int64_t every_ = 1;
  LogSums sums_;
};

}  // namespace scree::tools

// Figures of the whole scene over time, as the CSV of --log.
#pragma once

#include <optional>
#include <vector>

#include "run/csv_output.hpp"

namespace scree::tools {

class LogFile : public CsvOutput {
 public:
  using CsvOutput::CsvOutput;

 private:
  std::string choose_columns(const OpenScene& scene) override;
  void make_rows(const OpenScene& scene, const Processes::Write& write) override;

  std::vector<std::size_t> watched_;  ///< the bodies that have columns, unless they were gone at the start
};

}  // namespace scree::tools

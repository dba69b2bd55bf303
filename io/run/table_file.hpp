// The grains with their sizes, masses and materials, as the CSV of --table. A scene can read it back by itself.
#pragma once

#include "run/csv_output.hpp"

namespace scree::tools {

class TableFile : public CsvOutput {
 public:
  using CsvOutput::CsvOutput;

 private:
  std::string choose_columns(const OpenScene& scene) override;
  void make_rows(const OpenScene& scene, const Processes::Write& write) override;
};

}  // namespace scree::tools

// What happens between bodies, as the CSV files of --events and --contacts.
#pragma once

#include "run/csv_output.hpp"

namespace scree::tools {

class EventFile : public CsvOutput {
 public:
  using CsvOutput::CsvOutput;

  void after_step(const OpenScene& scene) override;

 private:
  std::string choose_columns(const OpenScene& scene) override;
  [[nodiscard]] bool has_frames() const override { return false; }
};

class ContactFile : public CsvOutput {
 public:
  using CsvOutput::CsvOutput;

 private:
  std::string choose_columns(const OpenScene& scene) override;
  void make_rows(const OpenScene& scene, const Processes::Write& write) override;
};

}  // namespace scree::tools

#include "run/csv_output.hpp"

#include "input/input_file.hpp"
#include "run/csv_records.hpp"

namespace scree::tools {

void CsvOutput::begin(const OpenScene& scene) {
  const std::string header = choose_columns(scene);
  file().write(header + "\n");
  if (appends_) carry_on(header, scene);
  last_copied_step_ = scene.crew->largest(last_copied_step_);
}

void CsvOutput::carry_on(const std::string& header, const OpenScene& scene) {
  std::error_code missing;
  if (!file().replaces_a_file() || std::filesystem::is_empty(file().path(), missing) || missing) return;
  try {
    if (!scene.is_snapshot) throw Error("the scene is not a snapshot, so none of its rows would be kept");
    copy_earlier_rows(header, scene.steps_done);
  } catch (const Error& error) {
    throw Error("--append: " + file().path().string() + ": " + error.what());
  }
}

void CsvOutput::copy_earlier_rows(const std::string& header, std::int64_t last_step) {
  std::ifstream earlier = open_input(file().path());
  CsvRecords records(earlier);
  if (!records.next() || records.text() != header) throw Error("its columns are not those that this run writes");
  while (records.next() && records.is_whole()) {
    const auto step = records.number<std::int64_t>(0, "step");
    if (step > last_step) return;
    file().write(records.text() + "\n");
    last_copied_step_ = step;
  }
}

void CsvOutput::write_frame(const OpenScene& scene) {
  if (scene.steps_done > last_copied_step_) write_rows(scene);
}

}  // namespace scree::tools

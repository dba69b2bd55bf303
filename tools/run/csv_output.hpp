// What the CSV outputs of a run have in common.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "output/text.hpp"
#include "run/run_output.hpp"

namespace scree::tools {

/// A file whose rows start with the step. It can be published in mid-run, and carried on by a resumed one.
class CsvOutput : public FileOutput {
 public:
  using FileOutput::FileOutput;

  void append_to_earlier() final { appends_ = true; }
  void begin(const OpenScene& scene) final;
  void write_frame(const OpenScene& scene) final;
  void publish() final { file().publish(); }

 protected:
  /// The line that names the columns, without its line break. It is asked for once.
  virtual std::string choose_columns(const OpenScene& scene) = 0;
  /// For each frame that the file does not hold yet.
  virtual void write_rows(const OpenScene& /*scene*/) {}

 private:
  void carry_on(const std::string& header, const OpenScene& scene);
  void copy_earlier_rows(const std::string& header, std::int64_t last_step);

  bool appends_ = false;
  std::int64_t last_copied_step_ = -1;
};

// These append each value after a comma.

template <class Number>
void append_fields(std::string& row, Number number) requires std::is_arithmetic_v<Number> {
  append_number(row += ',', number);
}

template <class Number>
void append_fields(std::string& row, const Vector3<Number>& vector) {
  for (const Number number : {vector.x, vector.y, vector.z}) append_fields(row, number);
}

inline void append_fields(std::string& row, std::string_view text) { row.append(",").append(csv_field(text)); }

template <class... Values>
void append_all(std::string& row, const Values&... values) {
  (append_fields(row, values), ...);
}

}  // namespace scree::tools

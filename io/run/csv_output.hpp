// What the CSV outputs of a run have in common.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "output/text.hpp"
#include "run/run_output.hpp"

namespace scree::tools {

/// The sum of the 64-bit FNV-1a hashes of a text's lines, each with its line feed. Their order does not count.
struct LineDigest {
  std::uint64_t sum = 0;

  /// `lines` ends with a line feed.
  void add(std::string_view lines);
};

/// A file whose rows start with the step. It can be published in mid-run, and carried on by a resumed one.
class CsvOutput : public FileOutput {
 public:
  using FileOutput::FileOutput;

  void append_to_earlier() final { appends_ = true; }
  void begin(const OpenScene& scene) final;
  void write_frame(const OpenScene& scene) final;
  void publish() final { file().publish(); }
  void note_progress(OpenScene& scene) const override { (*scene.csv_digests)[header_.sum] = rows_.sum; }

 protected:
  /// The line that names the columns, without its line break. It is asked for once.
  virtual std::string choose_columns(const OpenScene& scene) = 0;
  /// Makes the rows of a frame. An output that has no frames makes none.
  virtual void make_rows(const OpenScene& /*scene*/, const Processes::Write& /*write*/) {}
  [[nodiscard]] virtual bool has_frames() const { return true; }
  void add_rows(std::string_view lines);

 private:
  /// Copies the earlier file's rows up to the snapshot's step, and throws `Error` unless they are this run's. The
  /// snapshot's digest of them decides. If it has none, the file must hold `frame`, the one that the run starts with.
  void carry_on(const std::string& header, const OpenScene& scene, const LineDigest& frame);

  bool appends_ = false;
  std::int64_t last_copied_step_ = -1;
  LineDigest header_;
  LineDigest rows_;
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

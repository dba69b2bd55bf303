#include "run/csv_output.hpp"

#include "input/csv_reader.hpp"
#include "input/input_file.hpp"

namespace scree::tools {

void LineDigest::add(std::string_view lines) {
  constexpr std::uint64_t basis = 0xCBF29CE484222325;
  std::uint64_t hash = basis;
  for (const char byte : lines) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    if (byte == '\n') sum += std::exchange(hash, basis);
  }
}

void CsvOutput::begin(const OpenScene& scene) {
  const std::string header = choose_columns(scene);
  header_.add(header + "\n");
  file().write(header + "\n");
  std::error_code missing;
  const bool has_earlier =
      appends_ && file().replaces_a_file() && !std::filesystem::is_empty(file().path(), missing) && !missing;
  // Only the root has the file, but every process contributes to a frame.
  if (scene.processes->largest(has_earlier ? 1 : 0) == 0) return;
  LineDigest frame;
  scene.processes->list_bodies();
  make_rows(scene, [&](std::string_view lines) { frame.add(lines); });
  try {
    if (has_earlier && !scene.is_snapshot)
      throw Error("the scene is not a snapshot, so none of its rows would be kept");
    if (has_earlier) carry_on(header, scene, frame);
  } catch (const Error& error) {
    throw Error("--append: " + file().path().string() + ": " + error.what());
  }
  last_copied_step_ = scene.processes->largest(last_copied_step_);
}

void CsvOutput::carry_on(const std::string& header, const OpenScene& scene, const LineDigest& frame) {
  std::ifstream bytes = open_input(file().path());
  TextStream text(bytes, {.is_strict = false});  // A kill or a power cut may leave anything after the last checkpoint.
  CsvReader rows(text);
  if (!rows.next() || rows.text() != header) throw Error("its columns are not those that this run writes");
  LineDigest at_snapshot;
  bool has_later_rows = false;
  while (rows.next(/*needs_line_end=*/true)) {
    const std::optional<double> step = parse_number(rows.cell(0));
    has_later_rows = !step || *step < 0 || *step > static_cast<double>(scene.steps_done);
    if (has_later_rows) break;
    last_copied_step_ = static_cast<std::int64_t>(*step);
    add_rows(rows.text() + "\n");
    if (last_copied_step_ == scene.steps_done) at_snapshot.add(rows.text() + "\n");
  }

  const std::string snapshot_step = number_text(scene.steps_done);
  // Such a file cannot be identified. It is trusted only if the run was stopped before it had any rows to write.
  if (last_copied_step_ < 0 && has_later_rows && (frame.sum != 0 || !scene.was_cut_short))
    throw Error("all its rows are after the snapshot's step " + snapshot_step + "; remove it, or name a new file");
  const auto& saved = scene.csv_digests;
  if (saved && saved->contains(header_.sum)) {
    if (saved->at(header_.sum) == rows_.sum) return;
  } else if (has_frames() ? frame.sum != 0 && frame.sum == at_snapshot.sum : !saved && !has_later_rows) {
    return;
  }
  if (!has_later_rows && last_copied_step_ < scene.steps_done) {
    throw Error((last_copied_step_ < 0 ? "it has no rows" : "it ends at step " + number_text(last_copied_step_)) +
                " and the snapshot is at step " + snapshot_step +
                ", so it would have a gap, or is from another run; name a new file");
  }
  throw Error("its rows up to step " + snapshot_step +
              " are not known to be from the run that saved the snapshot; name a new file");
}

void CsvOutput::add_rows(std::string_view lines) {
  file().write(lines);
  rows_.add(lines);
}

void CsvOutput::write_frame(const OpenScene& scene) {
  if (scene.steps_done > last_copied_step_) make_rows(scene, [&](std::string_view lines) { add_rows(lines); });
}

}  // namespace scree::tools

// Opens what a user names as SCENE, of whatever kind, for the program, the viewer and the bindings.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "run/level_counts.hpp"
#include "run/processes.hpp"

namespace scree::tools {

/// The integrals over time of what a log averages, since its last regular row.
struct LogSums {
  std::int64_t until_step = -1;
  double seconds = 0;
  std::vector<double> sums;
};

/// A world that is ready to step, with what its file said beside it.
struct OpenScene {
  SceneWorld made;
  SceneNames names;
  float dt = 0;  ///< s
  int substeps = 0;
  std::optional<float> hit_speed;  ///< m/s, for `Reports`
  std::int64_t steps_done = 0;     ///< since the original start, across resumes
  std::int64_t steps_left = 0;
  double time = 0;  ///< s, likewise
  /// Of the last step. A snapshot keeps them, so that a resumed log starts with the row that the earlier one ended on.
  LevelCounts levels;
  /// Of the CSV files that a run has written up to this step: the digest of the rows, by that of the header. A snapshot
  /// keeps them for --append. Nothing if it does not say.
  std::optional<std::map<std::uint64_t, std::uint64_t>> csv_digests{std::in_place};
  LogSums log_sums;  ///< as they were at the last save
  bool is_snapshot = false;
  bool was_cut_short = false;  ///< it is a snapshot, and had steps left when it was saved
  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> other_files;  ///< that were read, such as meshes
  Processes* processes = &Processes::alone();      ///< `made` is this process's part of the scene

  /// Takes one step and counts it. It may go on past the last.
  void step();
  void count_step();
};

/// Opens a scene file, or a snapshot, which it knows by its first bytes. Throws `Error`, naming the file.
OpenScene open_scene(const std::filesystem::path& path, const Execution& execution = {});

/// The same for a scene that is already in memory. `left_out` is as in `make_world`.
OpenScene open_scene(Scene scene, const Execution& execution = {}, const std::vector<bool>& left_out = {});

}  // namespace scree::tools

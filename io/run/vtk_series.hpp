// The directory of --vtk: time series that ParaView opens.
#pragma once

#include <array>
#include <fstream>
#include <string>
#include <vector>

#include "output/output_directory.hpp"
#include "run/run_output.hpp"
#include "run/vtk_frames.hpp"

namespace scree::tools {

/// A resumed run keeps the frames that the directory has up to its starting step, and carries the series on.
class VtkSeries : public RunOutput {
 public:
  explicit VtkSeries(const std::filesystem::path& path);

  /// Throws `Error` if a series in this directory would replace or remove one of the files.
  static void check_spares(const std::filesystem::path& directory, const std::vector<FileRole>& files);

  void begin(const OpenScene& scene) override;
  void write_frame(const OpenScene& scene) override;
  void publish() override;
  void finish() override;
  void commit() override;

 private:
  /// A NAME.pvd, which gives each time a file such as NAME_000120.vtp.
  struct Series {
    std::string name;
    std::optional<Spool> entries;     ///< the lines of the .pvd so far
    std::uintmax_t finished = 0;      ///< how many bytes of those the last `finish` took
    std::uintmax_t listed = 0;        ///< how many are in the directory's .pvd
    bool is_extended = false;         ///< whether `commit` is to add the others to that, and not replace it
    std::int64_t newest_step = -1;    ///< that has a file
    int pieces = 1;                   ///< of each file; each process writes its own
    std::vector<PlacedShape> shapes;  ///< that the newest file shows, if it is of surfaces
  };

  void copy_earlier_entries(Series& series, double last_time);
  void add_file(Series& series, std::int64_t step, const PolyData& data);
  void add_surfaces(Series& series, const OpenScene& scene, Motion motion);
  void add_entries(Series& series, double time);
  void finish_list(Series& series);
  void extend_list(Series& series) const;
  [[nodiscard]] std::filesystem::path list_path(const Series& series) const;
  void remove_superseded_files();

  OutputDirectory directory_;
  Processes* processes_ = &Processes::alone();
  std::array<Series, 4> series_;
  std::int64_t last_kept_step_ = -1;
  double last_kept_time_ = -1;
  bool has_committed_ = false;
};

}  // namespace scree::tools

#include "run/vtk_series.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <utility>

#include "input/input_file.hpp"
#include "output/platform.hpp"
#include "output/text.hpp"
#include "state/checkpoint/replace_file.hpp"

namespace scree::tools {
namespace {

constexpr std::array series_names{"bodies", "contacts", "scenery", "kinematic"};
constexpr std::string_view entry_start = R"(<DataSet timestep=")";
constexpr std::string_view list_start =
    "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n";
constexpr std::string_view list_end = "</Collection>\n</VTKFile>\n";

std::string file_stem(const std::string& series, std::int64_t step) {
  constexpr std::size_t least_digits = 6;
  const std::string digits = number_text(step);
  return series + "_" + std::string(least_digits - std::min(least_digits, digits.size()), '0') + digits;
}

std::string file_name(const std::string& series, std::int64_t step, int piece, int pieces) {
  return file_stem(series, step) + (pieces > 1 ? "_" + number_text(piece) : "") + ".vtp";
}

/// The step that a file is named for, or -1 if it is not one of the series.
std::int64_t step_of(const std::string& file, const std::string& series) {
  std::int64_t step = -1;
  if (file.size() > series.size()) std::from_chars(&file[series.size()] + 1, file.data() + file.size(), step);
  const std::string stem = file_stem(series, step);
  if (step < 0 || !file.starts_with(stem)) return -1;
  int piece = 0;
  std::from_chars(file.data() + std::min(stem.size() + 1, file.size()), file.data() + file.size(), piece);
  return file == file_name(series, step, 0, 1) || file == file_name(series, step, piece, 2) ? step : -1;
}

}  // namespace

VtkSeries::VtkSeries(const std::filesystem::path& path) : directory_(path) {
  for (std::size_t i = 0; i < series_.size(); ++i) {
    series_[i].name = series_names[i];
    const PartialFile trial(path / (series_[i].name + ".pvd"));  // so that what cannot be replaced is refused now
  }
}

void VtkSeries::check_spares(const std::filesystem::path& directory, const std::vector<FileRole>& files) {
  for (const auto& [role, path] : files) {
    if (path.empty() || path == "-" || files::is_device(path)) continue;
    const std::filesystem::path file = resolved(path);
    const bool is_inside = is_same_name(file.parent_path(), resolved(directory / "any").parent_path());
    for (const std::string series : series_names) {
      if (is_same_name(file, resolved(directory / (series + ".pvd"))) ||
          (is_inside && step_of(file.filename().string(), series) >= 0))
        throw Error("--vtk " + directory.string() + ": would overwrite " + role + ", " + path.string());
    }
  }
}

void VtkSeries::begin(const OpenScene& scene) {
  processes_ = scene.processes;
  series_[0].pieces = series_[1].pieces = processes_->size();
  if (scene.steps_done > 0) last_kept_step_ = scene.steps_done;
  for (Series& series : series_) {
    series.entries.emplace(list_path(series));
    if (scene.steps_done > 0) copy_earlier_entries(series, scene.time);
  }
}

void VtkSeries::copy_earlier_entries(Series& series, double last_time) {
  std::ifstream earlier(list_path(series));
  for (std::string line; std::getline(earlier, line);) {
    if (!line.starts_with(entry_start)) continue;
    const std::string_view rest = std::string_view(line).substr(entry_start.size());
    const std::optional<double> time = parse_number(rest.substr(0, rest.find('"')));
    if (!time || *time > last_time) return;
    series.entries->append(line + '\n');
    last_kept_time_ = std::max(last_kept_time_, *time);
  }
}

void VtkSeries::write_frame(const OpenScene& scene) {
  if (scene.time <= last_kept_time_) return;
  auto& [bodies, contacts, scenery, kinematic] = series_;
  add_file(bodies, scene.steps_done, body_points(scene.made, *processes_));
  add_file(contacts, scene.steps_done, contact_lines(scene.made));
  if (!processes_->is_root()) return;
  add_surfaces(scenery, scene, Motion::Static);
  add_surfaces(kinematic, scene, Motion::Kinematic);
  for (Series& series : series_) add_entries(series, scene.time);
}

void VtkSeries::add_entries(Series& series, double time) {
  for (int piece = 0; piece < series.pieces; ++piece) {
    const std::string part = series.pieces > 1 ? R"(" part=")" + number_text(piece) : "";
    series.entries->append(std::string(entry_start) + number_text(time) + part + R"(" file=")" +
                           file_name(series.name, series.newest_step, piece, series.pieces) + "\"/>\n");
  }
}

void VtkSeries::add_file(Series& series, std::int64_t step, const PolyData& data) {
  series.newest_step = step;
  directory_.add(file_name(series.name, step, processes_->rank(), series.pieces),
                 [&](std::ostream& stream) { data.write(stream); });
}

/// Frames share one file for as long as nothing in it moves.
void VtkSeries::add_surfaces(Series& series, const OpenScene& scene, Motion motion) {
  std::vector<PlacedShape> shapes = placed_shapes(scene.made, motion);
  if (series.newest_step >= 0 && shapes == series.shapes) return;
  series.shapes = std::move(shapes);
  add_file(series, scene.steps_done, surfaces(scene.made.world, series.shapes));
}

std::filesystem::path VtkSeries::list_path(const Series& series) const {
  return directory_.path() / (series.name + ".pvd");
}

/// Writing the whole list at each checkpoint would take quadratic time, so once it is there it grows in place. The room
/// is made first, with blank lines after its end, which leave it valid if the disk is full or the run is killed.
void VtkSeries::finish_list(Series& series) {
  const std::filesystem::path path = list_path(series);
  series.entries->flush();
  series.finished = series.entries->size();
  std::error_code missing;
  series.is_extended = has_committed_ &&
                       std::filesystem::file_size(path, missing) == list_start.size() + series.listed + list_end.size();
  if (series.is_extended) {
    std::ofstream list(path, std::ios::binary | std::ios::app);
    if (!(list << std::string(series.finished - series.listed, '\n')).flush()) fail_writing(path);
    return;
  }
  directory_.add(path.filename().string(), [&](std::ostream& stream) {
    stream << list_start;
    series.entries->read_blocks([&](std::string_view block) { stream << block; });
    stream << list_end;
  });
}

void VtkSeries::extend_list(Series& series) const {
  std::string tail;
  series.entries->read_blocks([&](std::string_view block) { tail += block; }, series.listed);
  tail += list_end;
  // Unbuffered, so that it takes one system call.
  std::fstream list;
  list.rdbuf()->pubsetbuf(nullptr, 0);
  list.open(list_path(series), std::ios::in | std::ios::out | std::ios::binary);
  list.seekp(static_cast<std::streamoff>(list_start.size() + series.listed));
  if (!(list << tail)) fail_writing(list_path(series));
}

void VtkSeries::finish() {
  for (Series& series : processes_->is_root() ? std::span<Series>(series_) : std::span<Series>()) finish_list(series);
  directory_.finish();
}

void VtkSeries::remove_superseded_files() {
  for (const auto& entry : std::filesystem::directory_iterator(directory_.path())) {
    const std::string file = entry.path().filename().string();
    const auto is_superseded = [&](const Series& series) { return step_of(file, series.name) > last_kept_step_; };
    if (std::ranges::any_of(series_, is_superseded)) std::filesystem::remove(entry.path());
  }
}

void VtkSeries::commit() {
  if (!std::exchange(has_committed_, true) && processes_->is_root()) remove_superseded_files();
  // The root's files go last, since they list the others'.
  processes_->barrier();
  if (!processes_->is_root()) directory_.commit();
  processes_->barrier();
  if (!processes_->is_root()) return;
  directory_.commit();
  for (Series& series : series_) {
    if (std::exchange(series.is_extended, false)) extend_list(series);
    series.listed = series.finished;
  }
}

void VtkSeries::publish() {
  finish();
  commit();
}

}  // namespace scree::tools

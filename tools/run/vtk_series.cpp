#include "run/vtk_series.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "input/input_file.hpp"
#include "output/text.hpp"

namespace scree::tools {
namespace {

constexpr std::string_view entry_start = R"(<DataSet timestep=")";

std::string file_name(const std::string& series, std::int64_t step) {
  constexpr std::size_t least_digits = 6;
  const std::string digits = number_text(step);
  return series + "_" + std::string(least_digits - std::min(least_digits, digits.size()), '0') + digits + ".vtp";
}

/// The step that a file is named for, or -1 if it is not one of the series.
std::int64_t step_of(const std::string& file, const std::string& series) {
  std::int64_t step = -1;
  if (file.size() > series.size()) std::from_chars(&file[series.size()] + 1, file.data() + file.size(), step);
  return step >= 0 && file == file_name(series, step) ? step : -1;
}

}  // namespace

void VtkSeries::begin(const OpenScene& scene) {
  if (scene.steps_done > 0) last_kept_step_ = scene.steps_done;
  for (Series& series : series_) {
    series.entries = directory_.open_scratch();
    if (scene.steps_done > 0) copy_earlier_entries(series, scene.time);
  }
}

void VtkSeries::copy_earlier_entries(Series& series, double last_time) {
  std::ifstream earlier(directory_.path() / (series.name + ".pvd"));
  for (std::string line; std::getline(earlier, line);) {
    if (!line.starts_with(entry_start)) continue;
    const std::string_view rest = std::string_view(line).substr(entry_start.size());
    const std::optional<double> time = parse_number(rest.substr(0, rest.find('"')));
    if (!time || *time > last_time) return;
    series.entries << line << '\n';
    last_kept_time_ = std::max(last_kept_time_, *time);
  }
}

void VtkSeries::write_frame(const OpenScene& scene) {
  if (scene.time <= last_kept_time_) return;
  auto& [bodies, contacts, scenery, kinematic] = series_;
  add_file(bodies, scene.steps_done, body_points(scene.made));
  add_file(contacts, scene.steps_done, contact_lines(scene.made));
  add_surfaces(scenery, scene, Motion::Static);
  add_surfaces(kinematic, scene, Motion::Kinematic);
  for (Series& series : series_) {
    series.entries << entry_start << number_text(scene.time) << R"(" file=")" << series.newest_file << "\"/>\n";
    if (!series.entries) fail_writing(directory_.path());
  }
}

void VtkSeries::add_file(Series& series, std::int64_t step, const PolyData& data) {
  series.newest_file = file_name(series.name, step);
  directory_.add(series.newest_file, [&](std::ostream& stream) { data.write(stream); });
}

/// Frames share one file for as long as nothing in it moves.
void VtkSeries::add_surfaces(Series& series, const OpenScene& scene, Motion motion) {
  std::vector<PlacedShape> shapes = placed_shapes(scene.made, motion);
  if (!series.newest_file.empty() && shapes == series.shapes) return;
  series.shapes = std::move(shapes);
  add_file(series, scene.steps_done, surfaces(scene.made.world, series.shapes));
}

void VtkSeries::finish() {
  for (Series& series : series_) {
    if (!series.entries.flush() || !series.entries.seekg(0)) fail_writing(directory_.path());
    directory_.add(series.name + ".pvd", [&](std::ostream& stream) {
      stream << "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n";
      for (std::string line; std::getline(series.entries, line);) stream << line << '\n';
      stream << "</Collection>\n</VTKFile>\n";
    });
    series.entries.clear();
    series.entries.seekp(0, std::ios::end);
  }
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
  if (!std::exchange(has_committed_, true)) remove_superseded_files();
  directory_.commit();
}

void VtkSeries::publish() {
  finish();
  commit();
}

}  // namespace scree::tools

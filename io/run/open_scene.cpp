#include "run/open_scene.hpp"

#include <utility>

#include "gltf/load_gltf.hpp"
#include "run/snapshot_file.hpp"

namespace scree::tools {

void OpenScene::step() {
  made.step(dt, substeps);
  count_step();
}

void OpenScene::count_step() {
  time += static_cast<double>(dt);
  ++steps_done;
  levels = count_levels(made.world.profile(), *processes);
  csv_digests.emplace();
  if (steps_left > 0) --steps_left;
}

OpenScene open_scene(const std::filesystem::path& path, const Execution& execution) {
  if (is_snapshot(path)) return open_snapshot(path, execution);
  return open_scene(is_gltf_path(path) ? load_gltf(path) : load_scene(path), execution);
}

OpenScene open_scene(Scene scene, const Execution& execution, const std::vector<bool>& left_out) {
  OpenScene opened{.made = make_world(scene, execution, left_out),
                   .dt = scene.dt,
                   .substeps = scene.substeps,
                   .hit_speed = scene.hit_speed,
                   .steps_left = scene.steps};
  opened.warnings = std::move(scene.warnings);
  opened.names = std::move(scene.names);
  opened.other_files = std::move(scene.places.shape_files);
  return opened;
}

}  // namespace scree::tools

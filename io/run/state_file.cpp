#include "run/state_file.hpp"

namespace scree::tools {

void start_state_row(const OpenScene& scene, BodyId body, std::string& row) {
  row.clear();
  append_number(row, scene.steps_done);
  append_all(row, scene.made.id_of(body), scene.made.name_of(body, scene.names));
  for_each_number(scene.made.world.state(body), [&](auto number) { append_fields(row, number); });
}

void StateFile::make_rows(const OpenScene& scene, const Processes::Write& write) {
  const SceneWorld& made = scene.made;
  const auto id_at = [&](std::size_t i) { return made.id_of(made.bodies()[i]); };
  const auto make = [&](std::size_t i, std::string& row) {
    start_state_row(scene, made.bodies()[i], row);
    row += '\n';
  };
  scene.processes->merge({made.bodies().size(), id_at, make}, write);
}

}  // namespace scree::tools

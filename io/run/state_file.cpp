#include "run/state_file.hpp"

namespace scree::tools {

void StateFile::make_rows(const OpenScene& scene, const Processes::Write& write) {
  const std::string step = number_text(scene.steps_done);
  const SceneWorld& made = scene.made;
  const auto id_at = [&](std::size_t i) { return made.id_of(made.bodies()[i]); };
  const auto make = [&](std::size_t i, std::string& row) {
    append_all(row = step, id_at(i), made.name_of(made.bodies()[i], scene.names));
    for_each_number(made.world.state(made.bodies()[i]), [&](auto number) { append_fields(row, number); });
    row += '\n';
  };
  scene.processes->merge({made.bodies().size(), id_at, make}, write);
}

}  // namespace scree::tools

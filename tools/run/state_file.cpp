#include "run/state_file.hpp"

namespace scree::tools {

void StateFile::write_rows(const OpenScene& scene) {
  const std::string step = number_text(scene.steps_done);
  std::string row;
  for (const BodyId body : scene.made.bodies()) {
    append_all(row = step, scene.made.id_of(body), scene.made.name_of(body, scene.names));
    for_each_number(scene.made.world.state(body), [&](auto number) { append_fields(row, number); });
    file().write(row += '\n');
  }
}

}  // namespace scree::tools

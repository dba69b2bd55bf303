// Prints the state hash of each scene file that it is given, for .ci/full. It is far quicker to build than `scree`.
#include <iostream>

#include "scene/scene_world.hpp"

int main(int count, char** paths) try {
  for (int i = 1; i < count; ++i) {
    const scree::tools::Scene scene = scree::tools::load_scene(paths[i]);
    scree::tools::SceneWorld made = scree::tools::make_world(scene, {.threads = 1});
    for (int step = 0; step < 40; ++step) made.step(scene.dt, scene.substeps);
    std::cout << std::hex << made.world.state_hash() << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "scene_hashes: " << error.what() << '\n';
  return 1;
}

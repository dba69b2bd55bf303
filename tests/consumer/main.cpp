// Uses Scree from another project. The hull needs Qhull, and the error must cross from the library.
#include <cmath>
#include <scree/executor.hpp>
#include <scree/scree.hpp>

#if __has_include(<parallel/team.hpp>) || __has_include(<simd/lanes.hpp>) || __has_include(<step/simulation.hpp>)
#error "An internal folder is on the include path"
#endif

int main() {
  scree::World world({.threads = 2});
  world.add_body({.shape = world.add_shape(scree::Plane{}), .motion = scree::Motion::Static});
  const scree::ShapeId rock = world.add_shape(scree::Hull{{{-1, 0, -1}, {1, 0, -1}, {0, 0, 1}, {0, 1, 0}}});
  const scree::BodyId body = world.add_body({.shape = rock, .position = {0, 1, 0}});
  for (int i = 0; i < 90; ++i) world.step(1.0F / 60);
  try {
    world.remove_shape(rock);
  } catch (const scree::Error&) {
    return std::abs(world.position(body).y) < 0.01 ? 0 : 1;
  }
  return 1;
}

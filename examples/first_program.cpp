// Drops a crate on the ground.
#include <cstdio>
#include <scree/scree.hpp>

int main() {
  scree::World world;
  world.add_body({.shape = world.add_shape(scree::Plane{}), .motion = scree::Motion::Static});
  auto crate =
      world.add_body({.shape = world.add_shape(scree::Box{.half_extents = {0.5, 0.5, 0.5}}), .position = {0, 4, 0}});
  for (int i = 0; i < 120; ++i) world.step(1.0F / 60);
  auto height = world.position(crate).y;
  std::printf("The crate's centre is %.2f m above the ground.\n", height);
}

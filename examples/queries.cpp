// Asks a world what is where.
#include <cstdio>
#include <scree/scree.hpp>

int main() {
  scree::World world;
  world.add_body({.shape = world.add_shape(scree::Plane{}), .motion = scree::Motion::Static});
  world.add_body({.shape = world.add_shape(scree::Box{}), .position = {0, 0.5, 0}});

  if (const auto hit = scree::cast_ray(world, {.origin = {0, 5, 0}, .direction = {0, -1, 0}}))
    std::printf("The ray meets the crate after %.2f m.\n", hit->distance);

  const scree::PlacedShape ball{.shape = world.add_shape(scree::Sphere{0.25F}), .position = {-3, 0.5, 0}};
  if (const auto hit = scree::cast_shape(world, {.start = ball, .direction = {1, 0, 0}}))
    std::printf("The ball can move %.2f m.\n", hit->distance);

  const auto movers = scree::overlap_box(world, {.low = {-2, -2, -2}, .high = {2, 2, 2}}, {.statics = false});
  std::printf("Bodies in the box that can move: %zu.\n", movers.size());
}

// Walks a character up a step, and jumps.
#include <cstdio>
#include <scree/scree.hpp>

int main() {
  scree::World world;
  world.add_body({.shape = world.add_shape(scree::Plane{}), .motion = scree::Motion::Static});
  world.add_body(
      {.shape = world.add_shape(scree::Box{{4, 0.25F, 4}}), .motion = scree::Motion::Static, .position = {6, 0, 0}});

  scree::Character hero{.position = {0, 0.9, 0}};
  scree::attach_body(world, hero);
  hero.forces.set("wind", {.value = {0, 0, 40}});

  constexpr float dt = 1.0F / 60;
  for (int frame = 1; frame <= 120; ++frame) {
    hero.controlled_velocity = {3, 0, 0};
    if (frame == 70 && hero.ground) hero.physical_velocity.y += 4;
    scree::move_characters(world, {&hero, 1}, dt);
    world.step(dt);
    if (frame % 30 == 0)
      std::printf("x = %.2f m, y = %.2f m, %s\n", hero.position.x, hero.position.y,
                  hero.ground ? "on the ground" : "in the air");
  }
}

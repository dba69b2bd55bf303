// Kinematic rollers, whose surface moves but stays where it is.
#include "support/worlds.hpp"

namespace scree {
namespace {

TEST(Rollers, CarryACrateAtTheSpeedOfTheirSurface) {
  constexpr float radius = 0.025F;
  for (const float speed : {0.1F, 0.5F, 2.0F}) {
    for (const bool is_capsule : {false, true}) {
      World world = awake_world();
      const ShapeId roller =
          is_capsule ? world.add_shape(Capsule{radius, 0.3F}) : world.add_shape(Cylinder{radius, 0.3F});
      for (int i = -4; i < 40; ++i) {
        world.add_body({.shape = roller,
                        .motion = Motion::Kinematic,
                        .position = {0.075 * i, -radius, 0},
                        .orientation = axis_angle({1, 0, 0}, pi / 2),
                        .angular_velocity = {0, 0, -speed / radius}});
      }
      const BodyId crate = add(world, Box{{0.2F, 0.1F, 0.15F}}, {.position = {0, 0.1, 0}, .velocity = {speed, 0, 0}});
      run(world, 60);
      EXPECT_NEAR(world.position(crate).x, speed, speed / 50) << speed << ", " << is_capsule;
      EXPECT_NEAR(world.position(crate).y, 0.1, 5e-4) << speed << ", " << is_capsule;
    }
  }
}

}  // namespace
}  // namespace scree

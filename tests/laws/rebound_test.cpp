// With no restitution, a body that lands on others stays down, however light they are.
#include <algorithm>

#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

/// Runs for a second, and gives the body's greatest height after it first comes down to `rest`, over that.
double rebound_of(World& world, BodyId body, double rest, double drop) {
  double highest = -drop;
  bool has_landed = false;
  for (int step = 0; step < 60; ++step) {
    const float falling_speed = -world.velocity(body).y;
    world.step(frame);
    has_landed = has_landed || -world.velocity(body).y < falling_speed;
    if (has_landed) highest = worse(highest, world.position(body).y - rest);
  }
  EXPECT_TRUE(has_landed);
  return highest;
}

TEST(Rebound, CrateStaysDownOnABoardOfAnyMass) {
  constexpr double drop = 0.5;
  for (const float mass : {2.0F, 6.0F, 20.0F, 60.0F, 200.0F, 2000.0F}) {
    World world = awake_world();
    add_floor(world);
    add(world, Box{{0.4F, 0.01F, 0.4F}}, {.position = {0, 0.01, 0}, .mass = 2.0F});
    const BodyId crate = add(world, Box{{0.25F, 0.25F, 0.25F}}, {.position = {0.03, 0.27 + drop, 0}, .mass = mass});
    EXPECT_LT(rebound_of(world, crate, 0.27, drop), 0.05 * drop) << mass;
    EXPECT_NEAR(world.position(crate).y, 0.27, 0.001) << mass;
  }
}

TEST(Rebound, StackThatIsDroppedWholeStaysDown) {
  World world = awake_world();
  add_floor(world);
  const std::vector<BodyId> stack = add_stack(world, 10, {0, 0.5, 0});
  EXPECT_LT(rebound_of(world, stack.back(), 9.5, 0.5), 0.005);
}

TEST(Rebound, LoadsOfAnySizeStayDownOnLighterBodies) {
  tools::Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const auto side = static_cast<float>(std::pow(10, random.uniform(-1.5, 0.3)));
    const auto ratio = static_cast<float>(std::pow(10, random.uniform(0, 2.5)));
    const int count = 1 + trial % 3;
    const double drop = random.uniform(0.2, 0.8);
    World world = awake_world();
    add_floor(world);
    const float mass = world.mass_properties(add_stack(world, count, {}, side).back()).mass;
    const double rest = side * (count + 0.5);
    const BodyDefinition falling{.position = {0, rest + drop, 0}, .mass = ratio * mass};
    const BodyId load =
        trial % 2 == 0 ? add(world, Sphere{side / 2}, falling) : add(world, Box{Vec3{1, 1, 1} * side / 2}, falling);
    EXPECT_LT(rebound_of(world, load, rest, drop), 0.05 * drop) << trial << ": " << side << " m, " << ratio << ":1";
  }
}

TEST(Rebound, CrateStaysDownOnARisingLift) {
  constexpr float speed = 2;
  World world = awake_world();
  const Vec3 up{0, speed, 0};
  add(world, Box{{2, 0.5F, 2}}, {.motion = Motion::Kinematic, .position = {0, -0.5, 0}, .velocity = up});
  add(world, Box{{0.6F, 0.07F, 0.4F}}, {.position = {0, 0.07, 0}, .velocity = up, .mass = 20.0F});
  const BodyId crate = add(world, Box{{0.3F, 0.3F, 0.3F}}, {.position = {0, 0.94, 0}, .velocity = up, .mass = 400.0F});
  run(world, 20);
  for (int step = 21; step <= 90; ++step) {
    world.step(frame);
    ASSERT_NEAR(world.position(crate).y, 0.44 + speed * frame * static_cast<float>(step), 0.015) << step;
  }
  EXPECT_NEAR(world.velocity(crate).y, speed, 0.005);
}

}  // namespace
}  // namespace scree

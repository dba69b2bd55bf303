// Bodies come to rest where their geometry says.
#include <algorithm>
#include <vector>

#include "support/worlds.hpp"

namespace scree {
namespace {

/// Drops `upper` by 5 cm onto `lower`, whose top is at `top`.
void expect_rests_on(World& world, const BodyDefinition& lower, double top, const Specimen& upper, bool lower_first) {
  const Position rest{0, top + upper.half_height, 0};
  const Quat lying = axis_angle({0, 1, 0}, 0.5F) * upper.lying;
  if (lower_first) world.add_body(lower);
  const BodyId body =
      world.add_body({.shape = upper.shape, .position = rest + Position{0, 0.05, 0}, .orientation = lying});
  if (!lower_first) world.add_body(lower);
  // Round on round is an unstable balance, so this is long enough to settle but not for rounding error to grow.
  run(world, 45);
  EXPECT_NEAR(world.position(body).y, rest.y, 0.003);
  EXPECT_TRUE(is_close(world.position(body), rest, 0.01));
  EXPECT_LT(length(world.velocity(body)), 0.02);
}

void expect_every_pair_rests(Motion motion) {
  for (std::size_t pair = 0; pair < specimen_count * specimen_count; ++pair) {
    for (const bool lower_first : {true, false}) {
      World world = awake_world();
      add_floor(world);
      const auto specimens = add_specimens(world);
      const Specimen& lower = specimens[pair / specimen_count];
      const Specimen& upper = specimens[pair % specimen_count];
      SCOPED_TRACE(testing::Message() << upper.name << " on " << lower.name << (lower_first ? "" : ", upper first"));
      expect_rests_on(
          world,
          {.shape = lower.shape, .motion = motion, .position = {0, lower.half_height, 0}, .orientation = lower.lying},
          2 * lower.half_height, upper, lower_first);
    }
  }
}

TEST(Resting, EveryShapeRestsOnEveryStaticShape) { expect_every_pair_rests(Motion::Static); }

TEST(Resting, EveryShapeRestsOnEveryKinematicShape) { expect_every_pair_rests(Motion::Kinematic); }

TEST(Resting, EveryShapeRestsOnEveryDynamicShape) { expect_every_pair_rests(Motion::Dynamic); }

// The order of the contacts feeds this sway a little, so it grows unless their damping outweighs that.
TEST(Resting, NudgedPyramidStopsSwaying) {
  for (int height = 5; height <= 12; ++height) {
    World world = awake_world();
    add(world, Box{{20, 1, 20}}, {.motion = Motion::Static, .position = {0, -1, 0}});
    std::vector<BodyId> cubes;
    for (int level = 0; level < height; ++level) {
      for (int i = 0; i < height - level; ++i)
        cubes.push_back(add(world, Box{}, {.position = {i - (height - level - 1) / 2.0, level + 0.5, 0}}));
    }
    world.set_velocity(cubes.back(), {0, 0, 0.02F});
    run(world, 900);
    double fastest = 0;
    for (int step = 0; step < 60; ++step) {
      world.step(frame);
      fastest = std::max<double>(fastest, top_speed(world, cubes));
    }
    EXPECT_LT(fastest, 0.001) << height << " high";
  }
}

TEST(Resting, EveryShapeRestsOnAPlaneThatIsOffsetTurnedAndMoved) {
  for (std::size_t kind = 0; kind < specimen_count; ++kind) {
    for (const Motion motion : {Motion::Static, Motion::Kinematic}) {
      for (const bool plane_first : {true, false}) {
        World world = awake_world();
        const Specimen specimen = add_specimens(world)[kind];
        SCOPED_TRACE(specimen.name);
        const BodyDefinition plane{.shape = world.add_shape(Plane{{5, 0, 0}, 2}),
                                   .motion = motion,
                                   .position = {7, 1, -4},
                                   .orientation = axis_angle({0, 0, 1}, pi / 2)};
        expect_rests_on(world, plane, 3, specimen, plane_first);
      }
    }
  }
}

TEST(Resting, TumblingCubesSettleOnAFace) {
  World world = awake_world();
  add_floor(world);
  Hull corners;
  for (const Position& point : lattice(2, 2, 1)) corners.points.push_back(vector_cast<float>(point));
  const Compound halves{{{world.add_shape(Box{{0.25F, 0.5F, 0.5F}}), {2.75F, 0, 0}},
                         {world.add_shape(Box{{0.5F, 0.25F, 0.5F}}), {3.25F, 0, 0}, axis_angle({0, 0, 1}, pi / 2)}}};
  std::vector<BodyId> cubes;
  double x = 0;
  // The hull and the compound are not centred on their origins.
  for (const ShapeId shape : {world.add_shape(Box{}), world.add_shape(corners), world.add_shape(halves)}) {
    cubes.push_back(world.add_body({.shape = shape,
                                    .position = {x += 20, 5, 0},
                                    .orientation = axis_angle({1, 2, 3}, 1),
                                    .angular_velocity = {3, -2, 5}}));
  }
  run(world, 360);
  for (const BodyId cube : cubes) EXPECT_NEAR(centre_of(world, cube).y, 0.5, 0.002);
  EXPECT_LT(top_speed(world, cubes), 1e-3);
}

TEST(Resting, PlankTipsOnlyWhenItsCentreOfMassIsPastTheEdge) {
  for (const float overhang : {-0.05F, 0.05F}) {
    World world = awake_world();
    add(world, Box{{2, 0.5F, 2}}, {.motion = Motion::Static, .position = {-2, -0.5, 0}});
    const BodyId plank =
        add(world, Box{{1, 0.1F, 0.3F}}, {.position = {-0.4, 0.1, 0}, .centre_of_mass = Vec3{0.4F + overhang, 0, 0}});
    run(world, 180);
    if (overhang > 0) {
      EXPECT_LT(world.position(plank).y, -1);
    } else {
      EXPECT_TRUE(is_close(world.position(plank), {-0.4, 0.1, 0}, 0.002));
    }
  }
}

TEST(Resting, BallRestsInsideAHollowCompound) {
  World world = awake_world();
  add_floor(world);
  const ShapeId wall = world.add_shape(Box{{0.1F, 1, 1}});
  add(world,
      Compound{{{wall, {0, 0.1F, 0}, axis_angle({0, 0, 1}, pi / 2)}, {wall, {-1, 1.2F, 0}}, {wall, {1, 1.2F, 0}}}});
  const BodyId ball = add(world, Sphere{}, {.position = {0, 3, 0}});
  run(world, 120);
  EXPECT_TRUE(is_close(world.position(ball), {0, 0.7, 0}, 0.005));
}

TEST(Resting, StackIsCalmWhileTheStepChanges) {
  World world = awake_world();
  add_floor(world);
  const auto stack = add_stack(world, 5);
  run(world, 120);
  double fastest = 0;
  for (int round = 0; round < 40; ++round) {
    for (const float dt : {1.0F / 30, 1.0F / 240, 1.0F / 60, 1.0F / 1000}) {
      world.step(dt, round % 2 == 0 ? 4 : 8);
      fastest = worse(fastest, top_speed(world, stack));
    }
  }
  // Impulses carried over unscaled would throw the stack up at g × 1/30 s = 0.3 m/s or more.
  EXPECT_LT(fastest, 0.1);
  EXPECT_TRUE(is_close(world.position(stack.back()), {0, 4.5, 0}, 0.01));
}

TEST(Resting, NewShapeReplacesTheOldContacts) {
  World world = awake_world();
  add_floor(world);
  const BodyId body = add(world, Box{}, {.position = {0, 0.5, 0}});
  for (const float radius : {0.2F, 0.7F}) {
    run(world, 60);
    world.set_shape(body, world.add_shape(Sphere{radius}));
    run(world, 60);
    EXPECT_TRUE(is_close(world.position(body), {0, radius, 0}, 0.002));
  }
}

}  // namespace
}  // namespace scree

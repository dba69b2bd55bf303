// Faults that users of other engines report, each as a small scene with the right answer.
#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

void expect_stack_stands(const Position& foot) {
  World world = awake_world();
  add_floor(world);
  const auto stack = add_stack(world, 10, foot);
  run(world, 3600);
  EXPECT_NEAR(world.position(stack.back()).y, 9.5, 0.02);
  for (const BodyId cube : stack) {
    const Position offset = world.position(cube) - foot;
    EXPECT_LT(std::hypot(offset.x, offset.z), 0.005);
  }
  EXPECT_LT(top_speed(world, stack), 0.001);
}

TEST(FieldCases, AwakeStackStands) { expect_stack_stands({}); }

TEST(FieldCases, StackStandsFarFromTheOrigin) { expect_stack_stands({1e6, 0, 1e6}); }

TEST(FieldCases, SlowBodyMovesFarFromTheOrigin) {
  World world = weightless_world();
  const BodyId body = add(world, Box{}, {.position = {1e6, 0, 1e6}, .velocity = {0.001F, 0, 0}});
  run(world, 600);
  EXPECT_TRUE(is_close(world.position(body), {1e6 + 0.01, 0, 1e6}, 1e-4));
}

void expect_light_carries_heavy(float ratio, int substeps, double tolerance) {
  World world = awake_world();
  add_floor(world);
  const BodyId light = add(world, Box{}, {.position = {0, 0.5, 0}});
  const BodyId heavy = add(world, Box{}, {.position = {0, 2, 0}, .density = 1000 * ratio});
  run(world, 600, frame, substeps);
  EXPECT_NEAR(world.position(light).y, 0.5, tolerance);
  EXPECT_NEAR(world.position(heavy).y, 1.5, tolerance);
}

TEST(FieldCases, CubeCarriesAHundredTimesItsMass) { expect_light_carries_heavy(100, World::default_substeps, 0.02); }

TEST(FieldCases, CubeCarriesAThousandTimesItsMassWithSixteenSubsteps) { expect_light_carries_heavy(1000, 16, 0.05); }

/// The height of each rebound of a body that is dropped with its underside at 5 m.
std::vector<double> rebounds(World& world, BodyId body, int steps) {
  std::vector<double> heights;
  for (int step = 0; step < steps; ++step) {
    const bool rising = world.velocity(body).y > 0;
    world.step(frame);
    if (rising && world.velocity(body).y <= 0) heights.push_back(world.position(body).y - 0.5);
  }
  return heights;
}

TEST(FieldCases, ElasticSphereKeepsItsBounceHeight) {
  World world = awake_world();
  add_floor(world);
  const BodyId ball = add(world, Sphere{}, {.position = {0, 5.5, 0}, .material = {.restitution = 1}});
  const auto heights = rebounds(world, ball, 2400);
  EXPECT_GE(heights.size(), 19U);  // 40 s at 2.02 s each
  for (const double height : heights) {
    EXPECT_GE(height, 4.85);
    EXPECT_LE(height, 5.03);
  }
}

TEST(FieldCases, ElasticCubeLandingFlatReboundsWithoutSpin) {
  World world = awake_world();
  add_floor(world);
  const BodyId cube = add(world, Box{}, {.position = {0, 5.5, 0}, .material = {.restitution = 1}});
  const auto heights = rebounds(world, cube, 150);
  ASSERT_EQ(heights.size(), 1U);
  EXPECT_GE(heights[0], 4.85);
  EXPECT_LE(heights[0], 5.03);
  EXPECT_LT(length(world.angular_velocity(cube)), 0.1);
}

TEST(FieldCases, ImpactPassesAlongARowOfSpheres) {
  // The starting gaps put the impact in each quarter of a step.
  for (const double gap : {1.0, 1.006, 1.019, 1.031, 1.044}) {
    SCOPED_TRACE(gap);
    World world = weightless_world();
    std::vector<BodyId> balls{
        add(world, Sphere{}, {.position = {-1 - gap, 0, 0}, .velocity = {3, 0, 0}, .material = elastic})};
    for (int i = 0; i < 3; ++i) {
      balls.push_back(add(world, Sphere{}, {.position = {1.001 * i, 0, 0}, .material = elastic}));
    }
    run(world, 60);
    EXPECT_TRUE(is_close(world.velocity(balls.back()), {3, 0, 0}, 0.06));
    balls.pop_back();
    EXPECT_LT(top_speed(world, balls), 0.06);
  }
}

TEST(FieldCases, BoxSpunAboutItsMiddleAxisFlipsAndKeepsMomentumAndEnergy) {
  World world = weightless_world();
  const BodyId box = add(world, Box{{0.1F, 0.25F, 0.5F}}, {.angular_velocity = {0.1F, 20, 0.1F}});
  const Totals start = totals(world);
  double momentum_error = 0;
  double energy_error = 0;
  int flips = 0;
  float facing = 1;
  for (int step = 0; step < 2400; ++step) {
    world.step(1.0F / 240);
    const Totals now = totals(world);
    momentum_error = worse(momentum_error, length(now.angular_momentum - start.angular_momentum));
    energy_error = worse(energy_error, std::abs(now.kinetic_energy - start.kinetic_energy));
    if (rotate(world.orientation(box), {0, 1, 0}).y * facing < -0.9F) {
      facing = -facing;
      ++flips;
    }
  }
  EXPECT_GE(flips, 5);
  EXPECT_LT(momentum_error / length(start.angular_momentum), 0.002);
  EXPECT_LT(energy_error / start.kinetic_energy, 0.01);
}

BodyId add_slab(World& world, const Slope& slope) {
  return add(world, Box{{0.5F, 0.1F, 0.5F}}, {.position = widen(slope.normal * 0.1F), .orientation = slope.tilt});
}

TEST(FieldCases, SlabDoesNotCreepInsideTheFrictionCone) {
  World world = awake_world();
  const BodyId slab = add_slab(world, Slope(world, 20 * degree));
  const Position start = world.position(slab);
  run(world, 3600);
  EXPECT_TRUE(is_close(world.position(slab), start, 1e-4));
}

TEST(FieldCases, SlabSpeedsUpOutsideTheFrictionCone) {
  World world = awake_world();
  const Slope slope(world, 35 * degree);
  const BodyId slab = add_slab(world, slope);
  run(world, 60);
  const Vec3 before = world.velocity(slab);
  run(world, 60);
  EXPECT_TRUE(is_close(world.velocity(slab) - before, slope.downhill * 0.805F, 0.00805));
}

void expect_sleeper_falls(void (*take_away)(World&, BodyId)) {
  for (const Motion motion : {Motion::Static, Motion::Kinematic}) {
    SCOPED_TRACE(motion == Motion::Static ? "static slab" : "kinematic slab");
    World world = sleepy_world();
    add_floor(world);
    const BodyId slab = add(world, Box{{4, 0.5F, 4}}, {.motion = motion, .position = {0, 4.5, 0}});
    const BodyId cube = add(world, Box{}, {.position = {2, 5.5, 0}});
    run(world, 120);
    ASSERT_FALSE(world.is_awake(cube));
    take_away(world, slab);
    run(world, 30);
    EXPECT_NEAR(5.5 - world.position(cube).y, 1.23, 0.05);
  }
}

TEST(FieldCases, SleeperFallsWhenItsSlabIsRemoved) {
  expect_sleeper_falls([](World& world, BodyId slab) { world.remove_body(slab); });
}

TEST(FieldCases, SleeperFallsWhenItsSlabIsMoved) {
  expect_sleeper_falls([](World& world, BodyId slab) { world.set_pose(slab, {20, 4.5, 0}, {}); });
}

TEST(FieldCases, SleeperFallsWhenItsSlabShrinks) {
  expect_sleeper_falls([](World& world, BodyId slab) { world.set_shape(slab, world.add_shape(Box{})); });
}

TEST(FieldCases, MillimetreCubesStack) {
  World world({.length_scale = 0.002F, .sleep = false, .threads = 1});
  add_floor(world);
  const auto stack = add_stack(world, 5, {}, 0.002F);
  run(world, 10'000, 1e-4F);
  EXPECT_TRUE(is_close(world.position(stack.back()), {0, 0.009, 0}, 1e-4));
}

TEST(FieldCases, HullWithoutVolumeIsRefusedByName) {
  tools::Random random(1);
  std::vector<Vec3> coplanar(100);
  std::vector<Vec3> collinear(50);
  for (Vec3& point : coplanar) {
    const Vec3 p = vector_cast<float>(random.in_ball());
    point = {p.x, 0.3F * p.x - 0.7F * p.z, p.z};
  }
  for (Vec3& point : collinear) point = Vec3{1, 2, 3} * static_cast<float>(random.uniform());
  World world = awake_world();
  for (const auto& points : {coplanar, collinear, std::vector<Vec3>(8, {1, 2, 3})}) {
    EXPECT_TRUE(refuses(world, "points", [&] { world.add_shape(Hull{points}); })) << points.size() << " points";
  }
}

TEST(FieldCases, HullOfNoisyRepeatedCornersIsACube) {
  tools::Random random(2);
  Hull hull;
  for (int copy = 0; copy < 10; ++copy) {
    for (const Position& corner : lattice(2, 2, 1)) {
      hull.points.push_back(vector_cast<float>(corner + random.in_box({1e-7, 1e-7, 1e-7})));
    }
  }
  World world = awake_world();
  EXPECT_NEAR(world.shape_properties(world.add_shape(hull)).volume, 1, 1e-4);
}

TEST(FieldCases, HundredThousandPouredSpheresStayInTheBin) {
  constexpr float half_width = 52.6F;
  World world = awake_world();
  add_bin(world, half_width, 20);
  const ShapeId ball = world.add_shape(Sphere{});
  tools::Random random(3);
  std::vector<BodyDefinition> definitions;
  for (const Position& point : lattice(100, 10, 1.05)) {
    const Position velocity = Position{0, -3, 0} + random.in_box({1, 0, 1});
    definitions.push_back({.shape = ball, .position = point, .velocity = vector_cast<float>(velocity)});
  }
  const auto balls = world.add_bodies(definitions);
  run(world, 60);

  // In this second, a sphere without contacts would have gone 8 m down.
  std::size_t inside = 0;
  for (const BodyState& state : states_of(world, balls)) {
    const auto [x, y, z] = state.position;
    inside += std::abs(x) < half_width - 0.45 && std::abs(z) < half_width - 0.45 && y > 0.45 && y < 11 ? 1 : 0;
  }
  EXPECT_EQ(inside, 100'000U);
  EXPECT_GT(world.profile().contacts, 100'000U);
}

/// A road along x whose top is at y = 0. It has a seam down the middle, and one across every `pitch` metres.
void add_road(World& world, float pitch, bool as_compound) {
  const ShapeId tile = world.add_shape(Box{{pitch / 2, 0.5F, 1}});
  Compound road;
  for (int i = 0; static_cast<float>(i) * pitch < 25; ++i) {
    for (const float z : {-1.0F, 1.0F}) road.children.push_back({tile, {static_cast<float>(i) * pitch - 2, -0.5F, z}});
  }
  if (as_compound) {
    add(world, road, {.motion = Motion::Static});
    return;
  }
  for (const Compound::Child& child : road.children) {
    world.add_body({.shape = tile, .motion = Motion::Static, .position = widen(child.position)});
  }
}

template <class Geometry>
void expect_smooth_ride(bool on_compound, const Geometry& geometry, BodyDefinition definition) {
  for (const float pitch : {0.1F, 1.0F, 3.0F}) {
    SCOPED_TRACE(testing::Message() << "tiles of " << pitch << " m");
    World world = awake_world();
    add_road(world, pitch, on_compound);
    definition.position = {0, 0.5, 0.05};
    definition.velocity = {10, 0, 0};
    const BodyId body = add(world, geometry, definition);
    double hop = 0;
    for (int step = 0; step < 120; ++step) {
      world.step(frame);
      hop = worse(hop, std::abs(world.velocity(body).y));
    }
    EXPECT_LT(hop, 0.01);
    EXPECT_TRUE(is_close(world.velocity(body), {10, 0, 0}, 0.05));
  }
}

TEST(FieldCases, SphereRollsSmoothlyOverACompoundOfFlushBoxes) {
  expect_smooth_ride(true, Sphere{}, {.angular_velocity = {0, 0, -20}});
}

TEST(FieldCases, BoxSlidesSmoothlyOverACompoundOfFlushBoxes) { expect_smooth_ride(true, Box{}, {.material = ice}); }

TEST(FieldCases, SphereRollsSmoothlyOverSeparateFlushBoxes) {
  expect_smooth_ride(false, Sphere{}, {.angular_velocity = {0, 0, -20}});
}

TEST(FieldCases, BoxSlidesSmoothlyOverSeparateFlushBoxes) { expect_smooth_ride(false, Box{}, {.material = ice}); }

}  // namespace
}  // namespace scree

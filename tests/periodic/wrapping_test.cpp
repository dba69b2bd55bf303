// Bodies meet across the faces of a box as they would anywhere else.
#include <gtest/gtest.h>

#include <sstream>

#include "periodic/boxes.hpp"

namespace scree {
namespace {

TEST(Periodic, AFreeBodyComesBackByTheOppositeFace) {
  World world = periodic(weightless_world(), {.min = {-1, 0, 2}, .max = {1, 1, 5}, .axes = {true, false, true}});
  const BodyId ball = add(world, Sphere{0.1F}, {.position = {0, 0, 3}, .velocity = {5, 7, -4}});
  const BodyId speck = world.add_body({.position = {0, 0, 3}, .velocity = {5, 7, -4}, .mass = 1, .particle = true});
  run(world, 8, 0.125F);
  for (const BodyId body : {ball, speck}) {
    EXPECT_TRUE(is_close(periodic_offset(world, {1, 7, 2}, world.position(body)), {}, 1e-9));
    EXPECT_LE(std::abs(world.position(body).x), 1 + 1e-9);
    EXPECT_EQ(world.velocity(body), (Vec3{5, 7, -4}));
  }
  const BodyId far = add(world, Sphere{0.1F}, {.position = {2000.5, -9, -299}});
  EXPECT_TRUE(is_close(world.position(far), {0.5, -9, 4}, 1e-9));
}

/// The states of two bodies that have met at `place`, with their positions measured from there.
std::array<BodyState, 2> collide_at(const Position& place, const std::optional<PeriodicBox>& box, std::size_t first,
                                    std::size_t second) {
  World world = weightless_world();
  set_periodic_box(world, box);
  const std::vector<ShapeId> shapes = add_grain_shapes(world, mm);
  tools::Random random(first * 8 + second);
  const Material material{.friction = 0.4F, .restitution = 0.5F};
  const auto throw_in = [&](std::size_t shape, const Position& from) {
    return world.add_body({.shape = shapes[shape],
                           .position = place + from * double{mm},
                           .orientation = random.orientation(),
                           .velocity = vector_cast<float>(from) * -0.05F,
                           .material = material});
  };
  const std::array bodies{throw_in(first, {-0.7, -0.6, -0.5}), throw_in(second, {0.6, 0.7, 0.6})};
  run(world, 25, 1e-3F);
  std::array<BodyState, 2> states{world.state(bodies[0]), world.state(bodies[1])};
  for (BodyState& state : states) state.position = periodic_offset(world, place, state.position);
  return states;
}

TEST(Periodic, EveryPairOfShapesCollidesAcrossACornerAsInOpenSpace) {
  // In the smaller box the bodies are wide.
  for (const double side : {16.0 * mm, 4.5 * mm}) {
    for (std::size_t first = 0; first < grain_shape_count; ++first) {
      for (std::size_t second = first; second < grain_shape_count; ++second) {
        SCOPED_TRACE(testing::Message() << first << " and " << second << " in " << side);
        const auto open = collide_at({}, std::nullopt, first, second);
        const auto wrapped = collide_at({}, cube_of(side), first, second);
        ASSERT_GT(length(open[0].velocity - Vec3{0.035F, 0.03F, 0.025F}), 0.005F);
        for (std::size_t i = 0; i < 2; ++i) {
          EXPECT_TRUE(is_close(wrapped[i].velocity, open[i].velocity, 5e-4));
          EXPECT_TRUE(is_close(wrapped[i].position, open[i].position, 0.01 * mm));
        }
      }
    }
  }
}

World gas_of_all_shapes(const Position& offset, int threads = 1, int across = 4) {
  World world = periodic(World({.gravity = {}, .threads = threads}), cube_of(2.0 * mm * across));
  const Gas gas{.across = across, .speed = 0.1F, .material = {.friction = 0.3F, .restitution = 0.8F}};
  for (BodyDefinition body : gas_in(world, add_grain_shapes(world, mm), gas)) {
    body.position += offset;
    world.add_body(body);
  }
  return world;
}

TEST(Periodic, ATranslatedGasMovesAlikeAndKeepsItsMomentum) {
  World first = gas_of_all_shapes({});
  const Position momentum = totals(first).momentum;
  const std::vector<BodyState> start = states_of(first, first.bodies());
  run(first, 12, 1e-3F);
  tools::Random random(5);
  for (int trial = 0; trial < 4; ++trial) {
    const Position offset = random.in_box({0.1, 0.1, 0.1});
    World moved = gas_of_all_shapes(offset);
    run(moved, 12, 1e-3F);
    int struck = 0;
    for (const BodyId body : first.bodies()) {
      EXPECT_TRUE(
          is_close(periodic_offset(moved, first.position(body) + offset, moved.position(body)), {}, 0.005 * mm));
      struck += first.velocity(body) != start[body.index].velocity ? 1 : 0;
    }
    EXPECT_GT(struck, 20);
  }
  run(first, 200, 1e-3F);
  // Each grain's is about 3·10⁻⁷ kg·m/s.
  EXPECT_TRUE(is_close(totals(first).momentum, momentum, 1e-11));
}

TEST(Periodic, AGasMatchesTheMiddleOfExplicitCopies) {
  constexpr double side = 6.0 * mm;
  World world = periodic(weightless_world(), cube_of(side));
  World copies = weightless_world();
  const Gas gas{.across = 3, .speed = 0.1F, .material = {.friction = 0.3F, .restitution = 0.8F}, .seed = 3};
  const std::vector<BodyDefinition> bodies = gas_in(world, add_grain_shapes(world, 1.05F * mm), gas);
  add_grain_shapes(copies, 1.05F * mm);
  world.add_bodies(bodies);
  copies.add_bodies(bodies);
  for (const Position& point : lattice(3, 3, side)) {
    const Position shift = point - Position{0, 1.5 * side, 0};
    for (BodyDefinition body : length(shift) > side / 2 ? bodies : std::vector<BodyDefinition>()) {
      body.position += shift;
      copies.add_body(body);
    }
  }
  run(world, 20, 5e-4F);
  run(copies, 20, 5e-4F);
  int struck = 0;
  for (const BodyId body : world.bodies()) {
    EXPECT_TRUE(is_close(periodic_offset(world, copies.position(body), world.position(body)), {}, 0.005 * mm));
    struck += world.velocity(body) != bodies[body.index].velocity ? 1 : 0;
  }
  EXPECT_GT(struck, 10);
}

TEST(Periodic, GrainsThatTravelSeveralBoxesInAStepStillCollide) {
  World world = periodic(weightless_world(), cube_of(20.0 * mm));
  const Vec3 wind{7, -3, 5};
  const auto add_ball = [&](double x, float speed) {
    return add(world, Sphere{mm}, {.position = {x, 0, 0}, .velocity = wind + Vec3{speed, 0, 0}, .material = elastic});
  };
  const BodyId left = add_ball(-2.0 * mm, 0.05F);
  const BodyId right = add_ball(2.0 * mm, -0.05F);
  run(world, 4);
  EXPECT_NEAR(world.velocity(left).x - wind.x, -0.05, 1e-3);
  EXPECT_NEAR(world.velocity(right).x - wind.x, 0.05, 1e-3);
}

TEST(Periodic, ALongRodTouchesTwoImagesOfOneBall) {
  // The rod lies along x, and its ends reach the ball from both sides. The gaps add up to 1 mm.
  World world = periodic(weightless_world(), cube_of(20.0 * mm));
  const BodyId rod = add(world, Capsule{mm, 7.5F * mm},
                         {.position = {10.0 * mm, 0, 0},
                          .orientation = axis_angle({0, 0, 1}, pi / 2),
                          .material = elastic,
                          .locks = {.linear = {false, true, true}, .angular = {true, true, true}}});
  const BodyId ball = add(world, Sphere{mm}, {.velocity = {0.1F, 0, 0}, .material = elastic});
  int reversals = 0;
  float closing = 0.1F;
  for (int step = 0; step < 100; ++step) {
    world.step(1e-3F);
    const double gap = std::abs(periodic_offset(world, world.position(rod), world.position(ball)).x) - 9.5 * mm;
    ASSERT_GT(gap, -0.02 * mm);
    const float now = world.velocity(ball).x - world.velocity(rod).x;
    reversals += now * closing < 0 ? 1 : 0;
    closing = now;
  }
  EXPECT_NEAR(reversals, 10, 1);
  EXPECT_NEAR(std::abs(closing), 0.1, 1e-3);
}

TEST(Periodic, ThreadsSnapshotsAndCheckpointsKeepTheBits) {
  PeriodicBox driven = cube_of(22.0 * mm);
  driven.shear_rate = 40;
  driven.pressure = {0, 50, 0};
  driven.strain_rate = {-1, 0, 0};
  for (const PeriodicBox& box : {cube_of(22.0 * mm), driven}) {
    const auto started = [&](int threads) {
      World world = periodic(gas_of_all_shapes({}, threads, 11), box);
      add(world, Box{{5 * mm, mm / 4, mm / 4}}, {.motion = Motion::Static, .position = {0, mm, mm}});
      run(world, 6, 1e-3F);
      return world;
    };
    World world = started(1);
    World threaded = started(3);
    const Snapshot snapshot(world);
    std::stringstream file;
    write_checkpoint(file, world);
    World resumed = read_checkpoint(file, {.threads = 1}).world;
    EXPECT_EQ(periodic_box(resumed), periodic_box(world));
    EXPECT_EQ(periodic_stress(resumed).value_or(PeriodicStress{}).total(),
              periodic_stress(world).value_or(PeriodicStress{}).total());
    World restored({.threads = 1});
    snapshot.restore(restored);
    run(world, 6, 1e-3F);
    for (World* other : {&threaded, &resumed, &restored}) {
      run(*other, 6, 1e-3F);
      EXPECT_EQ(other->state_hash(), world.state_hash());
    }
  }
}

TEST(Periodic, RefusesWhatCannotRepeat) {
  World world = periodic(sleepy_world(), cube_of(1, {true, false, true}));
  const auto refuses_box = [&](const char* field, const PeriodicBox& box) {
    return refuses(world, field, [&] { set_periodic_box(world, box); });
  };
  EXPECT_TRUE(refuses_box("max", {.max = {1, 0, 1}}));
  EXPECT_TRUE(refuses_box("min", {.min = {NAN, 0, 0}, .max = {1, 1, 1}}));
  EXPECT_TRUE(refuses_box("axes", cube_of(1, {})));
  EXPECT_TRUE(refuses_box("shear_rate", {.max = {1, 1, 1}, .axes = {true, false, true}, .shear_rate = 1}));
  EXPECT_TRUE(refuses_box("gradient_axis", {.max = {1, 1, 1}, .gradient_axis = 0}));
  EXPECT_TRUE(refuses_box("flow_axis", {.max = {1, 1, 1}, .flow_axis = 3}));
  EXPECT_TRUE(refuses_box("pressure", {.max = {1, 1, 1}, .pressure = {-1, 0, 0}}));
  EXPECT_TRUE(refuses_box("pressure", {.max = {1, 1, 1}, .axes = {true, false, true}, .pressure = {0, 1, 0}}));

  const ShapeId large = world.add_shape(Sphere{0.5F});
  const BodyId ball = add(world, Sphere{0.2F});
  const BodyId boulder = world.add_body({.shape = large, .motion = Motion::Static});
  EXPECT_TRUE(refuses(world, "shape", [&] { world.add_body({.shape = large}); }));
  EXPECT_TRUE(refuses(world, "shape", [&] { world.set_shape(ball, large); }));
  EXPECT_TRUE(refuses(world, "shape", [&] { world.set_motion(boulder, Motion::Dynamic); }));
  EXPECT_TRUE(refuses(world, "shape", [&] { add(world, Plane{{1, 0, 0}}, {.motion = Motion::Static}); }));
  EXPECT_TRUE(refuses_box("bodies[0].shape", cube_of(0.3)));
  add_floor(world);
  EXPECT_TRUE(refuses_box("bodies[2].shape", cube_of(1)));
  EXPECT_EQ(periodic_box(world), cube_of(1, {true, false, true}));
}

}  // namespace
}  // namespace scree

// Round bodies on the inside of curved meshes.
#include <gtest/gtest.h>

#include "support/worlds.hpp"

namespace scree {
namespace {

/// An open tube about the y axis, from y = 0 upwards. Its corners are `radius` from the axis.
Mesh tube(float radius, float height, std::uint32_t sides) {
  Mesh mesh;
  for (std::uint32_t side = 0; side < sides; ++side) {
    const Vec3 foot =
        rotate(axis_angle({0, 1, 0}, 2 * pi * static_cast<float>(side) / static_cast<float>(sides)), {radius, 0, 0});
    mesh.vertices.insert(mesh.vertices.end(), {foot, foot + Vec3{0, height, 0}});
    const std::uint32_t next = 2 * ((side + 1) % sides);
    mesh.triangles.insert(mesh.triangles.end(), {{2 * side, next, 2 * side + 1}, {next, next + 1, 2 * side + 1}});
  }
  return mesh;
}

/// It lies along z, with its axis through the origin.
void add_lying_tube(World& world, float radius, std::uint32_t sides) {
  add(world, tube(radius, 2 * radius, sides),
      {.motion = Motion::Static, .position = {0, 0, -radius}, .orientation = axis_angle({1, 0, 0}, pi / 2)});
}

// Each crease takes the square of its angle from the energy, so a finer mesh takes less. With 256 sides or more, one
// swing there and back loses under 7%.
TEST(Hollows, BallSwingsInAFineHalfPipe) {
  for (const auto& [pipe, radius] : {std::pair(0.5F, 0.02F), {3.0F, 0.11F}}) {
    for (const std::uint32_t sides : {256U, 1024U}) {
      World world = awake_world();
      add_lying_tube(world, pipe, sides);
      const double reach = pipe - radius;
      const BodyId ball = add(world, Sphere{radius}, {.position = {reach * std::sin(1.0), -reach * std::cos(1.0), 0}});
      const double first = reach + world.position(ball).y;
      const auto period = static_cast<int>(2 * pi * std::sqrt(1.4 * reach / g) * 1.07 / frame);
      run(world, period * 3 / 4);
      double highest = 0;
      for (int step = 0; step < period / 2; ++step) {
        world.step(frame);
        highest = worse(highest, reach + world.position(ball).y);
      }
      EXPECT_GT(highest, 0.88 * first) << pipe << ", " << sides;
      EXPECT_LT(highest, first) << pipe << ", " << sides;
    }
  }
}

// A rolling ball needs v² = 27 g r / 7 at the bottom.
TEST(Hollows, BallThatIsFastEnoughLoopsTheLoop) {
  constexpr float radius = 0.05F;
  constexpr float reach = 1;
  World world = awake_world();
  add_lying_tube(world, reach + radius, 256);
  const float speed = 1.1F * std::sqrt(27 * g * reach / 7);
  const BodyId ball = add(world, Sphere{radius},
                          {.position = {0, -reach, 0},
                           .velocity = {speed, 0, 0},
                           .angular_velocity = {0, 0, -speed / radius},
                           .material = {.friction = 1}});
  double highest = -reach;
  for (int step = 0; step < 60; ++step) {
    world.step(frame);
    ASSERT_NEAR(length(world.position(ball)), reach, radius / 5) << step;
    highest = worse(highest, world.position(ball).y);
  }
  EXPECT_GT(highest, 0.99 * reach);
}

TEST(Hollows, WheelGoesStraightOverALowRidge) {
  Mesh ground;
  for (const auto& [x, y] : {std::pair(-5.0F, 0.0F), {0.0F, 0.0F}, {0.03F, 0.008F}, {0.06F, 0.0F}, {20.0F, 0.0F}}) {
    const auto next = static_cast<std::uint32_t>(ground.vertices.size());
    ground.vertices.insert(ground.vertices.end(), {{x, y, -2}, {x, y, 2}});
    if (next != 0)
      ground.triangles.insert(ground.triangles.end(), {{next - 2, next - 1, next}, {next - 1, next + 1, next}});
  }
  for (int trial = 0; trial < 20; ++trial) {
    constexpr float radius = 0.3F;
    const float speed = trial % 2 == 0 ? 3 : 10;
    World world = awake_world();
    add(world, ground, {.motion = Motion::Static});
    const BodyId wheel = add(world, Cylinder{radius, 0.1F},
                             {.position = {-0.6 - 0.008 * trial, radius, 0},
                              .orientation = axis_angle({1, 0, 0}, pi / 2),
                              .velocity = {speed, 0, 0},
                              .angular_velocity = {0, 0, -speed / radius}});
    run(world, 30);
    EXPECT_LT(std::hypot(world.angular_velocity(wheel).x, world.angular_velocity(wheel).y), 0.05) << trial;
  }
}

TEST(Hollows, PinLeansInARoundHole) {
  for (int way = 0; way < 6; ++way) {
    World world = awake_world();
    add_floor(world);
    add(world, tube(0.012F, 0.06F, 32), {.motion = Motion::Static});
    const Vec3 axis = rotate(axis_angle({0, 1, 0}, static_cast<float>(way)), {1, 0, 0});
    const BodyId pin =
        add(world, Capsule{0.01F, 0.03F}, {.position = {0, 0.0404, 0}, .orientation = axis_angle(axis, 0.03F)});
    run(world, 120);
    EXPECT_TRUE(is_close(world.position(pin), {0, 0.04, 0}, 0.0025)) << way;
  }
}

}  // namespace
}  // namespace scree

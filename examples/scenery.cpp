// A barrel rolls down a hill of triangles, and a bullet ricochets off a sheet with no thickness.
#include <cstdio>
#include <scree/scree.hpp>

int main() {
  using namespace scree;
  World world;
  HeightField hill{.columns = 41, .rows = 11};
  for (std::uint32_t i = 0; i < hill.columns * hill.rows; ++i) {
    const float x = static_cast<float>(i % hill.columns) - 20;
    hill.heights.push_back(x * x / 100);
  }
  world.add_body({.shape = world.add_shape(hill), .motion = Motion::Static});
  const BodyId barrel = world.add_body(
      {.shape = world.add_shape(Cylinder{}), .position = {-15, 3, 0}, .orientation = axis_angle({1, 0, 0}, 1.5708F)});

  const Mesh sheet{.vertices = {{5, 0, -9}, {5, 0, 9}, {5, 30, 0}}, .triangles = {{0, 1, 2}}};
  world.add_body({.shape = world.add_shape(sheet), .motion = Motion::Static});
  const BodyId bullet = world.add_body({.shape = world.add_shape(Sphere{0.01F}),
                                        .position = {0, 10, 0},
                                        .velocity = {800, 0, 0},
                                        .material = {.restitution = 0.25F},
                                        .bullet = true});

  for (int i = 0; i < 240; ++i) world.step(1.0F / 60);
  std::printf("The barrel rolls at %.1f m/s, and the bullet flies at %.0f m/s.\n", world.velocity(barrel).x,
              world.velocity(bullet).x);
}

#include <array>

#include "robustness/every_feature.hpp"
#include "scene/random.hpp"
#include "scree/equipment.hpp"
#include "scree/periodic.hpp"

namespace scree {

std::uint64_t play_with_grains(const WorldSettings& settings) {
  constexpr float dt = 1.0F / 60;
  constexpr float side = 0.024F;
  World world(settings);
  PeriodicBox box{.max = {side, 0.04, side}, .axes = {true, false, true}};
  set_periodic_box(world, box);
  const ShapeId slab = world.add_shape(Box{{side / 2, 0.001F, side / 2}});
  const BodyId tray =
      world.add_body({.shape = slab, .motion = Motion::Kinematic, .position = {side / 2, 0.001, side / 2}});
  set_trajectory(world, tray, {.frequency = 20, .amplitude = {2e-4F, 3e-4F, 0}});
  const std::array shapes{world.add_shape(Sphere{0.0019F}), world.add_shape(Sphere{0.0017F}),
                          world.add_shape(Capsule{0.0012F, 0.0006F})};
  const std::array materials{Material{.restitution = 0.5F, .youngs_modulus = 5e6F},
                             Material{.youngs_modulus = 7e10F, .surface_energy = 0.05F}, Material{}};
  tools::Random random(2);
  for (int i = 0; i < 288; ++i) {
    const Position place = vector_cast<double>(Vector3<int>{i % 6, i / 36 + 1, i / 6 % 6}) * 0.004;
    world.add_body({.shape = shapes[i % 17 == 0 ? 2 : i % 2],
                    .position = place + random.in_ball() * 1e-4,
                    .density = 2500.0F,
                    .material = materials[i % 5 % 3]});
  }
  const BodyId lid =
      world.add_body({.shape = world.add_shape(Box{{0.005F, 0.001F, 0.005F}}), .position = {0, 0.036, 0}});
  hold_force(world, lid, {{0, -0.02F, 0}, 0.2F});
  for (int step = 0; step < 5; ++step) world.step(dt);

  world.remove_bodies(std::array{tray, lid});
  world.set_gravity({});
  box.axes.y = true;
  box.shear_rate = 10;
  box.pressure.y = 100;
  set_periodic_box(world, box);
  for (int step = 0; step < 3; ++step) world.step(dt);
  return world.state_hash();
}

}  // namespace scree

// Compounds with thin parts land on flush slabs.
#include <gtest/gtest.h>

#include "scenery/grounds.hpp"
#include "support/seeds.hpp"

namespace scree {
namespace {

void pave_with_slabs(World& world, float pitch, bool as_hulls) {
  const Vec3 half{pitch / 2, 0.5F, 12};
  const ShapeId slab = as_hulls ? world.add_shape(Hull{box_mesh(half).vertices}) : world.add_shape(Box{half});
  for (int i = 0; static_cast<float>(i) * pitch < 5; ++i)
    world.add_body({.shape = slab, .motion = Motion::Static, .position = {i * double{pitch} - 1, -0.5, 0}});
}

/// Its runners are 4 mm thick, and their undersides are level with its origin.
Compound sledge_on(World& world, std::uint64_t kind_of_runner, float half_length) {
  constexpr float half = 0.002F;
  const bool is_round = kind_of_runner == 2;
  const ShapeId runner = is_round ? world.add_shape(Capsule{half, half_length})
                                  : world.add_shape(Box{{half_length, half, kind_of_runner == 0 ? 0.01F : half}});
  const Quat lying = is_round ? axis_angle({0, 0, 1}, pi / 2) : Quat{};
  return {{{world.add_shape(Box{{half_length * 0.8F, 0.03F, half_length / 2}}), {0, 0.05F, 0}},
           {runner, {0, half, half_length / 2}, lying},
           {runner, {0, half, -half_length / 2}, lying}}};
}

// Level ice exerts no force along itself.
TEST(Seams, SledgesLandOnThemWithoutCatching) {
  const auto [first, last] = chosen_seeds(1, 300);
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    tools::Random random(seed);
    const auto uniform = [&](double low, double high) { return static_cast<float>(random.uniform(low, high)); };
    World world = awake_world();
    pave_with_slabs(world, seed % 2 == 1 ? 0.1F : 0.5F, seed % 4 >= 2);
    const float half_length = uniform(0.1, 0.4);
    const float tilt = seed % 5 < 2 ? 0 : uniform(0, 0.03);
    const Position start{random.uniform(0, 0.5), random.uniform(0, 0.05) + tilt * half_length * 1.2, 0};
    const Quat leaning = axis_angle(normalized(vector_cast<float>(random.in_ball())), tilt);
    const BodyId sledge = add(world, sledge_on(world, seed % 3, half_length),
                              {.position = start,
                               .orientation = leaning * axis_angle({0, 1, 0}, uniform(-3, 3)),
                               .velocity = {7, 0, 0},
                               .material = ice});
    run(world, 20);
    EXPECT_NEAR(world.velocity(sledge).x, 7, 0.02) << seed;
  }
}

}  // namespace
}  // namespace scree

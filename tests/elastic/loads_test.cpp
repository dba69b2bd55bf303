// Elastic contacts under lasting loads.
#include <limits>

#include "elastic/beads.hpp"

namespace scree {
namespace {

TEST(ElasticLoads, ABeadRestsAtHertzsOverlapAndSleeps) {
  for (const Material& material : {soft, glass}) {
    for (const float radius : {0.002F, 0.01F, 0.5F}) {
      World world = sleepy_world();
      add_floor(world, material);
      const BodyId bead = add_bead(world, radius, {0, radius, 0}, material);
      run(world, 240);
      const double overlap = Theory(radius, material, material).overlap(bead_mass(radius) * g);
      EXPECT_NEAR((radius - world.position(bead).y) / overlap, 1, 0.03) << radius << " " << material.youngs_modulus;
      EXPECT_FALSE(world.is_awake(bead));
    }
  }
}

TEST(ElasticLoads, TheOverlapThatTheModulusAsksForRefinesNothing) {
  const Material jelly{.youngs_modulus = 2e5F};
  World world = awake_world();
  add_floor(world);
  const BodyId bead = add_bead(world, 0.1F, {0, 0.1, 0}, jelly);
  for (int step = 0; step < 180; ++step) {
    world.step(frame);
    ASSERT_EQ(deepest_level_in(world), 0);
  }
  const double overlap = Theory(0.1, jelly, {}).overlap(bead_mass(0.1) * g);
  ASSERT_GT(overlap, 0.04 * 0.2);
  EXPECT_NEAR((0.1 - world.position(bead).y) / overlap, 1, 0.005);
}

TEST(ElasticLoads, EachContactOfAColumnHasHertzsOverlap) {
  for (const auto& [count, sleeps] : {std::pair(2, true), {10, true}, {10, false}}) {
    for (const float radius : {0.002F, 0.01F, 0.1F}) {
      World world = sleeps ? sleepy_world() : awake_world();
      add_floor(world, soft);
      std::vector<BodyId> beads(count);
      for (int i = 0; i < count; ++i) beads[i] = add_bead(world, radius, {0, (2 * i + 1.0) * radius, 0}, soft);
      run(world, 300);
      for (int i = 0; i < count; ++i) {
        const double below = i == 0 ? 0 : world.position(beads[i - 1]).y + radius;
        const double overlap =
            Theory(i == 0 ? radius : radius / 2, soft, soft).overlap((count - i) * bead_mass(radius) * g);
        EXPECT_NEAR((below + radius - world.position(beads[i]).y) / overlap, 1, 0.03)
            << radius << " " << i << " " << sleeps;
      }
    }
  }
}

TEST(ElasticLoads, AWedgedBeadPushesWithHertzsForce) {
  World world = weightless_world();
  set_reports(world, {.contacts = true});
  const BodyId floor = add_floor(world);
  add(world, Plane{{0, -1, 0}}, {.motion = Motion::Static, .position = {0, 0.0198, 0}});
  add_bead(world, 0.01F, {0, 0.0099, 0}, soft);
  run(world, 600, 1e-4F);
  EXPECT_NEAR(-contact_load(world, floor).force.y / Theory(0.01, soft, {}).force(1e-4), 1, 0.01);
}

TEST(ElasticLoads, ASidewaysForceStretchesMindlinsSpringAndNothingCreeps) {
  constexpr float radius = 0.01F;
  const auto weight = static_cast<float>(bead_mass(radius) * g);
  for (const float dt : {1e-4F, 2e-3F, frame}) {
    World world = awake_world();
    add_floor(world, soft);
    const BodyId bead = add(world, Sphere{radius},
                            {.position = {0, radius, 0},
                             .density = bead_density,
                             .material = soft,
                             .locks = {.angular = {true, true, true}}});
    const int steps = std::max(static_cast<int>(0.2F / dt), 120);
    run(world, steps, dt);
    for (int i = 1; i <= 100; ++i) {
      set_force(world, bead, "push", {.force = {0.003F * static_cast<float>(i) * weight, 0, 0}});
      run(world, steps / 100, dt);
    }
    run(world, 4 * steps, dt);
    const double stretch = world.position(bead).x;
    EXPECT_NEAR(stretch * Theory(radius, soft, soft).tangential_stiffness(weight) / (0.3 * weight), 1, 0.03) << dt;
    run(world, 2 * steps, dt);
    EXPECT_NEAR(world.position(bead).x / stretch, 1, 0.005) << dt;
  }
}

TEST(ElasticLoads, EveryWayOfGivingAMaterialGivesItsOverlap) {
  constexpr float radius = 0.05F;
  const Material other{.id = 3, .youngs_modulus = 2e6F, .poisson_ratio = 0.45F};
  const Material named{.id = 4, .youngs_modulus = 5e6F, .poisson_ratio = 0.1F};
  const auto expect_overlap = [&](World& world, BodyId body, const Material& a, const Material& b, double weight) {
    run(world, 120);
    EXPECT_NEAR((radius - world.position(body).y) / Theory(radius, a, b).overlap(weight), 1, 0.01);
  };
  const double weight = bead_mass(radius) * g;
  {
    SCOPED_TRACE("the diagonal of a mesh, and then a pair's own modulus");
    World world = awake_world();
    add(world, Mesh{{{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}}, {{0, 2, 1}, {0, 3, 2}}, {other}},
        {.motion = Motion::Static});
    const BodyId bead = add_bead(world, radius, {0, radius, 0}, named);
    expect_overlap(world, bead, named, other, weight);
    world.set_pair_material(3, 4, Material{.friction = 0});
    expect_overlap(world, bead, named, other, weight);
    world.set_pair_material(3, 4, soft);
    expect_overlap(world, bead, soft, soft, weight);
  }
  {
    SCOPED_TRACE("a clump on a box");
    World world = awake_world();
    add(world, Box{{1, 1, 1}}, {.motion = Motion::Static, .position = {0, -1, 0}});
    const ShapeId sphere = world.add_shape(Sphere{radius});
    Compound clump;
    for (const float side : {-0.1F, 0.1F}) {
      clump.children.push_back({.shape = sphere, .position = {side, 0, 0}, .material = other});
      clump.children.push_back({.shape = sphere, .position = {0, 0, side}, .material = other});
    }
    expect_overlap(world, add(world, clump, {.position = {0, radius, 0}, .mass = 4.0F}), other, {}, g);
  }
  {
    SCOPED_TRACE("the corners of a hooked cube");
    World world = awake_world();
    set_contact_hook(world, [](std::span<PendingContact>) {});
    add_floor(world);
    const BodyId cube = add(world, Box{{radius, radius, radius}},
                            {.position = {0, radius, 0}, .mass = 4.0F, .material = soft, .hooked = true});
    expect_overlap(world, cube, soft, {}, g);
  }
}

TEST(ElasticLoads, ABodyTooSoftToBearItsWeightStaysOnTheFloor) {
  for (const float modulus : {1e-30F, 1.0F, 1e3F}) {
    World world = awake_world();
    add_floor(world);
    const BodyId bead = add_bead(world, 0.1F, {0, 0.3, 0}, {.youngs_modulus = modulus});
    run(world, 240);
    EXPECT_NEAR(world.position(bead).y, 0.05, 0.002) << modulus;
  }
}

TEST(ElasticLoads, BeadsPlacedInEachOtherPartWithoutSpeed) {
  for (const float dt : {1e-6F, 1e-3F, frame}) {
    World world = weightless_world();
    const BodyId a = add_bead(world, 0.01F, {}, glass);
    const BodyId b = add_bead(world, 0.01F, {0.015, 0, 0}, glass);
    run(world, 60, dt);
    EXPECT_GT(world.position(b).x - world.position(a).x, 0.01999) << dt;
    EXPECT_LT(length(world.velocity(b)), 0.01) << dt;
  }
}

TEST(ElasticLoads, BadMaterialsAreRefused) {
  World world = sleepy_world();
  const auto is_refused = [&](const char* field, const Material& material) {
    return refuses(world, field, [&] { world.define_material(material); });
  };
  for (const float bad : {-1.0F, std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::infinity()}) {
    EXPECT_TRUE(is_refused("youngs_modulus", {.youngs_modulus = bad}));
    EXPECT_TRUE(is_refused("poisson_ratio", {.poisson_ratio = bad}));
    EXPECT_TRUE(is_refused("surface_energy", {.surface_energy = bad}));
  }
  EXPECT_TRUE(is_refused("poisson_ratio", {.poisson_ratio = 0.51F}));
}

}  // namespace
}  // namespace scree

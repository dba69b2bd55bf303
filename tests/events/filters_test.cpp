// Categories, masks, groups and pairs that are switched off.
#include <functional>

#include "events/observers.hpp"

namespace scree {
namespace {

TEST(Filters, OverlappingBodiesTouchExactlyWhenTheRulesAllow) {
  World world = reporting(weightless_world());
  Random random(8);
  const auto specimens = add_specimens(world);
  const auto any_filter = [&] {
    return CollisionFilter{.category = static_cast<std::uint32_t>(random.below(8) << 29U),
                           .mask = static_cast<std::uint32_t>(random.below(8) << 29U),
                           .group = static_cast<std::int32_t>(random.below(5)) - 2};
  };
  const auto any_body = [&] {
    return world.add_body({.shape = specimens[random.below(specimen_count)].shape,
                           .motion = random.below(4) == 0 ? static_cast<Motion>(random.below(3)) : Motion::Dynamic,
                           .position = random.in_ball() * 0.05,
                           .filter = any_filter()});
  };
  std::vector<BodyId> bodies(24);
  std::ranges::generate(bodies, any_body);
  const auto pick = [&]() -> BodyId& { return bodies[random.below(bodies.size())]; };
  std::set<BodyPairEvent> off;
  for (int round = 0; round < 20; ++round) {
    for (int edit = 0; edit < 40; ++edit) {
      const BodyId a = pick();
      const BodyId b = pick();
      if (a >= b) continue;
      const bool enabled = random.below(2) == 0;
      world.set_pair_enabled(b, a, enabled);
      off.insert({a, b});
      if (enabled) off.erase({a, b});
    }
    world.set_filter(pick(), any_filter());
    BodyId& replaced = pick();
    world.remove_body(replaced);
    replaced = any_body();
    for (const BodyId body : bodies) world.set_state(body, {.position = random.in_ball() * 0.05});
    world.step(frame);

    std::set<BodyPairEvent> expected;
    for (const BodyId a : bodies) {
      for (const BodyId b : bodies) {
        if (a >= b) continue;
        ASSERT_EQ(world.is_pair_enabled(a, b), !off.contains({a, b}));
        const CollisionFilter x = world.filter(a);
        const CollisionFilter y = world.filter(b);
        bool collide = (x.category & y.mask) != 0 && (y.category & x.mask) != 0;
        if (x.group == y.group && x.group != 0) collide = x.group > 0;
        const bool one_moves = world.motion(a) == Motion::Dynamic || world.motion(b) == Motion::Dynamic;
        if (collide && one_moves && !off.contains({a, b})) expected.insert({a, b});
      }
    }
    ASSERT_EQ(pairs_with_points(world), expected) << round;
    EXPECT_GT(expected.size(), 20U);
  }
}

TEST(Filters, SleeperFallsWhenItsSlabIsFilteredOut) {
  using Edit = std::function<void(World&, BodyId slab, BodyId cube)>;
  const std::vector<Edit> edits{
      [](World& world, BodyId slab, BodyId) { world.set_filter(slab, {.mask = 0}); },
      [](World& world, BodyId slab, BodyId) { world.set_filter(slab, {.category = 0}); },
      [](World& world, BodyId, BodyId cube) { world.set_filter(cube, {.mask = 2}); },
      [](World& world, BodyId slab, BodyId) { world.set_filter(slab, {.group = -3}); },
      [](World& world, BodyId slab, BodyId cube) { world.set_pair_enabled(slab, cube, false); },
      [](World& world, BodyId slab, BodyId) { world.set_sensor(slab, true); }};
  for (const Motion motion : {Motion::Static, Motion::Kinematic, Motion::Dynamic}) {
    for (std::size_t i = 0; i < edits.size(); ++i) {
      SCOPED_TRACE(testing::Message() << "edit " << i << ", motion " << static_cast<int>(motion));
      World world = reporting(sleepy_world());
      const BodyId slab =
          add(world, Box{{2, 0.5F, 2}}, {.motion = motion, .position = {0, -0.5, 0}, .gravity_scale = 0});
      if (motion == Motion::Dynamic) world.set_locks(slab, {{true, true, true}, {true, true, true}});
      const BodyId cube = add(world, Box{}, {.position = {0, 0.5, 0}, .filter = {.group = -3}});
      Touches touches;
      watch(world, touches, 90);
      ASSERT_FALSE(world.is_awake(cube));
      const double start = world.position(cube).y;
      edits[i](world, slab, cube);
      watch(world, touches, 1);
      EXPECT_EQ(touches.ends, 1U);
      watch(world, touches, 29);
      EXPECT_NEAR(start - world.position(cube).y, 1.23, 0.05);
    }
  }
}

TEST(Filters, SleepersThatOverlapArePushedApartOnceTheyMayCollide) {
  for (const bool by_switch : {false, true}) {
    World world = sleepy_world();
    add_floor(world);
    const CollisionFilter filter{.group = by_switch ? 0 : -1};
    const BodyId left = add(world, Box{}, {.position = {0, 0.5, 0}, .filter = filter});
    const BodyId right = add(world, Box{}, {.position = {0.8, 0.5, 0}, .filter = filter});
    world.set_pair_enabled(left, right, !by_switch);
    run(world, 60);
    ASSERT_FALSE(world.is_awake(left) || world.is_awake(right));
    by_switch ? world.set_pair_enabled(left, right, true) : world.set_filter(left, {});
    run(world, 60);
    EXPECT_GT(world.position(right).x - world.position(left).x, 0.99);
  }
}

TEST(Filters, BodyThatPassesThroughASleeperDoesNotWakeIt) {
  World world = sleepy_world();
  add_floor(world);
  const BodyId sleeper = add(world, Box{}, {.position = {0, 0.5, 0}, .filter = {.category = 2}});
  run(world, 60);
  const BodyId ghost =
      add(world, Sphere{}, {.position = {-2, 0.5, 0}, .velocity = {4, 0, 0}, .material = ice, .filter = {.mask = 1}});
  for (int step = 0; step < 60; ++step) {
    world.step(frame);
    ASSERT_FALSE(world.is_awake(sleeper));
  }
  EXPECT_NEAR(world.position(ghost).x, 2, 1e-3);
}

}  // namespace
}  // namespace scree

// Contacts that the host drops or changes.
#include <atomic>
#include <sstream>

#include "events/observers.hpp"
#include "parallel/test_memory.hpp"

namespace scree {
namespace {

constexpr BodyDefinition hooked_scenery{.motion = Motion::Static, .hooked = true};

template <class Edit>
ContactHook for_each_contact(Edit edit) {
  return [edit](std::span<PendingContact> contacts) { std::ranges::for_each(contacts, edit); };
}

ContactHook one_way(float depth) {
  return for_each_contact([depth](PendingContact& c) { c.enabled = c.normal.y > 0.7F && c.separation > -depth; });
}

/// Its top is at y = 0.
BodyId add_platform(World& world, int kind, float size) {
  const float thickness = kind == 1 ? 0.002F * size : size;
  const ShapeId slab = world.add_shape(Box{{10 * size, thickness / 2, 10 * size}});
  BodyDefinition body = hooked_scenery;
  if (kind == 2) return add(world, HeightField{9, 9, std::vector(81, 0.0F), 2.5F * size, 2.5F * size}, body);
  if (kind == 3) body.motion = Motion::Kinematic;
  return add(world, Compound{{{slab, {0, -thickness / 2, 0}}, {slab, {30 * size, 0, 0}}}}, body);
}

TEST(ContactHook, BodiesOfAnySpeedPassUpThroughAPlatformAndLandOnIt) {
  for (const float size : {0.004F, 0.4F}) {
    for (int trial = 0; trial < 4 * 3 * 3; ++trial) {
      SCOPED_TRACE(testing::Message() << "size " << size << ", trial " << trial);
      World world = reporting(sleepy_world());
      const BodyId platform = add_platform(world, trial % 4, size);
      set_contact_hook(world, one_way(size / 10));
      const float half = size / 2;
      const std::array shapes{world.add_shape(Sphere{half}), world.add_shape(Box{{half, half, half}}),
                              world.add_shape(Cylinder{half, half})};
      const float speed = std::array{std::sqrt(2 * g * 8 * size), 15.0F, 400.0F}[trial / 12];
      // It sends the fastest ones back down within the same step.
      add(world, Plane{{0, -1, 0}}, {.motion = Motion::Static, .position = {0, 6 * size, 0}, .material = {0, 0.3F}});
      const BodyId body = world.add_body(
          {.shape = shapes[trial / 4 % 3], .position = {0.3 * size, -3 * size, 0.7 * size}, .velocity = {0, speed, 0}});
      for (int step = 0; step < 90; ++step) {
        world.step(frame);
        for (const ContactPoint& point : contact_points(world))
          ASSERT_TRUE(point.a != platform || point.normal.y > 0.7F);
      }
      EXPECT_NEAR(world.position(body).y, half, 0.02 * size);
    }
  }
}

TEST(ContactHook, FastBallIsStoppedByTheTrianglesBehindThoseThatAreDropped) {
  World world = weightless_world();
  Mesh walls{.materials = {{.id = 1}, {.id = 2}}, .triangle_materials = {0, 1}};
  for (const float x : {2.0F, 4.0F}) walls.vertices.insert(walls.vertices.end(), {{x, -9, -9}, {x, -9, 9}, {x, 9, 0}});
  walls.triangles = {{0, 1, 2}, {3, 4, 5}};
  add(world, walls, hooked_scenery);
  set_contact_hook(world, for_each_contact([](PendingContact& c) {
                     c.enabled = c.material_a == 2;
                     c.restitution = 0.5F;
                   }));
  const BodyId ball = add(world, Sphere{0.05F}, {.velocity = {600, 0, 0}});
  world.step(frame);
  EXPECT_NEAR(world.velocity(ball).x, -300, 0.1);
  EXPECT_NEAR(world.position(ball).x, 3.95 - (10 - 3.95) / 2, 0.01);
}

TEST(ContactHook, BulletPassesThroughOneDynamicBodyAndStrikesTheNext) {
  World world = weightless_world();
  const BodyId friendly = add(world, Box{}, {.position = {2, 0, 0}, .mass = 1.0F, .user_data = 1});
  const BodyId target = add(world, Box{}, {.position = {5, 0, 0}, .mass = 1.0F});
  add(world, Sphere{0.05F}, {.velocity = {600, 0, 0}, .mass = 1.0F, .bullet = true, .hooked = true});
  set_contact_hook(world, for_each_contact([](PendingContact& c) { c.enabled = c.user_data_b != 1; }));
  world.step(frame);
  EXPECT_EQ(world.velocity(friendly), Vec3{});
  EXPECT_NEAR(world.velocity(target).x, 300, 1);
}

TEST(ContactHook, DescribesAContactFromTheHookedBodysSide) {
  for (const bool ball_is_hooked : {false, true}) {
    World world = weightless_world();
    const ShapeId tile = world.add_shape(Box{});
    const BodyId floor =
        add(world, Compound{{{tile, {-3, 0, 0}}, {tile, {}, {}, Material{.friction = 0.1F, .id = 4}}}},
            {.motion = Motion::Static, .user_data = 11, .surface_velocity = {0, 0, 2}, .hooked = !ball_is_hooked});
    const BodyId ball = add(world, Sphere{0.25F},
                            {.position = {0.1, 0.76, 0},
                             .velocity = {0, -1, 0},
                             .angular_velocity = {0, 0, 4},
                             .material = {0.4F, 0.5F, 0.25F, 9},
                             .user_data = 12,
                             .hooked = ball_is_hooked});
    add(world, Sphere{}, {.position = {-3, 1, 0}, .filter = {.mask = ball_is_hooked ? 1U : 0U}});
    std::vector<PendingContact> seen;
    set_contact_hook(world, for_each_contact([&](const PendingContact& c) { seen.push_back(c); }));
    world.step(frame);
    ASSERT_FALSE(seen.empty());
    const PendingContact& c = seen[0];
    const auto of_floor = std::tuple(floor, 11U, 1U, 4U);
    const auto of_ball = std::tuple(ball, 12U, 0U, 9U);
    EXPECT_EQ(std::tie(c.a, c.user_data_a, c.child_a, c.material_a), ball_is_hooked ? of_ball : of_floor);
    EXPECT_EQ(std::tie(c.b, c.user_data_b, c.child_b, c.material_b), ball_is_hooked ? of_floor : of_ball);
    const float sign = ball_is_hooked ? -1 : 1;
    EXPECT_TRUE(is_close(c.point, {0.1, ball_is_hooked ? 0.5 : 0.51, 0}, 1e-5));
    EXPECT_TRUE(is_close(c.normal, {0, sign, 0}, 1e-5));
    EXPECT_NEAR(c.separation, 0.01, 1e-5);
    EXPECT_TRUE(is_close(c.velocity, Vec3{1, -1, 0} * sign, 1e-4));
    EXPECT_TRUE(is_close(c.surface_velocity, {0, 0, 2 * sign}, 1e-5));
    EXPECT_NEAR(c.friction, 0.2, 1e-6);
    EXPECT_EQ(std::pair(c.restitution, c.rolling_friction), std::pair(0.5F, 0.25F));
    for (const PendingContact& other : seen) EXPECT_EQ(std::pair(other.a, other.b), std::pair(c.a, c.b));
  }
}

TEST(ContactHook, FrictionAndSurfaceVelocityActOnContactsThatAreRecycled) {
  for (const bool floor_is_hooked : {false, true}) {
    World world = awake_world();
    add(world, Box{{50, 0.5F, 50}}, {.motion = Motion::Static, .position = {0, -0.5, 0}, .hooked = floor_is_hooked});
    const BodyId crate = add(world, Box{}, {.position = {0, 0.5, 0}, .hooked = !floor_is_hooked});
    float speed = 0;
    set_contact_hook(world, for_each_contact([&](PendingContact& c) {
                       c.friction = 0.2F;
                       c.surface_velocity.x = speed;
                     }));
    run(world, 30);
    speed = 3;
    run(world, 30);
    const float sign = floor_is_hooked ? 1 : -1;
    EXPECT_NEAR(world.velocity(crate).x, sign * 0.2F * g / 2, 0.01);
    run(world, 120);
    EXPECT_NEAR(world.velocity(crate).x, sign * 3, 0.01);
  }
}

TEST(ContactHook, RollingFrictionSlowsABall) {
  World world = awake_world();
  add_floor(world);
  const BodyId ball =
      add(world, Sphere{},
          {.position = {0, 0.5, 0}, .velocity = {2, 0, 0}, .angular_velocity = {0, 0, -4}, .hooked = true});
  set_contact_hook(world, for_each_contact([](PendingContact& c) { c.rolling_friction = 0.1F; }));
  run(world, 60);
  EXPECT_NEAR(world.velocity(ball).x, 2 - 0.1 * g * 5 / 7, 0.02);
}

TEST(ContactHook, ADroppedManifoldOfAMeshIsOfferedAgain) {
  World world = awake_world();
  add(world, Mesh{{{0, 0, -9}, {0, 0, 9}, {-9, 0, 0}, {0, 9, 0}}, {{0, 1, 2}, {0, 1, 3}}}, hooked_scenery);
  const BodyId crate = add(world, Box{}, {.position = {-0.5, 0.5, 0}});
  bool has_wall = false;
  std::atomic<int> walls{0};
  set_contact_hook(world, for_each_contact([&](PendingContact& c) {
                     c.enabled = has_wall || c.normal.y > 0.5F;
                     walls += c.normal.y > 0.5F ? 0 : 1;
                   }));
  run(world, 30);
  walls = 0;
  run(world, 1);
  EXPECT_GT(walls, 0);
  EXPECT_NEAR(world.position(crate).y, 0.5, 0.01);
}

TEST(ContactHook, HoldsInThePartsOfARefinedStep) {
  World world = awake_world();
  add_floor(world);
  add(world, Box{{2, 0.1F, 2}}, {.motion = Motion::Static, .position = {0, 1.2, 0}, .hooked = true});
  add(world, Box{}, {.position = {0, 0.5, 0}, .mass = 1.0F});
  const BodyId load = add(world, Box{}, {.position = {0, 1.5, 0}, .mass = 1000.0F});
  set_contact_hook(world, for_each_contact([](PendingContact& c) { c.enabled = false; }));
  run(world, 60);
  EXPECT_EQ(world.profile().bodies_by_level[0], 0U);
  EXPECT_NEAR(world.position(load).y, 1.5, 0.03);
  EXPECT_LT(review(world).deepest_overlap, 0.03);
}

TEST(ContactHook, ADroppedContactWakesNothingAndANewHookWakesWhatItBearsOn) {
  World world = sleepy_world();
  add_floor(world);
  const BodyId sleeper = add(world, Box{}, {.position = {0, 0.5, 0}});
  add(world, Box{}, {.motion = Motion::Static, .position = {9, 3, 0}, .hooked = true});
  const BodyId rider = add(world, Box{}, {.position = {9, 4, 0}});
  run(world, 90);
  ASSERT_FALSE(world.is_awake(rider));
  set_contact_hook(world, for_each_contact([](PendingContact& c) { c.enabled = false; }));
  add(world, Box{}, {.position = {-2, 0.7, 0}, .velocity = {4, 0, 0}, .gravity_scale = 0, .hooked = true});
  for (int step = 0; step < 60; ++step) {
    world.step(frame);
    ASSERT_FALSE(world.is_awake(sleeper));
  }
  EXPECT_NEAR(world.position(rider).y, 0.5, 0.02);
}

TEST(ContactHook, CharacterTakesItsAnswers) {
  World world = sleepy_world();
  add(world, Plane{}, hooked_scenery);
  set_contact_hook(world, for_each_contact([](PendingContact& c) { c.surface_velocity = {2, 0, 0}; }));
  std::vector<Character> characters{{.position = {0, 0.9, 0}}};
  for (int step = 0; step < 60; ++step) move_characters(world, characters, frame);
  EXPECT_NEAR(characters[0].velocity.x, 2, 0.01);
}

// The calls come from waking, the narrow phase, the parts of a step, and the casts of both.
TEST(ContactHook, ThrowingAtAnyCallLeavesTheWorldUsable) {
  int whole_steps = 0;
  bool threw = true;
  for (int calls = 0; threw; ++calls) {
    World world = sleepy_world();
    add(world, Plane{}, hooked_scenery);
    add(world, Box{}, {.position = {0, 0.5, 0}, .mass = 1.0F});
    const BodyId load = add(world, Box{}, {.position = {0, 1.5, 0}, .mass = 100.0F});
    run(world, 2);
    const BodyId shot = add(world, Sphere{0.05F}, {.position = {5, 1, 0}, .velocity = {0, -200, 0}});
    int left = calls;
    set_contact_hook(world, [&](std::span<PendingContact>) {
      if (std::exchange(left, left - 1) == 0) throw std::range_error("the host's");
    });
    const std::uint64_t before = world.state_hash();
    try {
      world.step(frame);
      threw = false;
    } catch (const std::range_error&) {
      whole_steps += world.state_hash() != before ? 1 : 0;
      EXPECT_NEAR(world.position(shot).y, 1, 1e-5);
    }
    left = -1;
    run(world, 20);
    EXPECT_NEAR(world.position(load).y, 1.5, 0.03) << calls;
    EXPECT_NEAR(world.position(shot).y, 0.05, 0.01) << calls;
  }
  EXPECT_GT(whole_steps, 0);
}

TEST(ContactHook, AnAnswerOutOfRangeIsRefusedByName) {
  World world = awake_world();
  add(world, Plane{}, hooked_scenery);
  add(world, Box{}, {.position = {0, 0.5, 0}});
  const auto refuses_answer = [&](const char* field, auto edit) {
    set_contact_hook(world, for_each_contact(edit));
    return refuses(world, field, [&] { world.step(frame); });
  };
  EXPECT_TRUE(refuses_answer("contact_hook.friction", [](PendingContact& c) { c.friction = -1; }));
  EXPECT_TRUE(refuses_answer("contact_hook.restitution", [](PendingContact& c) { c.restitution = 2; }));
  EXPECT_TRUE(refuses_answer("contact_hook.surface_velocity", [](PendingContact& c) { c.surface_velocity.x = NAN; }));
}

TEST(ContactHook, HasTheSameBitsOnAnyThreadsAndAfterSaving) {
  const ContactHook hook = for_each_contact([](PendingContact& c) {
    c.enabled = (c.a.index + c.b.index) % 5 != 0 || c.b.index < 5;
    c.friction = 1 / (1 + length(c.velocity));
  });
  const auto make = [&](int threads) {
    World world({.threads = threads, .max_refinement = 1});
    for (const BodyId body : pour_into_bin(world, 12, 2, 3)) world.set_hooked(body, body.index % 3 == 0);
    set_contact_hook(world, hook);
    run(world, 25);
    return world;
  };
  World world = make(1);
  std::stringstream file;
  write_checkpoint(file, world);
  std::stringstream copy(file.str());
  EXPECT_THAT([&] { (void)read_checkpoint(copy); }, testing::ThrowsMessage<Error>(testing::HasSubstr("contact_hook")));
  std::array others{make(2), read_checkpoint(file, {.threads = 1, .contact_hook = hook}).world, sleepy_world()};
  Snapshot(world).restore(others[2]);
  run(world, 10);
  for (World& other : others) {
    run(other, 10);
    EXPECT_EQ(other.state_hash(), world.state_hash());
  }
}

TEST(ContactHook, SteadyStepWithSensorsAndChildrenAllocatesNothing) {
  TestMemory memory;
  World world = reporting(World({.sleep = false, .threads = 1, .memory = &memory}));
  add(world, Plane{}, hooked_scenery);
  add(world, Sphere{3}, {.motion = Motion::Static, .sensor = true});
  const ShapeId cube = world.add_shape(Box{});
  const ShapeId probe = world.add_shape(Compound{{{.shape = cube, .position = {1, 0, 0}, .sensor = true}, {cube}}});
  for (const Position& point : lattice(4, 1, 1.2)) world.add_body({.shape = probe, .position = point});
  set_contact_hook(world, one_way(0.1F));
  run(world, 40);
  const auto before = memory.allocations();
  run(world, 20);
  EXPECT_EQ(memory.allocations(), before);
}

TEST(ContactHook, FastCompoundPassesThroughTrianglesThatItMeetsAtTheSameTime) {
  for (int trial = 0; trial < 200; ++trial) {
    World world = weightless_world();
    add(world, HeightField{9, 9, std::vector(81, 0.0F), 2, 2}, hooked_scenery);
    set_contact_hook(world, [calls = std::make_shared<int>()](std::span<PendingContact> contacts) {
      if (++*calls > 1000) throw std::runtime_error("the cast does not end");
      for (PendingContact& contact : contacts) contact.enabled = false;
    });
    const ShapeId foot = world.add_shape(Box{{0.3F, 0.2F, 0.3F}});
    const Vec3 velocity{0, -15 - 0.37F * static_cast<float>(trial), 0};
    const BodyId body = add(world, Compound{{{foot, {-0.3F, 0, 0}}, {foot, {0.3F, 0, 0}}}},
                            {.position = {-1.65, 0.26 + 0.001 * trial, -1.42}, .velocity = velocity});
    ASSERT_NO_THROW(run(world, 3)) << trial;
    EXPECT_EQ(world.velocity(body), velocity);
  }
}

}  // namespace
}  // namespace scree

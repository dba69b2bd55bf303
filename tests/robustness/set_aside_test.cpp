// A body that stops being finite is taken out, and the others go on as if it had been filtered out just before.
#include <limits>

#include <gmock/gmock.h>

#include "parallel/test_executors.hpp"
#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::IsEmpty;

std::vector<BodyId> set_aside(const World& world) { return {world.set_aside().begin(), world.set_aside().end()}; }

void make_ghost(World& world, BodyId body) {
  world.set_motion(body, Motion::Static);
  world.set_filter(body, {.category = 0, .mask = 0});
}

ForceField field_on(const std::vector<BodyId>& victims, const Vec3& force, const Vec3& torque = {}) {
  return [=](const FieldSample& sample) {
    for (std::size_t i = 0; i < sample.bodies.size(); ++i) {
      if (!std::ranges::binary_search(victims, sample.bodies[i])) continue;
      sample.forces[i] = force;
      sample.torques[i] = torque;
    }
  };
}

/// Where the victim is. It weighs ten grams.
enum class Setting : std::uint8_t { Flying, OnAStack, InAChain };

struct Scene {
  World world = awake_world();
  BodyId floor = add_floor(world);
  std::vector<BodyId> others = add_stack(world, 3);
  BodyId victim;

  explicit Scene(Setting setting) {
    const Position place = setting == Setting::OnAStack ? Position{0, 3.1, 0} : Position{5, 9, 0};
    victim = add(world, Box{{0.2F, 0.1F, 0.3F}}, {.position = place, .mass = 0.01F});
    BodyId above = victim;
    for (int link = 1; setting == Setting::InAChain && link <= 3; ++link) {
      others.push_back(add(world, Sphere{0.2F}, {.position = place + Position{0, -1.0 * link, 0}, .mass = 0.01F}));
      add_joint(world, {.first = above,
                        .second = others.back(),
                        .anchor = place + Position{0, 0.5 - link, 0},
                        .kind = HingeJoint{.limits = {-1, 1}}});
      above = others.back();
    }
    if (setting == Setting::InAChain) add_joint(world, {.second = victim, .anchor = place + Position{0, 0.1, 0}});
    run(world, 20);
  }
};

struct Cause {
  const char* name;
  std::function<void(World&, BodyId)> strike;
};

const std::vector<Cause> causes{
    {"a force",
     [](World& w, BodyId body) {
       w.apply_force(body, {0, -1e18F, 0});
     }},
    {"a torque",
     [](World& w, BodyId body) {
       w.apply_torque(body, {1e18F, 0, 0});
     }},
    {"a named force",
     [](World& w, BodyId body) {
       set_force(w, body, "ruin", {{1e18F, 0, 0}});
     }},
    {"an impulse",
     [](World& w, BodyId body) {
       w.apply_impulse(body, {0, -1e18F, 0});
     }},
    {"an angular impulse",
     [](World& w, BodyId body) {
       w.apply_angular_impulse(body, {0, 0, 1e18F});
     }},
    {"a speed",
     [](World& w, BodyId body) {
       w.set_velocity(body, {1e18F, -1e18F, 0});
     }},
    {"a NaN field",
     [](World& w, BodyId body) {
       set_force_field(w, field_on({body}, {NAN, 0, 0}));
     }},
    {"an infinite field",
     [](World& w, BodyId body) {
       set_force_field(w, field_on({body}, {0, -INFINITY, 0}));
     }},
    {"a huge field",
     [](World& w, BodyId body) {
       set_force_field(w, field_on({body}, {0, -1e30F, 0}));
     }},
    {"a NaN torque",
     [](World& w, BodyId body) {
       set_force_field(w, field_on({body}, {}, {0, NAN, 0}));
     }},
};

TEST(SetAside, FaultStaysWithItsBody) {
  for (const Setting setting : {Setting::Flying, Setting::OnAStack, Setting::InAChain}) {
    for (const Cause& cause : causes) {
      SCOPED_TRACE(testing::Message() << cause.name << " in setting " << static_cast<int>(setting));
      Scene scene(setting);
      Scene reference(setting);
      World& world = scene.world;
      const BodyState before = world.state(scene.victim);
      cause.strike(world, scene.victim);
      make_ghost(reference.world, reference.victim);

      world.step(frame);
      reference.world.step(frame);
      EXPECT_THAT(set_aside(world), ElementsAre(scene.victim));
      EXPECT_EQ(world.motion(scene.victim), Motion::Static);
      EXPECT_TRUE(world.state(scene.victim) == (BodyState{before.position, before.orientation}));
      EXPECT_THAT(overlap_box(world, {before.position, before.position}), IsEmpty());
      EXPECT_LT(top_speed(world, scene.others), 0.1);

      for (int step = 0; step < 30; ++step) {
        world.step(frame);
        reference.world.step(frame);
        EXPECT_THAT(set_aside(world), IsEmpty());
      }
      for (const BodyId body : scene.others)
        EXPECT_TRUE(is_close(world.position(body), reference.world.position(body), 1e-3));
    }
  }
}

TEST(SetAside, BodyCanBeBroughtBack) {
  Scene scene(Setting::OnAStack);
  set_reports(scene.world, {.contacts = true});
  run(scene.world, 1);
  scene.world.apply_impulse(scene.victim, {1e18F, 0, 0});
  run(scene.world, 1);
  EXPECT_THAT(contact_events(scene.world).ended.size(), 1U);
  scene.world.set_motion(scene.victim, Motion::Dynamic);
  scene.world.set_filter(scene.victim, {});
  run(scene.world, 60);
  EXPECT_NEAR(scene.world.position(scene.victim).y, 3.1, 0.01);
  EXPECT_NEAR(contact_load(scene.world, scene.victim).force.y, 0.01 * g, 1e-3);
}

TEST(SetAside, ManyFaultsInOnePileGoInOneStepOnAnyThreads) {
  const auto play = [](const WorldSettings& settings) {
    World world(settings);
    add_bin(world, 5, 20);
    const ShapeId ball = world.add_shape(Sphere{0.5F});
    std::vector<BodyId> others;
    std::vector<BodyId> victims;
    for (const Position& point : lattice(10, 8, 1))
      (world.body_count() % 23 == 0 ? victims : others)
          .push_back(world.add_body({.shape = ball, .position = point, .mass = 1e-4F}));
    run(world, 10);
    tools::Random random(1);
    for (const BodyId body : victims) world.apply_force(body, {0, static_cast<float>(random.uniform(-1e18, -1e16)), 0});
    world.step(frame);
    EXPECT_THAT(set_aside(world), ElementsAreArray(victims));
    EXPECT_LT(top_speed(world, others), 1);
    run(world, 5);
    return world.state_hash();
  };
  ThreadExecutor threads(3);
  EXPECT_EQ(play({.threads = 1}), play({.isa = Isa::Baseline, .executor = &threads}));
}

TEST(SetAside, MassesAtBothLimitsLeaveTheirNeighboursFinite) {
  for (const float speed : {0.0F, 1e3F, 1e9F, 9e17F}) {
    World world = awake_world();
    add_floor(world);
    const auto stack = add_stack(world, 3, {10, 0, 0});
    const BodyId light = add(world, Box{}, {.position = {0, 0.5, 0}, .mass = 1e-18F, .material = elastic});
    const BodyId heavy = add(world, Box{}, {.position = {0.1, 1.5, 0}, .velocity = {0, -speed, 0}, .mass = 1e18F});
    add_joint(world, {.first = light, .second = heavy, .anchor = {0.5, 1, 0}, .collide_connected = true});
    run(world, 30);
    for (const BodyId body : {light, heavy})
      EXPECT_TRUE(std::isfinite(length(world.position(body)) + length(widen(world.velocity(body))))) << speed;
    EXPECT_NEAR(world.position(stack.back()).y, 2.5, 0.01) << speed;
  }
}

TEST(SetAside, BodyStopsAtTheEdgeOfTheWorld) {
  World world = weightless_world();
  const BodyDefinition racer{.position = {9e17, 0, 0}, .velocity = {4e16F, 0, 0}, .mass = 1.0F};
  BodyDefinition kinematic = racer;
  kinematic.motion = Motion::Kinematic;
  kinematic.position.y = 1e15;
  BodyDefinition speck = racer;
  speck.particle = true;
  const std::array racers{add(world, Sphere{}, racer), add(world, Box{}, kinematic), world.add_body(speck)};
  run(world, 2, 1);
  EXPECT_THAT(set_aside(world), IsEmpty());
  run(world, 1, 1);
  EXPECT_THAT(set_aside(world), ElementsAreArray(racers));
  world.set_gravity({0, -g, 0});
  run(world, 2, 1);
  for (const BodyId body : racers) {
    EXPECT_NEAR(world.position(body).x, 9.8e17, 1e12);
    EXPECT_EQ(world.velocity(body), Vec3{});
    EXPECT_FALSE(world.is_awake(body));
  }
  world.set_motion(racers[2], Motion::Dynamic);
  run(world, 1, 1);
  EXPECT_NEAR(world.velocity(racers[2]).y, -g, 1e-4);
}

TEST(SetAside, CustomShapeThatStopsAnsweringTakesOnlyItsOwnBodies) {
  for (const float rubbish : {NAN, INFINITY, 1e30F}) {
    World world = awake_world();
    add_floor(world);
    const auto stack = add_stack(world, 2);
    bool broken = false;
    const ShapeId ball = world.add_shape(CustomConvex{[&](const Vec3& d) { return d * (broken ? rubbish : 0.5F); }});
    const std::array victims{
        world.add_body({.shape = ball, .position = {0, 2.5, 0}}),
        add(world, Compound{{{ball}, {world.shape(stack[0]), {1, 0, 0}}}}, {.position = {5, 0.5, 0}})};
    run(world, 10);
    broken = true;
    const std::optional<Hit> hit = cast_ray(world, {{0, 9, 0}, {0, -1, 0}});
    EXPECT_TRUE(hit && std::isfinite(hit->distance));
    run(world, 1);
    EXPECT_THAT(set_aside(world), ElementsAreArray(victims));
    run(world, 30);
    EXPECT_THAT(set_aside(world), IsEmpty());
    EXPECT_TRUE(is_close(world.position(stack[1]), {0, 1.5, 0}, 0.01));
  }
}

}  // namespace
}  // namespace scree

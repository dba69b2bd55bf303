// A step that some islands take in parts means what any other does.
#include <new>
#include <sstream>
#include <stdexcept>

#include "parallel/test_memory.hpp"
#include "scree/checkpoint.hpp"
#include "scree/events.hpp"
#include "scree/forces.hpp"
#include "scree/joints.hpp"
#include "scree/snapshot.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

constexpr float load_mass = 1000;

/// A tonne on a kilogram, which no step of 1/60 s could bear whole.
std::array<BodyId, 2> add_hard_stack(World& world, const Position& foot = {}) {
  return {add(world, Box{}, {.position = foot + Position{0, 0.5, 0}, .mass = 1.0F}),
          add(world, Box{}, {.position = foot + Position{0, 1.5, 0}, .mass = load_mass})};
}

/// Islands of every level, among enough easy ones to fill several tiles.
void add_mixed_scene(World& world) {
  add_floor(world);
  add(world, Box{{2, 0.5F, 2}}, {.motion = Motion::Kinematic, .position = {0, 0.5, -9}, .velocity = {0.1F, 0, 0}});
  add_hard_stack(world, {0, 1, -9});
  add_stack(world, 2, {1.2, 1, -8});
  add(world, Sphere{0.1F},
      {.position = {5, 0.1, -9}, .orientation = axis_angle({0, 0, 1}, 0.5F), .centre_of_mass = Vec3{0, -0.05F, 0}});
  const BodyId blade = add(world, Box{{0.5F, 0.02F, 0.1F}}, {.position = {9, 3, -9}, .angular_velocity = {0, 90, 0}});
  add_joint(world, {.second = blade, .anchor = {9, 3, -9}, .kind = HingeJoint{{0, 1, 0}}});
  const ShapeId grain = world.add_shape(Sphere{0.002F});
  for (const Position& point : lattice(10, 3, 0.0041)) world.add_body({.shape = grain, .position = point});
  const ShapeId crate = world.add_shape(Box{});
  for (const Position& point : lattice(18, 1, 1.5))
    world.add_body({.shape = crate, .position = {point.x, 0.5, point.z + 20}});
}

TEST(Refinement, ReportedForcesAreMeansOverTheWholeStep) {
  World world = awake_world();
  set_reports(world, {.contacts = true});
  add_floor(world);
  const auto [light, load] = add_hard_stack(world);
  run(world, 120);
  for (int step = 0; step < 300; ++step) {
    world.apply_force(load, {100, -500, 0});
    world.step(frame);
    EXPECT_TRUE(contact_events(world).began.empty() && contact_events(world).ended.empty());
  }
  EXPECT_EQ(contact_points(world).size(), 8U);
  EXPECT_TRUE(is_close(contact_load(world, load).force, {-100, load_mass * g + 500, 0}, 0.002 * load_mass * g));
  EXPECT_NEAR(world.position(light).y, 0.5, 0.02);
}

TEST(Refinement, ReportedImpulsesAddUpToTheChangeInMomentum) {
  World world = awake_world();
  set_reports(world, {.contacts = true});
  add_floor(world);
  const BodyId chip = add(world, Box{{0.004F, 0.0005F, 0.002F}},
                          {.position = {0, 0.01, 0}, .orientation = axis_angle({1, 2, 3}, 1), .mass = 1.0F});
  for (int step = 0; step < 30; ++step) {
    const Vec3 before = world.velocity(chip);
    world.step(frame);
    EXPECT_TRUE(
        is_close(world.velocity(chip) - before, (contact_load(world, chip).force - Vec3{0, g, 0}) * frame, 0.01))
        << "step " << step;
  }
}

TEST(Refinement, FieldIsToldTheTimeSinceTheHostsStepBegan) {
  World world = awake_world();
  add_floor(world, ice);
  const auto stack = add_hard_stack(world);
  run(world, 60);
  // It rises from nothing in each step, so its mean is half its peak.
  set_force_field(world, [](const FieldSample& sample) {
    for (std::size_t i = 0; i < sample.bodies.size(); ++i)
      sample.forces[i] = {sample.masses[i] * sample.time / frame, 0, 0};
  });
  run(world, 60);
  EXPECT_NEAR(world.velocity(stack[1]).x, 0.5, 0.02);
}

TEST(Refinement, LiftCarriesAHardIslandAndAnEasyOne) {
  World world = awake_world();
  const BodyId lift = add(world, Box{{5, 0.5F, 5}}, {.motion = Motion::Kinematic, .position = {0, -0.5, 0}});
  const auto hard = add_hard_stack(world);
  const auto easy = add_stack(world, 2, {3, 0, 0});
  run(world, 60);
  world.set_velocity(lift, {0.2F, 0.1F, 0});
  run(world, 120);
  EXPECT_TRUE(is_close(world.position(lift), {0.4, -0.3, 0}, 1e-5));
  EXPECT_TRUE(is_close(world.position(hard[1]), {0.4, 1.7, 0}, 0.03));
  EXPECT_TRUE(is_close(world.position(easy[1]), {3.4, 1.7, 0}, 0.01));
}

TEST(Refinement, JointReportsItsMeanReactionAndBreaksByIt) {
  // The pull of a whirled ball turns through 2 rad in a step, so its mean is sin(1) of its size.
  constexpr float rate = 120;
  const float mean_pull = rate * rate * 0.5F * std::sin(1.0F);
  for (const float share : {0.95F, 1.05F}) {
    World world = weightless_world();
    const BodyId ball =
        add(world, Sphere{0.05F},
            {.position = {0.5, 0, 0}, .velocity = {0, rate / 2, 0}, .angular_velocity = {0, 0, rate}, .mass = 1.0F});
    const JointId joint = add_joint(world, {.second = ball, .break_force = share * mean_pull});
    run(world, 10);
    ASSERT_EQ(contains(world, joint), share > 1);
    if (share > 1) {
      EXPECT_NEAR(length(joint_reaction(world, joint).force), mean_pull, 0.02 * mean_pull);
    }
  }
}

TEST(Refinement, HardIslandFallsAsleepAndWakesWithoutSinking) {
  World world = sleepy_world();
  add_floor(world);
  const auto stack = add_hard_stack(world);
  run(world, 300);
  ASSERT_EQ(count_awake(world, stack), 0U);
  const Position asleep = world.position(stack[1]);
  world.set_velocity(stack[1], {});
  run(world, 5);
  EXPECT_TRUE(is_close(world.position(stack[1]), asleep, 1e-3));
}

// At rest on the floor, one plank on another sags by less than its limit at level 1.
TEST(Refinement, ImpactIsSoonForgotten) {
  World world = awake_world();
  add_floor(world);
  const Box plank{{0.55F, 0.03F, 0.12F}};
  add(world, plank, {.position = {0, 0.03, 0}});
  add(world, plank, {.position = {0, 0.09, 0}, .orientation = axis_angle({0, 1, 0}, 0.2F)});
  add(world, plank, {.position = {0, 2, 0}, .orientation = axis_angle({0, 0, 1}, 0.02F)});
  const auto bodies_past_level_1 = [&] {
    return world.profile().bodies_by_level[2] + world.profile().bodies_by_level[3] + world.profile().bodies_by_level[4];
  };
  int deep_steps = 0;
  for (int step = 0; step < 150; ++step) {
    world.step(frame);
    deep_steps += bodies_past_level_1() != 0 ? 1 : 0;
  }
  EXPECT_GT(deep_steps, 0);
  EXPECT_LT(deep_steps, 10);
}

TEST(Refinement, GivesTheSameBitsOnAnyThreadsAndThroughSnapshotsAndCheckpoints) {
  World world = awake_world();
  add_mixed_scene(world);
  run(world, 5);
  const Snapshot snapshot(world);
  std::stringstream file;
  write_checkpoint(file, world);
  run(world, 10);

  World restored({.threads = 3, .isa = Isa::Baseline});
  snapshot.restore(restored);
  run(restored, 10);
  EXPECT_EQ(restored.state_hash(), world.state_hash());
  World loaded = read_checkpoint(file, {.threads = 2}).world;
  run(loaded, 10);
  EXPECT_EQ(loaded.state_hash(), world.state_hash());
}

TEST(Refinement, StepThatFailsInAPartMovesNothing) {
  World world = awake_world();
  add_mixed_scene(world);
  run(world, 3);
  bool fails = true;
  set_force_field(world, [&](const FieldSample& sample) {
    if (fails && sample.time > 0.8F * frame) throw std::runtime_error("only a part is sampled this late");
  });
  const std::uint64_t before = world.state_hash();
  EXPECT_THROW(world.step(frame), std::runtime_error);
  EXPECT_EQ(world.state_hash(), before);
  fails = false;
  world.step(frame);
  EXPECT_NE(world.state_hash(), before);
  EXPECT_TRUE(world.set_aside().empty());
}

TEST(Refinement, SteadyStepAllocatesNothing) {
  TestMemory memory;
  World world({.sleep = false, .threads = 1, .memory = &memory});
  set_reports(world, {.contacts = true});
  add_floor(world);
  add_hard_stack(world);
  add_stack(world, 3, {5, 0, 0});
  run(world, 120);
  const long before = memory.allocations();
  run(world, 100);
  EXPECT_EQ(memory.allocations(), before);
}

}  // namespace
}  // namespace scree

// What a step leaves when a user's code throws at the worst moment.
#include "parallel/test_executors.hpp"
#include "robustness/random_values.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

/// It throws after it has started some of the jobs.
class FlakyExecutor final : public Executor {
 public:
  bool fails = false;

  [[nodiscard]] std::size_t concurrency() const override { return 3; }
  void start(std::size_t count, Job job) override {
    threads_.start(fails ? 1 : count, job);
    if (fails) throw UserFailure{};
  }
  void wait() noexcept override { threads_.wait(); }

 private:
  ThreadExecutor threads_{3};
};

TEST(Callbacks, ExecutorThatFailsBeforeAnyBodyMovesCancelsTheStep) {
  FlakyExecutor executor;
  World world({.executor = &executor});
  add_floor(world);
  std::vector<BodyId> cubes;
  for (const Position& point : lattice(20, 1, 2)) cubes.push_back(add_stack(world, 2, {point.x, 1, point.z}).back());
  set_force(world, cubes[0], "lift", {{0, 1000, 0}});
  const std::uint64_t before = world.state_hash();
  executor.fails = true;
  EXPECT_THROW(world.step(frame), UserFailure);
  EXPECT_EQ(world.state_hash(), before);
  executor.fails = false;
  run(world, 90);
  for (const BodyId cube : cubes) EXPECT_NEAR(world.position(cube).y, 1.5, 0.02);
}

// With one tile of bodies, the first work to be shared is the moving of the particles.
TEST(Callbacks, ExecutorThatFailsLaterLeavesAWholeStep) {
  const auto play = [](bool fails) {
    FlakyExecutor executor;
    World world({.executor = &executor});
    add(world, Sphere{});
    world.add_bodies(std::vector<BodyDefinition>(10'000, {.mass = 1.0F, .particle = true}));
    executor.fails = fails;
    if (fails) {
      EXPECT_THROW(world.step(frame), UserFailure);
    } else {
      world.step(frame);
    }
    executor.fails = false;
    world.step(frame);
    return world.state_hash();
  };
  EXPECT_EQ(play(true), play(false));
}

TEST(Callbacks, ExecutorThatFailsLeavesCharactersWhereTheyWere) {
  FlakyExecutor executor;
  World world({.executor = &executor});
  std::vector<Character> characters(40);
  executor.fails = true;
  EXPECT_THROW(move_characters(world, characters, frame), UserFailure);
  for (const Character& character : characters) EXPECT_EQ(character.position, Position{});
  executor.fails = false;
  move_characters(world, characters, frame);
  for (const Character& character : characters) EXPECT_LT(character.position.y, 0);
}

// The wall's shape is called in the narrow phase, and again by a fast body's cast, after a joint is overloaded.
TEST(Callbacks, CustomShapeThatThrowsAtAnyCallLosesNoEvent) {
  bool threw = true;
  int whole_steps = 0;
  for (int calls = 0; threw; ++calls) {
    Tripwire tripwire;
    World world = awake_world();
    add(world, custom_egg(tripwire), {.motion = Motion::Static});
    const BodyId shot = add(world, Sphere{0.05F}, {.position = {-1, 0, 0}, .velocity = {200, 0, 0}});
    const BodyId weight = add(world, Box{}, {.position = {0, 9, 0}});
    const JointId hook = add_joint(world, {.second = weight, .anchor = {0, 9.5, 0}, .break_force = 1});

    tripwire.calls_left = calls;
    const std::uint64_t before = world.state_hash();
    try {
      world.step(frame);
      threw = false;
    } catch (const UserFailure&) {
      whole_steps += world.state_hash() != before ? 1 : 0;
      if (world.state_hash() == before) world.step(frame);
    }
    tripwire.calls_left = -1;
    EXPECT_FALSE(contains(world, hook));
    EXPECT_EQ(joint_events(world).size(), 1U);
    run(world, 3);
    EXPECT_EQ(joint_count(world), 0U);
    EXPECT_LT(world.position(shot).x, 0) << "it went through after " << calls << " calls";
  }
  EXPECT_GT(whole_steps, 0);
}

}  // namespace
}  // namespace scree
